package all_test

import (
	"context"
	"fmt"
	"testing"

	"shevek/core/module"
	"shevek/core/module/all"
	"shevek/core/module/internal/moduletest"
	"shevek/core/system"
	"shevek/core/system/systemtest"
	"shevek/core/value"
)

func TestConvergedTaskIsOneRoundTrip(t *testing.T) {
	sys := &moduletest.Counter{System: system.NewOS().System(system.Context{Dir: t.TempDir()})}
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
		call := module.Call{Name: task[0], Args: moduletest.Args(t, "{"+task[1]+"}"), Diff: true}
		if call.Name == "copy" {
			call.Upload = moduletest.Upload("text")
		}
		for round := range 2 {
			sys.Trips = 0
			res, err := all.Modules().Run(t.Context(), sys, call)
			if err != nil || res.Failed || round == 1 && (res.Changed || sys.Trips != 1) {
				t.Errorf("%s, round %d: %d round trips, %s, %v", task, round, sys.Trips, value.Repr(res.Data), err)
			}
		}
	}
}

func TestRoundTripsOfConvergedFileTasks(t *testing.T) {
	sys := &moduletest.Counter{System: system.NewOS().System(system.Context{Dir: t.TempDir()})}
	for _, task := range []struct {
		name, options string
		trips         int
	}{
		{"copy", "dest: d, mode: '0600'", 1},
		{"blockinfile", "path: f, block: x, create: true, mode: '0600'", 1},
		{"replace", "path: f, regexp: x, replace: z", 1},
		{"ini_file", "path: i, section: s, option: o, value: v, mode: '0600'", 1},
		{"known_hosts", "path: k, name: h, key: h ssh-rsa AAAA", 1},
		{"slurp", "src: f", 1},
		{"assemble", "src: d, dest: all", 2},
		{"find", "paths: d", 2},
		{"get_url", fmt.Sprintf("url: unused, dest: d/a, checksum: 'sha1:%s'", moduletest.Upload("x").SHA1), 1},
	} {
		call := module.Call{Name: task.name, Args: moduletest.Args(t, "{"+task.options+"}")}
		if task.name == "copy" {
			call.Upload = moduletest.TreeOf("xx", "a", "b")
		}
		for round := range 2 {
			sys.Trips = 0
			res, err := all.Modules().Run(t.Context(), sys, call)
			if err != nil || res.Failed || round == 1 && (res.Changed || sys.Trips != task.trips) {
				t.Errorf("%s, round %d: %d round trips, %s, %v", task.name, round, sys.Trips, value.Repr(res.Data), err)
			}
		}
	}
}

// plainPath leaves out a developer's own programs, such as slow shims for Python.
func plainPath() system.Context { return system.Context{Env: []string{"PATH=/usr/bin:/bin"}} }

// noNameServer keeps a System from asking a name server about this machine.
type noNameServer struct{ system.System }

func (n noNameServer) Read(ctx context.Context, q system.Query) (system.Answer, error) {
	for i, cmd := range q.Commands {
		if cmd.Argv[0] == "getent" {
			q.Commands[i].Argv = []string{"false"}
		}
	}
	return n.System.Read(ctx, q)
}

// BenchmarkConverged times tasks that find nothing to do on this machine. Check
// mode makes sure of that.
func BenchmarkConverged(b *testing.B) {
	for name, node := range map[string]system.Node{"os": system.NewOS(), "shell": systemtest.LocalShell(b, "/bin/sh")} {
		for _, task := range [][2]string{
			{"setup", "{}"}, {"package", "name: dpkg"}, {"file", "{path: /etc, state: directory}"}, {"stat", "path: /etc/passwd"},
			{"lineinfile", "{path: /etc/passwd, regexp: ^no-such-user, state: absent}"}, {"command", "{cmd: 'true', creates: /etc}"},
		} {
			call := module.Call{Name: task[0], Args: moduletest.Args(b, task[1]), Check: true}
			b.Run(name+"/"+call.Name, func(b *testing.B) {
				for b.Loop() {
					if res, err := all.Modules().Run(b.Context(), noNameServer{node.System(plainPath())}, call); err != nil || res.Failed {
						b.Skip(value.Repr(res.Data), err)
					}
				}
			})
		}
	}
}
