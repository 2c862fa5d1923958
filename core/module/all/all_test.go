package all_test

import (
	"errors"
	"io"
	"strings"
	"testing"

	"shevek/core/module"
	"shevek/core/module/all"
	"shevek/core/module/internal/moduletest"
	"shevek/core/system"
	"shevek/core/value"
)

func TestEveryOptionIsDocumented(t *testing.T) {
	for _, name := range all.Modules().Names() {
		m, _ := all.Modules().Lookup(all.Modules().Collection(name) + "." + name)
		if m.Spec().Module != name || m.Spec().Summary == "" {
			t.Errorf("%s has no heading", name)
		}
		for _, option := range m.Spec().Options {
			if len(option.Description) == 0 {
				t.Errorf("%s does not describe %s", name, option.Name)
			}
		}
	}
}

func TestNearestOptionIsSuggested(t *testing.T) {
	m, _ := all.Modules().Lookup("file")
	_, err := m.Validate(moduletest.Args(t, "{path: a, onwer: b}"))
	if p, ok := errors.AsType[*value.Problem](err); !ok || !strings.Contains(p.Remedy, "owner") || p.Pos == nil {
		t.Errorf("got %#v", err)
	}
}

func TestLostNodeIsAnError(t *testing.T) {
	for _, task := range [][2]string{{"ping", "{}"}, {"file", "{path: ~/a}"}, {"shell", "{cmd: a}"}} {
		sys := system.NewShell(io.Discard, strings.NewReader("")).System(system.Context{})
		if _, err := all.Modules().Run(t.Context(), sys, module.Call{Name: task[0], Args: moduletest.Args(t, task[1])}); !errors.Is(err, system.ErrDisconnected) {
			t.Errorf("%s: got %v", task, err)
		}
	}
}

func TestTraitsNameWhatExists(t *testing.T) {
	for _, name := range all.Modules().Names() {
		m, _ := all.Modules().Lookup(name)
		if m.EditsOption != "" && (m.Spec().Option(m.EditsOption) == nil || m.EditsShared != "") {
			t.Errorf("%s edits %s, which must be an option, and all that it edits", name, m.EditsOption)
		}
		if (m.Transfer == module.SendsSource || m.Transfer == module.SendsIfChanged) && m.Spec().Option("remote_src") == nil {
			t.Errorf("%s is sent its source, but has no remote_src", name)
		}
		if (m.BackendFact != "") != (len(all.Modules().Backends(name)) > 0) {
			t.Errorf("%s needs both backends and a fact to choose by, or neither", name)
		}
	}
}

func TestWhichCallsNeedAFileOfTheController(t *testing.T) {
	for _, c := range []struct {
		name, options string
		want          bool
	}{
		{"copy", "", true}, {"copy", "remote_src: yes", false}, {"unarchive", "", true},
		{"assemble", "", false}, {"assemble", "remote_src: no", true}, {"script", "", true}, {"file", "", false},
	} {
		m, _ := all.Modules().Lookup(c.name)
		if got := m.NeedsControllerFile(moduletest.Args(t, "{"+c.options+"}")); got != c.want {
			t.Errorf("%s {%s}: got %v", c.name, c.options, got)
		}
	}
}
