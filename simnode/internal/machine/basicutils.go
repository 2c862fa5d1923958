package machine

import (
	"context"
	"io"
	"strconv"
	"strings"
	"time"

	"shevek/core/system"
)

func basicPrograms() toolbox {
	tools := toolbox{
		"env": {run: withoutSignals(withOptions("0", runEnv))}, "id": {run: withOptions("ugn", runID)}, "uname": {run: withOptions("snrvm", runUname)},
		"date": {run: runDate}, "getent": {run: runGetent}, "sleep": {run: runSleep}, "hostname": {run: runHostname}, "whoami": {run: runWhoami},
		"timeout": {run: runTimeout}, "hello": {run: runHello, dir: packaged},
	}
	for _, builtin := range []string{"echo", "printf", "test", "true", "false", "pwd"} {
		tools[builtin] = tool{run: func(ctx context.Context, p Process) int {
			return p.exec(ctx, append([]string{"/bin/sh", "-c", builtin + ` "$@"`}, p.args...)...)
		}}
	}
	return tools
}

// withoutSignals drops env's option for signals, which a node does not have.
func withoutSignals(env program) program {
	return func(ctx context.Context, p Process) int {
		if len(p.args) > 1 && strings.HasPrefix(p.args[1], "--default-signal") {
			p.args = append([]string{p.args[0]}, p.args[2:]...)
		}
		return env(ctx, p)
	}
}

func runEnv(ctx context.Context, p Process, o options) int {
	args := o.operands
	for len(args) > 0 && strings.Contains(args[0], "=") {
		p.env, args = system.MergeEnv(p.env, args[:1]), args[1:]
	}
	if len(args) > 0 {
		return p.exec(ctx, args...)
	}
	end := "\n"
	if o.has('0') {
		end = "\x00"
	}
	for _, entry := range p.env {
		p.printf("%s%s", entry, end)
	}
	return 0
}

func runID(_ context.Context, p Process, o options) int {
	who := p.machine.named(system.Info{UID: p.fs.UID, GID: p.fs.GID})
	switch {
	case len(o.operands) > 0:
		return p.notModelled()
	case o.has('u') && o.has('n'):
		p.printf("%s\n", who.Owner)
	case o.has('g') && o.has('n'):
		p.printf("%s\n", who.Group)
	case o.has('u'):
		p.printf("%d\n", who.UID)
	case o.has('g'):
		p.printf("%d\n", who.GID)
	default:
		p.printf("uid=%d(%s) gid=%d(%s) groups=%[3]d(%[4]s)\n", who.UID, who.Owner, who.GID, who.Group)
	}
	return 0
}

func runWhoami(ctx context.Context, p Process) int { return p.exec(ctx, "/usr/bin/id", "-un") }

func runHostname(ctx context.Context, p Process) int {
	if len(p.args) > 1 {
		return p.notModelled()
	}
	return p.exec(ctx, "/usr/bin/uname", "-n")
}

func runUname(_ context.Context, p Process, o options) int {
	host := p.machine.uname()
	var words []string
	for i, word := range []string{host.Sysname, host.Nodename, host.Release, host.Version, host.Machine} {
		if o.has(rune("snrvm"[i])) || i == 0 && len(o.set) == 0 {
			words = append(words, word)
		}
	}
	p.printf("%s\n", strings.Join(words, " "))
	return 0
}

// runDate keeps UTC.
func runDate(_ context.Context, p Process) int {
	now := time.Now().UTC()
	if len(p.args) == 1 {
		p.printf("%s\n", now.Format(time.UnixDate))
		return 0
	}
	text, ok := expandFormat(strings.TrimPrefix(p.args[1], "+"), map[byte]string{
		's': strconv.FormatInt(now.Unix(), 10), 'N': now.Format(".000000000")[1:], 'z': "+0000", 'Z': "UTC", 'F': now.Format(time.DateOnly),
		'Y': now.Format("2006"), 'm': now.Format("01"), 'd': now.Format("02"), 'H': now.Format("15"), 'M': now.Format("04"), 'S': now.Format("05"),
	})
	if !ok || len(p.args) > 2 || !strings.HasPrefix(p.args[1], "+") {
		return p.notModelled()
	}
	p.printf("%s\n", text)
	return 0
}

// expandFormat replaces each %LETTER. ok is false for a letter that fields lacks.
func expandFormat(format string, fields map[byte]string) (text string, ok bool) {
	var b strings.Builder
	for i := 0; i < len(format); i++ {
		if format[i] != '%' || i+1 == len(format) {
			b.WriteByte(format[i])
			continue
		}
		i++
		field, known := fields[format[i]]
		if !known {
			return "", false
		}
		b.WriteString(field)
	}
	return b.String(), true
}

func runGetent(_ context.Context, p Process) int {
	if len(p.args) != 3 || p.args[1] != "passwd" && p.args[1] != "group" {
		return p.notModelled()
	}
	fields := p.machine.entry(p.args[1], p.args[2])
	if fields == nil {
		return 2
	}
	p.printf("%s\n", strings.Join(fields, ":"))
	return 0
}

func runSleep(ctx context.Context, p Process) int {
	seconds, err := strconv.ParseFloat(strings.Join(p.args[1:], " "), 64)
	if err != nil {
		return p.notModelled()
	}
	select {
	case <-time.After(time.Duration(seconds * float64(time.Second))):
		return 0
	case <-ctx.Done():
		return 1
	}
}

func runHello(_ context.Context, p Process) int {
	_, _ = io.WriteString(p.Stdout, "Hello, world!\n")
	return 0
}

func runTimeout(ctx context.Context, p Process) int {
	const statusTimedOut = 124
	if len(p.args) < 3 {
		return p.notModelled()
	}
	seconds, err := strconv.ParseFloat(strings.TrimSuffix(p.args[1], "s"), 64)
	if err != nil || seconds <= 0 {
		return p.notModelled()
	}
	limited, cancel := context.WithTimeout(ctx, time.Duration(seconds*float64(time.Second)))
	defer cancel()
	if status := p.exec(limited, p.args[2:]...); limited.Err() == nil {
		return status
	}
	return statusTimedOut
}
