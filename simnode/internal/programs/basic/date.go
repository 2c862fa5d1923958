package basic

import (
	"cmp"
	"context"
	"path"
	"strconv"
	"strings"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
)

// runDate keeps UTC.
func runDate(_ context.Context, p machine.Process, o progutil.Options) int {
	now, valid := progutil.ParseDate(o.Value('d'))
	format, more := o.Verb()
	fields := map[byte]string{'s': strconv.FormatInt(now.Unix(), 10), 'N': now.Format(".000000000")[1:], '%': "%", 'n': "\n", 'w': strconv.Itoa(int(now.Weekday()))}
	for pair := range strings.FieldsSeq("z-0700 ZMST F2006-01-02 T15:04:05 R15:04 Y2006 y06 m01 d02 e_2 j002 H15 M04 S05 aMon AMonday bJan BJanuary") {
		fields[pair[0]] = now.Format(pair[1:])
	}
	format, plus := strings.CutPrefix(cmp.Or(format, "+%a %b %e %T %Z %Y"), "+")
	text, known := progutil.ExpandFormat(format, func(letter byte) (string, bool) {
		field, known := fields[letter]
		return field, known
	})
	if !valid || !plus || !known || len(more) > 0 {
		return p.NotModelled()
	}
	zone := cmp.Or(p.Getenv("TZ"), p.Real("/etc/localtime"))
	if !o.Has('u') && path.Base(zone) != "UTC" && (format != "%s" || o.Has('d')) {
		p.Doubt("date kept to UTC, whatever the time zone")
	}
	return p.Println(text)
}
