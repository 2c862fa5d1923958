package lookup

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"shevek/core/confine"
	"shevek/core/template/internal/py"
	"shevek/core/value"
)

// output runs a shell command in the playbook's folder. It has the controller's
// standard input, and its standard error is shown, so that it can ask for a passphrase.
func (c Call) output(lookup string, term Value) string {
	cmd := exec.CommandContext(c.Env.Context(), "/bin/sh", "-c", py.Text(term))
	stderr, giveBack := c.Env.BorrowTerminal()
	defer giveBack()
	defer c.Env.Shared().Commands.Add(1)
	cmd.Dir = c.Env.Paths().Base
	cmd.Env = c.Env.Environ()
	cmd.Stdin = os.Stdin
	cmd.Stderr = stderr
	cmd.WaitDelay = time.Second
	confine.EndWithChildren(cmd)
	var out value.BoundedText
	cmd.Stdout = &out
	guard := c.Env.Guard()
	var said bytes.Buffer
	if guard.Holds(lookup) {
		cmd.Stderr = io.MultiWriter(&said, cmp.Or(stderr, io.Discard))
	}
	py.Check(guard.Explain(lookup, guard.For(lookup).Start(cmd)))
	err := cmd.Wait()
	py.Check(out.Err)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		failure := py.Failure("the command %s returned %d", term, exit.ExitCode())
		failure.Remedy = guard.Remedy(lookup)
		panic(failure)
	}
	if confine.Refused(said.String()) {
		failure := py.Failure("the command %s was refused something, so its output may be wrong", term)
		failure.Remedy = guard.Remedy(lookup)
		panic(failure)
	}
	if !errors.Is(err, exec.ErrWaitDelay) {
		py.Check(err)
	}
	return out.String()
}

func pipe(c Call) []Value {
	return py.Map(c.Positional, func(term Value) Value { return py.StringMethod(py.Str(c.output("pipe", term)), "rstrip", py.Args{}) })
}

func lines(c Call) (found []Value) {
	for _, term := range c.Positional {
		found = append(found, splitLines(c.output("lines", term))...)
	}
	return found
}

// splitLines splits as Python splits bytes: at \n, \r and \r\n only.
func splitLines(text string) []Value {
	if text == "" {
		return nil
	}
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	return value.Strs(strings.Split(strings.TrimSuffix(text, "\n"), "\n")).Items
}
