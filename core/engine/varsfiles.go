package engine

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"shevek/core/engine/keyword"
	"shevek/core/inventory"
	"shevek/core/playbook"
	"shevek/core/template"
	"shevek/core/value"
	"shevek/core/vars"
)

// readVarsFiles adds the play's vars_files to frame.Play. A name may use the
// variables of h, which may be nil, and of earlier files; while one of those is
// undefined, as facts are before they are gathered, the entry is passed over. So is
// a file that does not exist, which requireVarsFiles may have refused. read holds the files already read for this task.
func (e *Engine) readVarsFiles(ctx context.Context, play *playbook.Play, h *inventory.Host, frame *vars.Frame, read *sync.Map) error {
	paths := besidePlay(play)
	frame.Play = slices.Clip(frame.Play)
	for _, entry := range play.VarsFiles {
		names, err := e.varsFileNames(ctx, entry, h, frame, paths)
		if errors.Is(err, template.ErrUndefined) {
			continue
		} else if err != nil {
			return err
		}
		listed := strings.Join(names, " or ")
		once, _ := read.LoadOrStore(listed, sync.OnceValues(func() (*value.Map, error) {
			if path := findVarsFile(paths, names); path != "" {
				file, err := e.loader.VarsFile(path, value.PosOf(entry))
				e.warnOfReservedOnce(vars.Layers{file})
				return file, err
			}
			if h != nil { // without a host, the name may not be the one that is meant
				e.warn(value.Problemf(value.PosOf(entry), "The vars file %s was not found, and is passed over.", listed))
			}
			return nil, nil
		}))
		file, err := once.(func() (*value.Map, error))()
		if err != nil {
			return err
		}
		frame.Play = append(frame.Play, file)
	}
	return nil
}

// varsFileNames evaluates an entry of vars_files.
func (e *Engine) varsFileNames(ctx context.Context, entry value.Value, h *inventory.Host, frame *vars.Frame, paths template.Paths) ([]string, error) {
	if name, ok := entry.(value.String); ok && playbook.IsLiteral(name) {
		return []string{name.Text}, nil
	}
	view, err := e.store.View(h, frame)
	if err != nil {
		return nil, err
	}
	ev := keyword.Evaluator{Scope: e.Templates.Scope(ctx, view, paths)}
	names := ev.Texts("vars_files", entry)
	return names, ev.Err
}

func besidePlay(play *playbook.Play) template.Paths {
	return template.Paths{Search: []string{play.Dir}, Base: play.Dir}
}

// requireVarsFiles fails for an entry of vars_files that has no template, and names no file that
// exists. It is for the start of a batch, because an earlier play may write the file.
func requireVarsFiles(play *playbook.Play) error {
	for _, entry := range play.VarsFiles {
		names := value.Texts(entry)
		if len(names) == 0 || slices.ContainsFunc(names, template.IsTemplate) || findVarsFile(besidePlay(play), names) != "" {
			continue
		}
		return value.Problemf(value.PosOf(entry), "The vars file %s was not found.", strings.Join(names, " or ")).
			WithRemedy("Correct the name. For a file that may be absent, give a list that ends in one that exists: [FILE, /dev/null].")
	}
	return nil
}

// findVarsFile returns the path of the first of the named files that exists, or "".
func findVarsFile(paths template.Paths, names []string) string {
	for _, name := range names {
		if path, _ := paths.Find("vars", name); path != "" {
			return path
		}
	}
	return ""
}
