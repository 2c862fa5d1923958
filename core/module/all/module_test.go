package all_test

import (
	"context"
	"crypto/sha1"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"testing/iotest"

	"shevek/core/module"
	"shevek/core/module/all"
	"shevek/core/module/argspec"
	"shevek/core/system"
	"shevek/core/system/systemtest"
	"shevek/core/value"
)

// What the modules return is compared with Ansible by e2e/cases/module. These
// tests hold what Ansible has no say in.

func args(t testing.TB, yaml string) *value.Map {
	t.Helper()
	v, err := value.Reader{}.YAML(&value.Source{Text: yaml})
	if err != nil {
		t.Fatal(err)
	}
	return v.(*value.Map)
}

func upload(content string) *module.Upload {
	return &module.Upload{
		Size: int64(len(content)), SHA1: fmt.Sprintf("%x", sha1.Sum([]byte(content))),
		Open: func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(content)), nil },
	}
}

// counter counts the round trips to a System, and keeps it from asking a name
// server about this machine.
type counter struct {
	system.System
	trips int
}

func (c *counter) Read(ctx context.Context, q system.Query) (system.Answer, error) {
	c.trips++
	for i, cmd := range q.Commands {
		if cmd.Argv[0] == "getent" {
			q.Commands[i].Argv = []string{"false"}
		}
	}
	return c.System.Read(ctx, q)
}

func (c *counter) Write(ctx context.Context, changes ...system.Change) error {
	c.trips++
	return c.System.Write(ctx, changes...)
}

func (c *counter) Run(ctx context.Context, cmd system.Command) (system.Output, error) {
	c.trips++
	return c.System.Run(ctx, cmd)
}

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
	_, err := m.Validate(args(t, "{path: a, onwer: b}"))
	if p, ok := errors.AsType[*value.Problem](err); !ok || !strings.Contains(p.Remedy, "owner") || p.Pos == nil {
		t.Errorf("got %#v", err)
	}
}

func TestConvergedTaskIsOneRoundTrip(t *testing.T) {
	sys := &counter{System: system.NewOS().System(system.Context{Dir: t.TempDir()})}
	me, _ := sys.Read(t.Context(), system.Query{Host: true})
	attrs := fmt.Sprintf("mode: '0750', owner: '%s', group: '%d'", me.Host.User.Name, me.Host.GID)
	for _, task := range [][2]string{
		{"ping", ""},
		{"file", "path: a/b, state: directory, " + attrs},
		{"copy", "dest: a/f, validate: 'true %s', " + attrs},
		{"file", "path: a/l, src: f, state: link, " + attrs},
		{"file", "path: a/l, state: file, " + attrs},
		{"file", "path: a/h, src: a/f, state: hard"},
		{"file", "path: a/b, state: absent"},
		{"lineinfile", "path: a/g, line: x, create: true, " + attrs},
		{"stat", "path: a/l"},
		{"command", "cmd: touch c, creates: c, chdir: a"},
		{"shell", "cmd: rm c, removes: c, chdir: a"},
	} {
		call := module.Call{Name: task[0], Args: args(t, "{"+task[1]+"}"), Diff: true}
		if call.Name == "copy" {
			call.Upload = upload("text")
		}
		for round := range 2 {
			sys.trips = 0
			res, err := all.Modules().Run(t.Context(), sys, call)
			if err != nil || res.Failed || round == 1 && (res.Changed || sys.trips != 1) {
				t.Errorf("%s, round %d: %d round trips, %s, %v", task, round, sys.trips, value.Repr(res.Data), err)
			}
		}
	}
}

func TestBadUploadLeavesTheOldFile(t *testing.T) {
	for name, content := range map[string]io.Reader{"cut short": strings.NewReader("ne"), "broken": iotest.ErrReader(io.ErrUnexpectedEOF)} {
		dir := t.TempDir()
		if err := os.WriteFile(dir+"/f", []byte("old"), 0o644); err != nil {
			t.Fatal(err)
		}
		up := upload("new")
		up.Open = func() (io.ReadCloser, error) { return io.NopCloser(content), nil }
		res, err := all.Modules().Run(t.Context(), system.NewOS().System(system.Context{Dir: dir}), module.Call{Name: "copy", Args: args(t, "dest: f"), Upload: up})
		kept, _ := os.ReadFile(dir + "/f")
		left, _ := os.ReadDir(dir)
		if err != nil || !res.Failed || string(kept) != "old" || len(left) != 1 {
			t.Errorf("%s: %+v, %v, %q, %v", name, res, err, kept, left)
		}
	}
}

func TestLostNodeIsAnError(t *testing.T) {
	for _, task := range [][2]string{{"ping", "{}"}, {"file", "{path: ~/a}"}, {"shell", "{cmd: a}"}} {
		sys := system.NewShell(io.Discard, strings.NewReader("")).System(system.Context{})
		if _, err := all.Modules().Run(t.Context(), sys, module.Call{Name: task[0], Args: args(t, task[1])}); !errors.Is(err, system.ErrDisconnected) {
			t.Errorf("%s: got %v", task, err)
		}
	}
}

// plainPath leaves out a developer's own programs, such as slow shims for Python.
func plainPath() system.Context { return system.Context{Env: []string{"PATH=/usr/bin:/bin"}} }

func TestFactsTakeTwoRoundTrips(t *testing.T) {
	sys := &counter{System: system.NewOS().System(plainPath())}
	res, err := all.Modules().Run(t.Context(), sys, module.Call{Name: "setup", Check: true})
	facts, _ := res.Data.Get("ansible_facts")
	if err != nil || res.Failed || sys.trips > 2 || !facts.(*value.Map).Has("ansible_os_family") {
		t.Errorf("%d round trips, %+v, %v", sys.trips, res, err)
	}
}

// BenchmarkConverged times tasks that find nothing to do on this machine. Check
// mode makes sure of that.
func BenchmarkConverged(b *testing.B) {
	for name, node := range map[string]system.Node{"os": system.NewOS(), "shell": systemtest.LocalShell(b, "/bin/sh")} {
		for _, task := range [][2]string{
			{"setup", "{}"}, {"package", "name: dpkg"}, {"file", "{path: /etc, state: directory}"}, {"stat", "path: /etc/passwd"},
			{"lineinfile", "{path: /etc/passwd, regexp: ^no-such-user, state: absent}"}, {"command", "{cmd: 'true', creates: /etc}"},
		} {
			call := module.Call{Name: task[0], Args: args(b, task[1]), Check: true}
			b.Run(name+"/"+call.Name, func(b *testing.B) {
				for b.Loop() {
					if res, err := all.Modules().Run(b.Context(), &counter{System: node.System(plainPath())}, call); err != nil || res.Failed {
						b.Skip(value.Repr(res.Data), err)
					}
				}
			})
		}
	}
}

func TestRequiredIfOfARole(t *testing.T) {
	for rules, want := range map[string]string{
		"[[a, x, [b, c], true]]":  "",
		"[[a, x, [b, c], false]]": "all of the following are missing: c",
		"[a, x, [b, c]]":          "each item of required_if must be",
	} {
		spec := args(t, "{d: {type: dict, options: {a: {}, b: {}, c: {}}, required_if: "+rules+"}}")
		got := strings.Join(argspec.Audit(spec, args(t, "{d: {a: x, b: given}}")), "\n")
		if !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", rules, got, want)
		}
	}
}
