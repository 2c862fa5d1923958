package all_test

import (
	"encoding/base64"
	"os"
	"strings"
	"testing"

	"shevek/core/module"
	"shevek/core/module/all"
	"shevek/core/module/internal/moduletest"
	"shevek/core/system"
	"shevek/core/value"
)

func TestOddNamesAndValuesStayData(t *testing.T) {
	moduletest.OnEachSystem(t, func(t *testing.T, dir string, run func(string, string, *module.Upload) module.Result) {
		for _, odd := range []string{"a b", `'"`, "new\nline", "-rf", "`touch x`;$(touch x)", `*\`, "caf\xe9"} {
			line := strings.ReplaceAll(odd, "\n", "")
			path := func(rest string) string { return binary(odd + rest) }
			for _, task := range []struct {
				name, options string
				up            *module.Upload
			}{
				{"file", "state: directory, mode: '0700', path: " + path(""), nil},
				{"copy", "dest: " + path("/"+odd), moduletest.Upload("first\n")},
				{"lineinfile", "path: " + path("/"+odd) + ", line: " + binary(line), nil},
				{"file", "state: link, path: " + path("/link") + ", src: " + path(""), nil},
				{"copy", "remote_src: true, src: " + path("/link") + ", dest: " + path("/twin"), nil},
			} {
				if res := run(task.name, task.options, task.up); res.Failed || !res.Changed {
					t.Errorf("%s with %q: %s", task.name, odd, value.Repr(res.Data))
				}
			}
			if got, _ := os.ReadFile(dir + "/" + odd + "/twin"); string(got) != "first\n"+line+"\n" || moduletest.Names(dir) != odd {
				t.Errorf("%q: wrote %q, in %q", odd, got, moduletest.Names(dir))
			}
			if run("file", "state: absent, path: "+path(""), nil); moduletest.Names(dir) != "" {
				t.Fatalf("%q: left %q", odd, moduletest.Names(dir))
			}
		}
	})
}

// binary writes any bytes in YAML.
func binary(text string) string { return "!!binary " + base64.StdEncoding.EncodeToString([]byte(text)) }

func TestNameIsNeverAnOption(t *testing.T) {
	for _, name := range []string{"apk", "debconf", "dnf", "group", "modprobe", "pacman", "user"} {
		sys := &moduletest.Counter{System: system.NewOS().System(system.Context{})}
		res, _ := all.Modules().Run(t.Context(), sys, module.Call{Name: name, Args: moduletest.Args(t, "name: --help"), Check: true})
		if !res.Failed || sys.Trips > 0 || !strings.Contains(value.Repr(res.Data), "starts with a dash") {
			t.Errorf("%s: %d round trips, %s", name, sys.Trips, value.Repr(res.Data))
		}
	}
}

func TestEmptyPatternIsNotGiven(t *testing.T) {
	moduletest.InEachScene(t, "printf 'a\\nb\\n' >f", func(s moduletest.Scene) {
		s.Changes("lineinfile", "path: f, regexp: '', line: c")
		s.Leaves("lineinfile", "path: f, regexp: '', line: a")
		s.Changes("lineinfile", "path: f, search_string: '', line: d")
		s.Changes("lineinfile", "path: f, regexp: '', line: a, state: absent")
		s.Refuses("lineinfile", "path: f, regexp: '', state: absent", "is required")
		s.Refuses("lineinfile", "path: f, search_string: '', state: absent", "is required")
		s.Refuses("lineinfile", "path: f, regexp: '', line: x, backrefs: true", "regexp is required")
		s.Refuses("replace", "path: f, regexp: '', replace: x", "regexp is empty")
		s.Changes("blockinfile", "path: f, block: e, marker: '{mark}', insertbefore: ''")
		s.Prints("cat f; : >g", "b c d BEGIN e END")
		for options, want := range map[string]string{"patterns: ['', f]": "1", "excludes: ['']": "2", "contains: ''": "2"} {
			matched, _ := s.Succeeds(false, "find", "paths: ., use_regex: true, "+options).Data.Get("matched")
			if value.Text(matched) != want {
				s.Errorf("find with %s matched %v, want %s", options, matched, want)
			}
		}
	})
}
