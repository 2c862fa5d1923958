package py

import (
	"cmp"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"shevek/core/value"
)

// composite expands the directives that stand for others, in the C locale.
func composite(verb byte) string {
	return map[byte]string{
		'c': "%a %b %e %H:%M:%S %Y", 'D': "%m/%d/%y", 'x': "%m/%d/%y", 'F': "%Y-%m-%d",
		'T': "%H:%M:%S", 'X': "%H:%M:%S", 'R': "%H:%M", 'r': "%I:%M:%S %p",
	}[verb]
}

// Strftime is Python's datetime.strftime on the GNU C library.
func Strftime(d value.Date, format string) string {
	var b strings.Builder
	for {
		before, after, found := strings.Cut(format, "%")
		b.WriteString(before)
		if !found {
			return b.String()
		}
		in := scanner{after}
		flags, width, colon := in.run("-_0^#"), in.number(), in.accept(":") != 0
		if in.accept("EO"); in.rest == "" {
			return b.String() + "%" + after
		}
		text, ok := timeDirective(d, in.rest[0], flags, width, colon)
		if format = in.rest[1:]; !ok {
			text = "%" + after[:len(after)-len(format)]
		}
		b.WriteString(text)
		CheckText(b.Len())
	}
}

func timeDirective(d value.Date, verb byte, flags string, width int, colon bool) (string, bool) {
	if n, digits, fill := timeNumber(d, verb); digits > 0 && !colon {
		switch {
		case strings.Contains(flags, "-"):
			digits, fill = 0, " "
		case strings.Contains(flags, "_"):
			fill = " "
		case strings.Contains(flags, "0"):
			fill = "0"
		}
		return Pad(strconv.Itoa(n), max(width, digits), fill, '>'), true
	}
	text, ok := timeText(d, verb, colon)
	if strings.ContainsAny(flags, "^#") {
		text = strings.ToUpper(text)
	}
	return Pad(text, width, " ", '>'), ok
}

func timeNumber(d value.Date, verb byte) (n, digits int, fill string) {
	t := d.Time
	isoYear, isoWeek := t.ISOWeek()
	weekday, clock := int(t.Weekday()), (t.Hour()+11)%12+1
	const verbs = "YGuws" + "CygmdHIMSUWV" + "ekl" + "jf"
	i := strings.IndexByte(verbs, verb)
	if i < 0 {
		return 0, 0, ""
	}
	n = [...]int{
		t.Year(), isoYear, (weekday+6)%7 + 1, weekday, int(epoch(d).Unix()),
		t.Year() / 100, t.Year() % 100, isoYear % 100, int(t.Month()), t.Day(), t.Hour(), clock, t.Minute(), t.Second(),
		(t.YearDay() + 6 - weekday) / 7, (t.YearDay() + 6 - (weekday+6)%7) / 7, isoWeek,
		t.Day(), t.Hour(), clock,
		t.YearDay(), t.Nanosecond() / 1000,
	}[i]
	digits, fill = int(("44111" + "222222222222" + "222" + "36")[i]-'0'), "0"
	if strings.IndexByte("ekl", verb) >= 0 {
		fill = " "
	}
	return n, digits, fill
}

func timeText(d value.Date, verb byte, colon bool) (string, bool) {
	switch {
	case colon && verb != 'z':
		return "", false
	case (verb == 'z' || verb == 'Z') && !d.HasZone:
		return "", true
	case colon:
		return d.Time.Format("-07:00"), true
	case verb == 'Z':
		name, offset := d.Time.Zone()
		if offset == 0 {
			return cmp.Or(name, "UTC"), true
		}
		return cmp.Or(name, d.Time.Format("UTC-07:00")), true
	case composite(verb) != "":
		return Strftime(d, composite(verb)), true
	}
	layout, ok := map[byte]string{
		'a': "Mon", 'A': "Monday", 'b': "Jan", 'h': "Jan", 'B': "January", 'p': "PM", 'P': "pm", 'z': "-0700",
		'n': "\n", 't': "\t", '%': "%",
	}[verb]
	return d.Time.Format(layout), ok
}

const monthNames = "january|february|march|april|may|june|july|august|september|october|november|december"

