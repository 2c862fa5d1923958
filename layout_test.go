package main

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// layer returns the place of a folder in the order of docs/dev/architecture.md, from the
// top, or -1. A folder's subfolders are in its layer.
func layer(dir string) int {
	return slices.IndexFunc([]string{
		"e2e",
		".",
		"commands",
		"simnode",
		"inventoryfmt",
		"core/pull",
		"core/report",
		"core/coverage",
		"core/export",
		"core/vaultfile",
		"core/terminal",
		"core/check",
		"core/diagnose",
		"core/recording",
		"core/doc",
		"core/configdump",
		"core/engine",
		"core/action",
		"core/mock",
		"core/delivery",
		"core/payload",
		"core/galaxy",
		"core/bridge",
		"core/transport",
		"core/playbook",
		"core/vars",
		"core/module",
		"core/system",
		"core/inventory",
		"core/template",
		"core/config",
		"core/confine",
		"core/web",
		"core/form",
		"core/value",
		"core/python",
		"core/secret",
		"core/atomicfile",
		"core/nss",
		"core/filecache",
		"vault",
		"examples",
	}, func(top string) bool { return within(dir, top) })
}

// within reports whether a path is top, or below it.
func within(path, top string) bool { return path == top || strings.HasPrefix(path, top+"/") }

// forbidden gives the reason why the code in dir, tests aside, may not import a package.
func forbidden(dir, imported string) string {
	switch {
	case dir == "core/module/internal/moduletest":
		return "" // only tests import it
	case strings.HasSuffix(imported, "/moduletest"):
		return "that is for tests"
	case (within(dir, "core/module") || within(dir, "core/web")) && within(imported, "os"):
		return "a module reaches its node only through system.System"
	case within(dir, "core/module") && within(imported, "shevek/core/template"):
		return "a module evaluates no template, and has Python's libraries in core/python"
	case within(dir, "simnode") && !within(dir, "simnode/container") && imported == "os/exec",
		(dir == "simnode" || within(dir, "simnode/internal")) && within(imported, "shevek/simnode/container"):
		return "a simulated node runs no real process"
	case layer(dir) > 0 && strings.Contains(imported, "testcontainers"):
		return "the program must stay small, because it is also the agent"
	}
	return ""
}

func TestImportsPointDown(t *testing.T) {
	files := 0
	err := filepath.WalkDir(".", func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || path.Ext(file) != ".go" {
			return err
		}
		parsed, err := parser.ParseFile(token.NewFileSet(), file, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		files++
		dir := path.Dir(file)
		if layer(dir) < 0 {
			t.Errorf("%s is outside the layout", file)
		}
		for _, spec := range parsed.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			if ours, ok := strings.CutPrefix(imported, "shevek/"); ok && layer(ours) < layer(dir) {
				t.Errorf("%s imports %s, which is above it", file, imported)
			}
			if reason := forbidden(dir, imported); reason != "" && !strings.HasSuffix(file, "_test.go") {
				t.Errorf("%s imports %s, but %s", file, imported, reason)
			}
		}
		return nil
	})
	if err != nil || files == 0 {
		t.Fatalf("read %d files: %v", files, err)
	}
}
