// Package timefmt writes and reads times by the formats of Python's strftime and strptime,
// as they are on the GNU C library in the C locale.
package timefmt

import (
	"cmp"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"shevek/core/python"
)

// composite expands the directives that stand for others, in the C locale.
func composite(verb byte) string {
	return map[byte]string{
		'c': "%a %b %e %H:%M:%S %Y", 'D': "%m/%d/%y", 'x': "%m/%d/%y", 'F': "%Y-%m-%d",
		'T': "%H:%M:%S", 'X': "%H:%M:%S", 'R': "%H:%M", 'r': "%I:%M:%S %p",
	}[verb]
}

// Strftime is Python's datetime.strftime. Unless zoned, t is only what a clock shows.
func Strftime(t time.Time, zoned bool, format string) (string, error) {
	var b strings.Builder
	for {
		before, after, found := strings.Cut(format, "%")
		b.WriteString(before)
		if !found {
			return b.String(), nil
		}
		in := python.Scanner{Rest: after}
		flags := in.Run("-_0^#")
		width, _ := strconv.Atoi(in.Run("0123456789")) // too large gives the largest
		if err := python.CheckLength(b.Len() + width); err != nil {
			return "", err
		}
		colon := in.Prefix(":")
		in.Accept("EO")
		if in.Rest == "" {
			return b.String() + "%" + after, nil
		}
		text, ok := directive(moment{t, zoned}, in.Rest[0], flags, width, colon)
		format = in.Rest[1:]
		if !ok {
			text = "%" + after[:len(after)-len(format)]
		}
		b.WriteString(text)
	}
}

type moment struct {
	time.Time
	zoned bool
}

// epoch is what %s gives. The C library takes the clock to be local.
func (d moment) epoch() int64 {
	if d.zoned && d.Location() == time.Local {
		return d.Unix()
	}
	return time.Date(d.Year(), d.Month(), d.Day(), d.Hour(), d.Minute(), d.Second(), 0, time.Local).Unix()
}

func padLeft(text string, width int, fill string) string {
	return strings.Repeat(fill, max(width-utf8.RuneCountInString(text), 0)) + text
}

func directive(d moment, verb byte, flags string, width int, colon bool) (string, bool) {
	if n, digits, fill := timeNumber(d, verb); digits > 0 && !colon {
		switch {
		case strings.Contains(flags, "-"):
			digits = 0
			fill = " "
		case strings.Contains(flags, "_"):
			fill = " "
		case strings.Contains(flags, "0"):
			fill = "0"
		}
		return padLeft(strconv.Itoa(n), max(width, digits), fill), true
	}
	text, ok := timeText(d, verb, colon)
	if strings.ContainsAny(flags, "^#") {
		text = strings.ToUpper(text)
	}
	return padLeft(text, width, " "), ok
}

func timeNumber(d moment, verb byte) (n, digits int, fill string) {
	t := d.Time
	isoYear, isoWeek := t.ISOWeek()
	weekday := int(t.Weekday())
	clock := (t.Hour()+11)%12 + 1
	const verbs = "YGuws" + "CygmdHIMSUWV" + "ekl" + "jf"
	i := strings.IndexByte(verbs, verb)
	if i < 0 {
		return 0, 0, ""
	}
	n = [...]int{
		t.Year(), isoYear, (weekday+6)%7 + 1, weekday, int(d.epoch()),
		t.Year() / 100, t.Year() % 100, isoYear % 100, int(t.Month()), t.Day(), t.Hour(), clock, t.Minute(), t.Second(),
		(t.YearDay() + 6 - weekday) / 7, (t.YearDay() + 6 - (weekday+6)%7) / 7, isoWeek,
		t.Day(), t.Hour(), clock,
		t.YearDay(), t.Nanosecond() / 1000,
	}[i]
	digits = int(("44111" + "222222222222" + "222" + "36")[i] - '0')
	fill = "0"
	if strings.IndexByte("ekl", verb) >= 0 {
		fill = " "
	}
	return n, digits, fill
}

func timeText(d moment, verb byte, colon bool) (string, bool) {
	switch {
	case colon && verb != 'z':
		return "", false
	case (verb == 'z' || verb == 'Z') && !d.zoned:
		return "", true
	case colon:
		return d.Format("-07:00"), true
	case verb == 'Z':
		name, offset := d.Zone()
		if offset == 0 {
			return cmp.Or(name, "UTC"), true
		}
		return cmp.Or(name, d.Format("UTC-07:00")), true
	case composite(verb) != "":
		text, err := Strftime(d.Time, d.zoned, composite(verb))
		return text, err == nil
	}
	layout, ok := map[byte]string{
		'a': "Mon", 'A': "Monday", 'b': "Jan", 'h': "Jan", 'B': "January", 'p': "PM", 'P': "pm", 'z': "-0700",
		'n': "\n", 't': "\t", '%': "%",
	}[verb]
	return d.Format(layout), ok
}