func timePattern(format string) string {
	const day, hour12 = `3[01]|[12]\d|0[1-9]|[1-9]| [1-9]`, `1[0-2]|0[1-9]|[1-9]`
	patterns := map[byte]string{
		'd': day, 'e': day, 'f': `\d{1,6}`, 'H': `2[0-3]|[01]\d|\d`, 'I': hour12, 'm': hour12,
		'j': `36[0-6]|3[0-5]\d|[12]\d\d|0[1-9]\d|00[1-9]|[1-9]\d|0[1-9]|[1-9]`,
		'M': `[0-5]\d|\d`, 'S': `6[01]|[0-5]\d|\d`, 'y': `\d\d`, 'Y': `\d{4}`, 'w': `[0-6]`, 'u': `[1-7]`,
		'z': `[+-]\d\d:?[0-5]\d|Z`, 'Z': "utc|gmt|" + regexp.QuoteMeta(time.Now().Format("MST")), 'p': "am|pm",
		'B': monthNames, 'b': "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec",
		'A': "monday|tuesday|wednesday|thursday|friday|saturday|sunday", 'a': "mon|tue|wed|thu|fri|sat|sun",
	}
	return regexp.MustCompile(`(?s)%.?|\s+|[^%\s]+`).ReplaceAllStringFunc(format, func(part string) string {
		switch verb := part[len(part)-1]; {
		case Strip(part) == "":
			return `\s+`
		case part[0] != '%':
			return regexp.QuoteMeta(part)
		case part == "%%":
			return "%"
		case strings.IndexByte("cxX", verb) >= 0:
			return timePattern(composite(verb))
		case patterns[verb] == "" || verb == 'e' && !strings.Contains(format, "%a %b %e %H"):
			Fail("%s is a bad or unsupported directive in format %s", Str(part[1:]), Str(format))
		}
		return "(?P<" + part[1:] + ">" + patterns[part[1]] + ")"
	})
}

// Strptime is Python's datetime.strptime.
func Strptime(text, format string) value.Date {
	pattern := Must(regexp.Compile("(?i)^" + timePattern(format)))
	match := pattern.FindStringSubmatch(text)
	if match == nil {
		Fail("time data %s does not match format %s", Str(text), Str(format))
	}
	if len(match[0]) < len(text) {
		Fail("unconverted data remains: %s", Data(text[len(match[0]):]))
	}
	found := map[string]string{}
	for i, name := range pattern.SubexpNames() {
		found[name] = strings.ToLower(strings.TrimSpace(match[i]))
	}
	return timeFromFields(found)
}

func timeFromFields(found map[string]string) value.Date {
	number := func(text string) int {
		n, _ := strconv.Atoi(text)
		return n
	}
	f := [7]int{
		number(cmp.Or(found["Y"], "1900")), number(cmp.Or(found["m"], "1")), number(cmp.Or(found["d"], found["e"], "1")),
		number(found["H"]), number(found["M"]), number(found["S"]), number(Pad(found["f"], 6, "0", '<')),
	}
	if y := found["y"]; y != "" {
		f[0] = 1969 + (number(y)+31)%100
	}
	if month := cmp.Or(found["B"], found["b"]); month != "" {
		f[1] = strings.Count(monthNames[:strings.Index(monthNames, month)], "|") + 1
	}
	if hour := found["I"]; hour != "" {
		f[3] = number(hour)%12 + 12*strings.Count(found["p"], "p")
	}
	zone, offset := time.UTC, strings.ReplaceAll(found["z"], ":", "")
	if len(offset) > 1 {
		n := number(offset)
		zone = time.FixedZone("", n/100*3600+n%100*60)
	}
	t := makeTime(f, zone)
	if day := found["j"]; day != "" {
		t = t.AddDate(0, 0, number(day)-t.YearDay())
	}
	return value.Date{Time: t, HasTime: true, HasZone: offset != ""}
}

// FormatTimestamp is Python's time.strftime of a number of seconds, or if that is nil of now.
func FormatTimestamp(format string, seconds Value, utc bool) string {
	t := time.Now()
	if seconds != nil {
		t = FromTimestamp(math.Floor(ToFloat(seconds)))
	}
	if utc {
		t = t.In(time.FixedZone("GMT", 0))
	}
	format = strings.NewReplacer("%%", "%%", "%f", "%%f", "%:", "%%:").Replace(format) // these are datetime's own
	return Strftime(value.Date{Time: t, HasTime: true, HasZone: true}, format)
}

// epoch is the moment that %s gives. The C library takes the clock to be local.
func epoch(d value.Date) time.Time {
	if d.HasZone && d.Time.Location() == time.Local {
		return d.Time
	}
	return instant(Naive(d.Time))
}
