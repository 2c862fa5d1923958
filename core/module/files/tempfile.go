package files

import (
	"crypto/rand"
	_ "embed"
	"path"
	"slices"
	"strings"

	"shevek/core/module"
	"shevek/core/python"
	"shevek/core/python/ospath"
	"shevek/core/system"
)

//go:embed tempfile.yml
var tempfileDoc string

// Tempfile is the tempfile module.
func Tempfile() module.Definition { return module.Define(tempfileDoc, runTempfile) }

type tempfileArgs struct {
	State  string  `arg:"state"`
	Path   *string `arg:"path"`
	Prefix string  `arg:"prefix"`
	Suffix string  `arg:"suffix"`
}

func runTempfile(t *module.Context, a tempfileArgs) (module.Result, error) {
	if t.Check {
		return t.CannotCheck(), nil
	}
	answer, err := t.Read(system.Query{Process: true})
	if err != nil {
		return module.Result{}, err
	}
	var dirs []string
	for _, name := range []string{"TMPDIR", "TEMP", "TMP"} {
		if dir, _ := python.LookupEnv(answer.Process.Env, name); dir != "" {
			dirs = append(dirs, dir)
		}
	}
	dirs = slices.Concat(dirs, []string{"/tmp", "/var/tmp", "/usr/tmp", "."})
	if a.Path != nil {
		dirs = []string{*a.Path}
	}
	for _, dir := range dirs {
		name := a.Prefix + strings.ToLower(rand.Text()[:8]) + a.Suffix
		made := ospath.Join(path.Clean(ospath.Join(answer.Process.Dir, dir)), name)
		var change system.Change = system.Create{Path: made, Private: true}
		if a.State == "directory" {
			change = system.Mkdir{Path: ospath.Join(dir, name), Private: true}
		}
		if err = t.Write(change); err == nil {
			return module.Result{Changed: true, Data: module.Fields("path", made)}, nil
		}
	}
	return module.Result{}, module.Failf("%s", module.TextErrorText(err))
}
