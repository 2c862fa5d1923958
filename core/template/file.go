package template

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"shevek/core/nss"
	"shevek/core/template/internal/py"
	"shevek/core/template/internal/syntax"
	"shevek/core/value"
)

// FileOptions are the settings of the template module. Empty strings mean the defaults.
type FileOptions struct {
	Path                       string // src as the task gave it, for template_path
	Dest                       string
	TrimBlocks, LstripBlocks   bool
	Newline                    string
	BlockStart, BlockEnd       string
	VariableStart, VariableEnd string
	CommentStart, CommentEnd   string
}

func (o FileOptions) config() syntax.Config {
	return syntax.Config{
		TrimBlocks: o.TrimBlocks, LstripBlocks: o.LstripBlocks, Newline: o.Newline,
		BlockStart: o.BlockStart, BlockEnd: o.BlockEnd, VariableStart: o.VariableStart, VariableEnd: o.VariableEnd,
		CommentStart: o.CommentStart, CommentEnd: o.CommentEnd,
	}
}

// RenderFile renders a template file, whose name is its absolute path.
func (s *Scope) RenderFile(src *value.Source, o FileOptions) (text string, err error) {
	s.enter()
	defer func() { s.leave(recover(), &err) }()
	file := &fileVars{Vars: s.vars, engine: s.run.engine, now: s.run.now, path: cmp.Or(o.Path, src.Name), fullPath: src.Name, dest: o.Dest}
	defer func(paths Paths) { s.run.paths = paths }(s.run.paths)
	s.run.paths.Search = templateDirs(slices.Concat(s.run.paths.Search, []string{s.run.paths.Base, filepath.Dir(src.Name)}))
	vaultsRead := s.run.vaultsRead
	result := s.renderFile(src, file, s.run.paths.Search, o.config())
	pos := &value.Pos{Source: src}
	switch v := s.finish(result, pos).(type) {
	case nil:
		return "", omitted(pos)
	case value.Null:
		return "", nil
	default:
		if src.Secret || s.run.vaultsRead > vaultsRead {
			s.run.AddSecret(v)
		}
		return py.Decoded(v), nil
	}
}

// ReadSecret reports whether the file that was just rendered used text from a vault.
func (s *Scope) ReadSecret() bool { return s.run.secret }

func templateDirs(dirs []string) (search []string) {
	for _, dir := range dirs {
		search = append(search, filepath.Join(dir, "templates"), dir)
	}
	return search
}

func (s *Scope) renderFile(src *value.Source, vars Vars, search []string, config syntax.Config) value.Value {
	s.run.secret = s.run.secret || src.Secret
	if !config.IsTemplate(src.Text) {
		return value.Str(src.Text)
	}
	u := &unit{program: s.run.engine.program(programKey{src.Text, fileText, config}), file: src}
	return (&Scope{run: s.run, vars: vars}).render(u, &render{search: search})
}

// fileVars adds the variables that describe a template file. Each is worked out
// only if it is read.
type fileVars struct {
	Vars
	extra                *value.Map // the template lookup's template_vars
	engine               *Engine
	path, fullPath, dest string
	now                  func() time.Time
}

func (v *fileVars) Names() []string {
	return slices.Concat(v.Vars.Names(), v.extra.Names(), []string{"template_host", "template_path", "template_mtime",
		"template_uid", "template_fullpath", "template_run_date", "template_destpath", "ansible_managed"})
}

func (v *fileVars) Lookup(name string) (value.Value, bool) {
	if found, ok := v.extra.Get(name); ok {
		return found, true
	}
	if field, ok := strings.CutPrefix(name, "template_"); ok {
		if found := v.field(field); found != nil {
			return found, true
		}
	}
	found, ok := v.Vars.Lookup(name)
	if !ok && name == "ansible_managed" {
		return v.managed(), true
	}
	return found, ok
}

func (v *fileVars) field(name string) value.Value {
	switch name {
	case "host":
		return py.Str(py.Must(os.Hostname()))
	case "path":
		return py.Str(v.path)
	case "fullpath":
		return py.Str(v.fullPath)
	case "destpath":
		if v.dest == "" {
			return py.None()
		}
		return py.Str(v.dest)
	case "run_date":
		return py.Naive(v.now())
	case "mtime":
		return py.Naive(py.Must(os.Stat(v.fullPath)).ModTime())
	case "uid":
		uid := py.Must(os.Stat(v.fullPath)).Sys().(*syscall.Stat_t).Uid
		if owner, err := nss.UserByID(int(uid)); err == nil {
			return py.Str(owner.Username)
		}
		return value.NewInt(uid)
	}
	return nil
}

// managed fills {file}, {host}, {uid} and the time directives into the setting.
func (v *fileVars) managed() value.Value {
	setting := v.engine.options.Managed
	if setting == "" {
		return py.Str("Ansible managed")
	}
	fields := value.NewMap(3).Set("file", py.Str("{{ template_path }}")).
		Set("host", py.Str("{{ template_host }}")).Set("uid", py.Str("{{ template_uid }}"))
	modified := value.Date{Time: py.Must(os.Stat(v.fullPath)).ModTime(), HasTime: true, HasZone: true}
	return value.TrustedStr(py.Strftime(modified, py.Format(setting, nil, fields)))
}
