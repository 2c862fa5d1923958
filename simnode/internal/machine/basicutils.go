package machine

import (
	"cmp"
	"context"
	"fmt"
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

func runHello(_ context.Context, p Process) int { return p.println("Hello, world!") }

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
