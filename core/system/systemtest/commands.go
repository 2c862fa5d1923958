package systemtest

import (
	"strconv"
	"strings"
	"sync"

	"shevek/core/python"
	"shevek/core/system"
)

func sh(script string, args ...string) system.Command {
	return system.Command{Argv: append([]string{"sh", "-c", script, "sh"}, args...)}
}

func testOutput(n node) {
	n.both(sh(`printf 'out.\n\n'; printf err >&2; exit 3`), func(out system.Output) {
		equal(n, "stdout", string(out.Stdout), "out.\n\n")
		equal(n, "stderr", string(out.Stderr), "err")
		equal(n, "status", out.Code, 3)
	})
	n.both(sh(`printf '%s,' "$@"`, append(oddNames(), "")...), func(out system.Output) {
		equal(n, "arguments", string(out.Stdout), strings.Join(oddNames(), ",")+",,")
		equal(n, "ok", out.OK(), true)
	})
	data := everyByte(200_000)
	n.write(n.create("data", data))
	out := n.run(sh(`cat "$1"; cat "$1" >&2; cat "$1"`, n.dir+"data"))
	equal(n, "binary stdout", string(out.Stdout), data+data)
	equal(n, "binary stderr", string(out.Stderr), data)
}

func testInput(n node) {
	cat := system.Command{Argv: []string{"cat"}}
	n.both(cat, func(out system.Output) { equal(n, "no input", out.OK() && len(out.Stdout) == 0, true) })
	cat.Stdin = []byte("it's\n\\n%s")
	n.both(cat, func(out system.Output) { equal(n, "text", string(out.Stdout), string(cat.Stdin)) })
	cat.Stdin = []byte(everyByte(100_000))
	equal(n, "binary", string(n.run(cat).Stdout), string(cat.Stdin))
	deaf := sh("exit 0")
	deaf.Stdin = cat.Stdin
	out := n.run(deaf)
	equal(n, "input that is not read", out.OK() && len(out.Stderr) == 0, true)
}

func testEnvironment(n node) {
	n.write(system.Mkdir{Path: n.dir + "it's"}, n.create("it's/prog", "#!/bin/sh\necho ran\n"), system.Chmod{Path: n.dir + "it's/prog", Perm: 0o755})
	before := n.read(system.Query{Process: true}).Process
	cmd := sh(`printf '%s|%s' "$ODD" "$PWD"`)
	cmd.Dir = n.dir + "it's"
	cmd.Env = []string{"ODD=first", "ODD=a'b\n$c"}
	n.both(cmd, func(out system.Output) { equal(n, "environment", string(out.Stdout), "a'b\n$c|"+n.dir+"it's") })
	for _, cmd := range []system.Command{
		{Argv: []string{"./prog"}, Dir: n.dir + "it's"},
		{Argv: []string{"prog"}, Env: []string{"PATH=/nowhere:" + n.dir + "it's"}},
	} {
		n.both(cmd, func(out system.Output) { equal(n, "program", string(out.Stdout), "ran\n") })
	}
	after := n.read(system.Query{Process: true}).Process
	_, leaked := python.LookupEnv(after.Env, "ODD")
	_, hasPath := python.LookupEnv(after.Env, "PATH")
	equal(n, "the node's own environment", hasPath && !leaked, true)
	equal(n, "the node's own folder", after.Dir, before.Dir)
}

func testStartErrors(n node) {
	n.write(n.create("plain", ""))
	for _, test := range []struct {
		program, dir, op string
		errno            system.Errno
	}{
		{"no-such-program", "", "exec", system.ENOENT},
		{"export", "", "exec", system.ENOENT},
		{n.dir + "plain", "", "exec", system.EACCES},
		{n.dir, "", "exec", system.EACCES},
		{"cat", n.dir + "nothing", "chdir", system.ENOENT},
		{"cat", n.dir + "plain", "chdir", system.ENOTDIR},
	} {
		n.both(system.Command{Argv: []string{test.program}, Dir: test.dir}, func(out system.Output) {
			if out.Err == nil || out.Err.Op != test.op || out.Err.Errno != test.errno {
				n.Errorf("%+v: got %v", test, out.Err)
			}
		})
	}
}

func testGuards(n node) {
	n.write(n.create("file", ""))
	for _, test := range []struct {
		onlyIf, unless string
		want           system.Guard
	}{
		{"f*", "x*", system.NotSkipped}, {"x*", "", system.SkippedIf}, {".*", "", system.SkippedIf},
		{"", "file", system.SkippedUnless}, {"x", "fil?", system.SkippedUnless},
	} {
		cmd := sh("echo ran")
		cmd.Dir = n.dir
		cmd.If = test.onlyIf
		cmd.Unless = test.unless
		n.both(cmd, func(out system.Output) {
			if out.Skipped != test.want || (len(out.Stdout) > 0) != (test.want == system.NotSkipped) {
				n.Errorf("%+v: got %+v", test, out)
			}
		})
	}
}

func testConcurrency(n node) {
	var calls sync.WaitGroup
	for i := range 8 {
		calls.Go(func() {
			name := strconv.Itoa(i)
			if err := n.sys.Write(n.Context(), n.create(name, name)); err != nil {
				n.Error(err)
			}
			out, err := n.sys.Run(n.Context(), system.Command{Argv: []string{"cat", n.dir + name}})
			if err != nil || string(out.Stdout) != name {
				n.Errorf("call %d: got %q, %v", i, out.Stdout, err)
			}
		})
	}
	calls.Wait()
}
