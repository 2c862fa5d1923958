// Package basic has the simulated programs that tell of the process and its surroundings, or start another.
package basic

import (
	"context"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
)

// Programs returns the family by name.
func Programs() machine.Toolbox {
	return machine.Toolbox{
		"arch":     {Run: progutil.GNU("", runArch)},
		"basename": {Run: progutil.GNU("", progutil.NeedsOperand(runBasename))},
		"date":     {Run: progutil.GNU("ud: utc=u date=d", runDate)},
		"dirname":  {Run: progutil.GNU("", progutil.NeedsOperand(runDirname))},
		"echo":     builtin("echo"),
		"env":      {Run: withoutSignals(progutil.WithOptions("0i", runEnv))},
		"false":    builtin("false"),
		"free":     {Run: progutil.GNU("kmgh", runFree)},
		"git":      {Run: runUnmodelled},
		"hello":    {Run: runHello, Dir: machine.Packaged},
		"id":       {Run: progutil.GNU("ugnG", runID)},
		"nproc":    {Run: progutil.GNU("", runNproc)},
		"pgrep":    {Run: progutil.GNU("xf", progutil.NeedsOperand(runPgrep))},
		"printenv": {Run: progutil.GNU("", runPrintenv)},
		"printf":   builtin("printf"),
		"ps":       {Run: progutil.GNU("efaux", runPs)},
		"pwd":      builtin("pwd"),
		"realpath": {Run: progutil.GNU("", progutil.NeedsOperand(runRealpath))},
		"rsync":    {Run: runUnmodelled},
		"seq":      {Run: progutil.WithOptions("s:", runSeq)},
		"sleep":    {Run: runSleep},
		"svn":      {Run: runUnmodelled},
		"sync":     {Run: runSync},
		"test":     builtin("test"),
		"timeout":  {Run: runTimeout},
		"true":     builtin("true"),
		"uname":    {Run: progutil.GNU("snrvma", runUname)},
		"uptime":   {Run: progutil.GNU("", runUptime)},
		"which":    {Run: progutil.GNU("", progutil.NeedsOperand(runWhich))},
		"whoami":   {Run: runWhoami},
		"xargs":    {Run: progutil.WithOptions("0rn:I:", runXargs)},
	}
}

// builtin is the program that does what the shell's command of that name does.
func builtin(name string) machine.Tool {
	return machine.Tool{Run: func(ctx context.Context, p machine.Process) int {
		return p.Exec(ctx, append([]string{"/bin/sh", "-c", name + ` "$@"`}, p.Args...)...)
	}}
}

// runUnmodelled stands for a program that a module looks for, so that the module's failure is counted.
func runUnmodelled(_ context.Context, p machine.Process) int { return p.NotModelled() }

// printEach prints a line for each operand that has an answer.
func printEach(p machine.Process, operands []string, answer func(string) (string, error)) int {
	return p.Each(operands, func(name string) error {
		text, err := answer(name)
		if err == nil {
			p.Println(text)
		}
		return err
	})
}
