package machine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"shevek/core/python"
)

// smallPrograms are those of a few lines each.
func smallPrograms() toolbox {
	says := func(spec string, answer func(Process, options) string) tool {
		return tool{run: gnu(spec, func(_ context.Context, p Process, o options) int { return p.println(answer(p, o)) })}
	}
	converts := func(answer func(Process, string) (string, error)) tool {
		return tool{run: gnu("", func(_ context.Context, p Process, o options) int {
			return p.each(o.operands, func(name string) error {
				text, err := answer(p, name)
				p.print(pick(err == nil, text+"\n", ""))
				return err
			})
		})}
	}
	absent := tool{run: func(_ context.Context, p Process) int { return p.notModelled() }}
	return toolbox{
		"git": absent, "svn": absent, "rsync": absent, // so that their modules' failures are counted
		"basename": says("", func(_ Process, o options) string {
			name, suffix := o.verb()
			return cmp.Or(strings.TrimSuffix(path.Base(name), strings.Join(suffix, "")), path.Base(name))
		}),
		"dirname": converts(func(_ Process, name string) (string, error) {
			return path.Dir(cmp.Or(strings.TrimRight(name, "/"), name)), nil
		}),
		"realpath": converts(func(p Process, name string) (string, error) { return p.fs.Real(name) }),
		"which":    converts(func(p Process, name string) (string, error) { return p.find(name, p.getenv("PATH")) }),
		"printenv": converts(func(p Process, name string) (string, error) {
			text, set := python.LookupEnv(p.env, name)
			return text, pick(set, nil, errors.New("not set"))
		}),
		"nproc": says("", func(Process, options) string { return "1" }),
		"arch":  says("", func(Process, options) string { return architecture() }),
		"uptime": says("", func(p Process, _ options) string {
			return fmt.Sprintf(" %s up %d min,  1 user,  load average: 0.00, 0.00, 0.00", time.Now().UTC().Format(time.TimeOnly), int(time.Since(p.machine.booted).Minutes()))
		}),
		"free": says("kmgh", func(_ Process, o options) string {
			size := func(kB int) string {
				return pick(o.has('h'), humanSize(int64(kB)<<10)+"i", strconv.Itoa(kB>>pick(o.has('g'), 20, pick(o.has('m'), 10, 0))))
			}
			return fmt.Sprintf("%20s%12s%12s%12s%12s%12s\n", "total", "used", "free", "shared", "buff/cache", "available") +
				fmt.Sprintf("Mem:%16s%12s%12[2]s%12d%12[3]d%12[2]s\nSwap:%15[3]d%12[3]d%12[3]d", size(2<<20), size(1<<20), 0)
		}),
		"ps": says("efaux", func(p Process, _ options) string {
			text := "USER PID COMMAND"
			for i, name := range p.machine.processes() {
				text += fmt.Sprintf("\nroot %d %s", i+1, name)
			}
			return text
		}),
		"pgrep": {run: gnu("xf", runPgrep)}, "seq": {run: withOptions("s:", runSeq)}, "xargs": {run: withOptions("0rn:I:", runXargs)},
		"sync": {run: func(context.Context, Process) int { return 0 }},
	}
}

// processes are the first one and the running services.
func (m *Machine) processes() []string {
	running := m.runningNow()
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(running)), func(name string) bool { return !running[name] })
	return append([]string{strings.TrimSpace(m.text("/proc/1/comm"))}, collect(names, func(name string) string { return pick(name == "ssh", "sshd", name) })...)
}

func runPgrep(_ context.Context, p Process, o options) int {
	given, _ := o.verb()
	pattern, err := regexp.Compile(pick(o.has('x'), "^("+given+")$", given))
	status := 1
	for i, name := range p.machine.processes() {
		if err == nil && pattern.MatchString(name) {
			status = p.println(strconv.Itoa(i + 1))
		}
	}
	return status
}

func runSeq(ctx context.Context, p Process, o options) int {
	n := len(o.operands)
	if n == 0 || n > 3 || slices.ContainsFunc(o.operands, func(text string) bool { return !isID(strings.TrimPrefix(text, "-")) }) {
		return p.notModelled()
	}
	first, step, last := pick(n > 1, number(o.operands[0]), 1), pick(n > 2, number(o.operands[n/2]), 1), number(o.operands[n-1])
	for i := first; step != 0 && cmp.Compare(i, last)*step <= 0; i += step {
		if ctx.Err() != nil || p.print(strconv.Itoa(i)+pick(o.has('s') && cmp.Compare(i+step, last)*step <= 0, o.value('s'), "\n")) != 0 {
			return 1
		}
	}
	return statusOf(step != 0)
}

func runXargs(ctx context.Context, p Process, o options) int {
	text, err := p.input("")
	items, size := strings.Fields(text), cmp.Or(max(number(o.value('n')), 0), math.MaxInt32)
	switch {
	case o.has('0'):
		items = without(strings.Split(text, "\x00"), "")
	case strings.ContainsAny(text, `"'\`):
		return p.notModelled()
	case o.has('I'):
		items = without(splitLines(text), "")
	}
	command, status := pick(len(o.operands) > 0, o.operands, []string{"echo"}), p.check(err)
	batches := slices.Collect(slices.Chunk(items, pick(o.has('I'), 1, size)))
	p.Stdin = strings.NewReader("")
	for _, batch := range pick(len(items) == 0 && !o.has('r') && !o.has('I'), [][]string{nil}, batches) {
		args := slices.Concat(command, batch)
		if o.has('I') {
			args = collect(command, func(word string) string { return strings.ReplaceAll(word, o.value('I'), batch[0]) })
		}
		if code := p.exec(ctx, args...); code >= statusCannotRun {
			return code
		} else if code != 0 {
			status = 123
		}
	}
	return status
}
