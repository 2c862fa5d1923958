// Package basic has the simulated programs that tell of the process and its surroundings, or start another.
package basic

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"strconv"
	"strings"
	"time"

	"shevek/core/python"
	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
)

// Programs returns the family by name.
func Programs() machine.Toolbox {
	return machine.Merge(basicPrograms(), smallPrograms())
}

func basicPrograms() machine.Toolbox {
	tools := machine.Toolbox{
		"env": {Run: withoutSignals(progutil.WithOptions("0i", runEnv))}, "id": {Run: progutil.GNU("ugnG", runID)}, "uname": {Run: progutil.GNU("snrvma", runUname)},
		"date": {Run: progutil.GNU("ud: utc=u date=d", runDate)}, "sleep": {Run: runSleep}, "whoami": {Run: runWhoami},
		"timeout": {Run: runTimeout}, "hello": {Run: runHello, Dir: machine.Packaged},
	}
	for _, builtin := range []string{"echo", "printf", "test", "true", "false", "pwd"} {
		tools[builtin] = machine.Tool{Run: func(ctx context.Context, p machine.Process) int {
			return p.Exec(ctx, append([]string{"/bin/sh", "-c", builtin + ` "$@"`}, p.Args...)...)
		}}
	}
	return tools
}

// smallPrograms are those of a few lines each.
func smallPrograms() machine.Toolbox {
	says := func(spec string, answer func(machine.Process, progutil.Options) string) machine.Tool {
		return machine.Tool{Run: progutil.GNU(spec, func(_ context.Context, p machine.Process, o progutil.Options) int { return p.Println(answer(p, o)) })}
	}
	converts := func(answer func(machine.Process, string) (string, error)) machine.Tool {
		return machine.Tool{Run: progutil.GNU("", func(_ context.Context, p machine.Process, o progutil.Options) int {
			return p.Each(o.Operands, func(name string) error {
				text, err := answer(p, name)
				p.Print(simutil.Pick(err == nil, text+"\n", ""))
				return err
			})
		})}
	}
	absent := machine.Tool{Run: func(_ context.Context, p machine.Process) int { return p.NotModelled() }}
	return machine.Toolbox{
		"git": absent, "svn": absent, "rsync": absent, // so that their modules' failures are counted
		"basename": says("", func(_ machine.Process, o progutil.Options) string {
			name, suffix := o.Verb()
			return cmp.Or(strings.TrimSuffix(path.Base(name), strings.Join(suffix, "")), path.Base(name))
		}),
		"dirname": converts(func(_ machine.Process, name string) (string, error) {
			return path.Dir(cmp.Or(strings.TrimRight(name, "/"), name)), nil
		}),
		"realpath": converts(func(p machine.Process, name string) (string, error) { return p.FS.Real(name) }),
		"which":    converts(func(p machine.Process, name string) (string, error) { return p.Find(name, p.Getenv("PATH")) }),
		"printenv": converts(func(p machine.Process, name string) (string, error) {
			text, set := python.LookupEnv(p.Env, name)
			return text, simutil.Pick(set, nil, errors.New("not set"))
		}),
		"nproc": says("", func(machine.Process, progutil.Options) string { return "1" }),
		"arch":  says("", func(machine.Process, progutil.Options) string { return machine.Architecture() }),
		"uptime": says("", func(p machine.Process, _ progutil.Options) string {
			return fmt.Sprintf(" %s up %d min,  1 user,  load average: 0.00, 0.00, 0.00", time.Now().UTC().Format(time.TimeOnly), int(time.Since(p.Machine.Booted).Minutes()))
		}),
		"free": says("kmgh", func(_ machine.Process, o progutil.Options) string {
			size := func(kB int) string {
				return simutil.Pick(o.Has('h'), progutil.HumanSize(int64(kB)<<10)+"i", strconv.Itoa(kB>>simutil.Pick(o.Has('g'), 20, simutil.Pick(o.Has('m'), 10, 0))))
			}
			return fmt.Sprintf("%20s%12s%12s%12s%12s%12s\n", "total", "used", "free", "shared", "buff/cache", "available") +
				fmt.Sprintf("Mem:%16s%12s%12[2]s%12d%12[3]d%12[2]s\nSwap:%15[3]d%12[3]d%12[3]d", size(2<<20), size(1<<20), 0)
		}),
		"ps": says("efaux", func(p machine.Process, _ progutil.Options) string {
			text := "USER PID COMMAND"
			for i, name := range runningProcesses(p.Machine) {
				text += fmt.Sprintf("\nroot %d %s", i+1, name)
			}
			return text
		}),
		"pgrep": {Run: progutil.GNU("xf", runPgrep)}, "seq": {Run: progutil.WithOptions("s:", runSeq)}, "xargs": {Run: progutil.WithOptions("0rn:I:", runXargs)},
		"sync": {Run: func(context.Context, machine.Process) int { return 0 }},
	}
}
