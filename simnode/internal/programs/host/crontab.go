package host

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
)

// runCrontab keeps and checks the tables. No job ever runs.
func runCrontab(_ context.Context, p machine.Process, o progutil.Options) int {
	m := p.Machine
	user := m.User(cmp.Or(o.Value('u'), strconv.Itoa(p.FS.UID)))
	if user == nil {
		return p.Failf(1, " user `%s' unknown", o.Value('u'))
	} else if user.UID != p.FS.UID && p.FS.UID != 0 {
		return p.Complain(1, "must be privileged to use -u")
	}
	file := "/var/spool/cron/" + simutil.Pick(m.Spec.Distribution.Family == machine.RedHat, "", "crontabs/") + user.Name
	switch {
	case (o.Has('l') || o.Has('r')) && !m.Exists(file):
		return p.Complain(1, "no crontab for %s", user.Name)
	case o.Has('l'):
		return p.Print(m.FileText(file))
	case o.Has('r'):
		return p.Check(m.Root.Remove(file))
	}
	source, _ := o.Verb()
	text, err := p.Input(source)
	if m.Spec.Distribution.Family == machine.Debian && text != "" && !strings.HasSuffix(text, "\n") {
		return p.Complain(1, "new crontab file is missing newline before EOF, can't install.")
	}
	for n, line := range simutil.SplitLines(text) {
		if fault := cronFault(strings.Fields(line)); fault != "" {
			if m.Spec.Distribution.Family != machine.Debian {
				p.Doubt("crontab refused a line by the rules of Debian's cron")
			}
			return p.Complain(1, "\"%s\":%d: bad %s\nerrors in crontab file, can't install.", source, n, fault)
		}
	}
	if err != nil {
		return p.Check(err)
	}
	return p.Check(cmp.Or(m.WriteFile(file, text, 0o600), m.Root.Chown(file, user.UID, -1)))
}

// cronFault returns the part of a line that cron would refuse, or "".
func cronFault(words []string) string {
	if len(words) > 0 && words[0][0] == '@' {
		return simutil.Pick(simutil.OneOf(words[0][1:], "reboot yearly annually monthly weekly daily midnight hourly"), "", "time specifier")
	} else if len(words) == 0 || words[0][0] == '#' || strings.Contains(words[0], "=") || len(words) > 1 && words[1][0] == '=' {
		return ""
	}
	for i, field := range []struct {
		name      string
		low, high int
		words     string
	}{
		{"minute", 0, 59, ""}, {"hour", 0, 23, ""}, {"day-of-month", 1, 31, ""},
		{"month", 1, 12, "jan feb mar apr may jun jul aug sep oct nov dec"}, {"day-of-week", 0, 7, "sun mon tue wed thu fri sat"},
	} {
		if i >= len(words) {
			return field.name
		}
		fits := func(item string) bool {
			return simutil.OneOf(item, field.words) || simutil.IsID(item) && simutil.Number(item) >= field.low && simutil.Number(item) <= field.high
		}
		for item := range strings.SplitSeq(strings.ToLower(words[i]), ",") {
			span, step, stepped := strings.Cut(item, "/")
			first, last, isRange := strings.Cut(span, "-")
			validSpan := span == "*" || isRange && fits(first) && fits(last) || !stepped && fits(span)
			if !validSpan || stepped && simutil.Number(step) < 1 {
				return field.name
			}
		}
	}
	return simutil.Pick(len(words) < 6, "command", "")
}
