package machine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"shevek/core/system"
)

func basicPrograms() toolbox {
	tools := toolbox{
		"env": {run: withoutSignals(withOptions("0i", runEnv))}, "id": {run: gnu("ugnG", runID)}, "uname": {run: gnu("snrvma", runUname)},
		"date": {run: gnu("ud: utc=u date=d", runDate)}, "sleep": {run: runSleep}, "whoami": {run: runWhoami},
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
	if o.has('i') {
		p.env = nil
	}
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

func runWhoami(ctx context.Context, p Process) int { return p.exec(ctx, "/usr/bin/id", "-un") }

func runUname(_ context.Context, p Process, o options) int {
	host := p.machine.uname()
	var words []string
	for i, word := range []string{host.Sysname, host.Nodename, host.Release, host.Version, host.Machine} {
		if o.has(rune("snrvm"[i])) || o.has('a') || i == 0 && len(o.set) == 0 {
			words = append(words, word)
		}
	}
	p.printf("%s\n", strings.Join(words, " "))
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

func runSleep(ctx context.Context, p Process) int {
	seconds, err := strconv.ParseFloat(strings.TrimSuffix(strings.Join(p.args[1:], " "), "s"), 64)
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

func runID(_ context.Context, p Process, o options) int {
	name, _ := o.verb()
	user := p.machine.user(cmp.Or(name, strconv.Itoa(p.fs.UID)))
	if user == nil && name != "" {
		return p.failf(1, "‘%s’: no such user", name)
	} else if user == nil {
		user = &system.User{UID: p.fs.UID, GID: p.fs.GID}
	}
	show := func(g system.Group) string {
		return pick(len(o.set) == 0, fmt.Sprintf("%d(%s)", g.GID, g.Name), pick(o.has('n'), g.Name, strconv.Itoa(g.GID)))
	}
	self, groups := show(system.Group{Name: user.Name, GID: user.UID}), collect(p.machine.groupsOf(user), show)
	if len(o.set) == 0 {
		return p.println("uid=" + self + " gid=" + groups[0] + " groups=" + strings.Join(groups, ","))
	}
	return p.println(pick(o.has('u'), self, pick(o.has('g'), groups[0], strings.Join(groups, " "))))
}

// parseDate reads the dates that date -d and touch -d are mostly given.
func parseDate(text string) (time.Time, bool) {
	if seconds, err := strconv.ParseInt(strings.TrimPrefix(text, "@"), 10, 64); err == nil && text[0] == '@' {
		return time.Unix(seconds, 0).UTC(), true
	}
	for _, layout := range []string{time.DateOnly, time.DateTime, time.RFC3339, "2006-01-02 15:04", "200601021504.05", "200601021504"} {
		if at, err := time.Parse(layout, text); err == nil {
			return at.UTC(), true
		}
	}
	return time.Now().UTC(), text == "" || text == "now"
}

// runDate keeps UTC.
func runDate(_ context.Context, p Process, o options) int {
	now, valid := parseDate(o.value('d'))
	format, more := o.verb()
	fields := map[byte]string{'s': strconv.FormatInt(now.Unix(), 10), 'N': now.Format(".000000000")[1:], '%': "%", 'n': "\n", 'w': strconv.Itoa(int(now.Weekday()))}
	for pair := range strings.FieldsSeq("z-0700 ZMST F2006-01-02 T15:04:05 R15:04 Y2006 y06 m01 d02 e_2 j002 H15 M04 S05 aMon AMonday bJan BJanuary") {
		fields[pair[0]] = now.Format(pair[1:])
	}
	format, plus := strings.CutPrefix(cmp.Or(format, "+%a %b %e %T %Z %Y"), "+")
	text, known := expandFormat(format, fields)
	if !valid || !plus || !known || len(more) > 0 {
		return p.notModelled()
	}
	return p.println(text)
}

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
			text, set := system.LookupEnv(p.env, name)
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
