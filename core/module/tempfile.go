package module

import (
	"crypto/rand"
	"fmt"
	"path"
	"slices"
	"strings"

	"shevek/core/python"
	"shevek/core/python/ospath"
	"shevek/core/system"
)

type tempfileArgs struct {
	State  string  `arg:"state"`
	Path   *string `arg:"path"`
	Prefix string  `arg:"prefix"`
	Suffix string  `arg:"suffix"`
}

func runTempfile(t *task, a tempfileArgs) (Result, error) {
	if t.Check {
		return t.cannotCheck(), nil
	}
	answer, err := t.read(system.Query{Process: true})
	if err != nil {
		return Result{}, err
	}
	var dirs []string
	for _, name := range []string{"TMPDIR", "TEMP", "TMP"} {
		if dir, _ := python.LookupEnv(answer.Process.Env, name); dir != "" {
			dirs = append(dirs, dir)
		}
	}
	if dirs = slices.Concat(dirs, []string{"/tmp", "/var/tmp", "/usr/tmp", "."}); a.Path != nil {
		dirs = []string{*a.Path}
	}
	for _, dir := range dirs {
		name := a.Prefix + strings.ToLower(rand.Text()[:8]) + a.Suffix
		made := ospath.Join(path.Clean(ospath.Join(answer.Process.Dir, dir)), name)
		var change system.Change = system.Create{Path: made, Private: true}
		if a.State == "directory" {
			change = system.Mkdir{Path: ospath.Join(dir, name), Private: true}
		}
		if err = t.write(change); err == nil {
			return Result{Changed: true, Data: fields("path", made)}, nil
		}
	}
	return Result{}, failf("%s", textErrorText(err))
}

// cannotCheck is the result, in check mode, of a module that has none.
func (t *task) cannotCheck() Result {
	return Result{Skipped: true, Data: fields("msg", fmt.Sprintf("remote module (%s) does not support check mode", t.Name))}
}
