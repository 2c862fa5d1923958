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
	for n, line := range simutil.SplitLines(text) {
		if fault := cronFault(strings.Fields(line)); fault != "" {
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
	if len(words) == 0 || strings.ContainsAny(words[0][:1], "#@") || strings.Contains(words[0], "=") || len(words) > 1 && words[1][0] == '=' {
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
		for item := range strings.SplitSeq(strings.ReplaceAll(words[i], "-", ","), ",") {
			item, _, _ = strings.Cut(item, "/")
			if !simutil.OneOf(strings.ToLower(item), "* "+field.words) && (!simutil.IsID(item) || simutil.Number(item) < field.low || simutil.Number(item) > field.high) {
				return field.name
			}
		}
	}
	return simutil.Pick(len(words) < 6, "command", "")
}
