package timefmt

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"shevek/core/python"
)

// Fields is a time that was read. Its day exists, but its second may be 60 or 61.
type Fields struct {
	Year                                   int
	Month                                  time.Month
	Day, Hour, Minute, Second, Microsecond int
	Zone                                   *time.Location // nil unless the text has an offset
}

// Formats compiles each format once. The zero value is ready, and safe for concurrent use.
type Formats struct{ patterns sync.Map }

type formatKey struct {
	format string
	local  *time.Location
}

func (f *Formats) pattern(format string, local *time.Location) (*regexp.Regexp, error) {
	if known, ok := f.patterns.Load(formatKey{format, local}); ok {
		return known.(*regexp.Regexp), nil
	}
	source, err := timePattern(format, directivePatterns(local))
	if err != nil {
		return nil, err
	}
	pattern, err := regexp.Compile("(?i)^" + source)
	if err == nil {
		f.patterns.Store(formatKey{format, local}, pattern)
	}
	return pattern, err
}

// Strptime is Python's strptime. %Z takes UTC, GMT and the names of the zone local.
func Strptime(text, format string, local *time.Location) (Fields, error) {
	return new(Formats).Strptime(text, format, local)
}

// Strptime is the package's Strptime.
func (f *Formats) Strptime(text, format string, local *time.Location) (Fields, error) {
	pattern, err := f.pattern(format, local)
	if err != nil {
		return Fields{}, err
	}
	match := pattern.FindStringSubmatch(text)
	if match == nil {
		return Fields{}, python.Errorf("time data %s does not match format %s", python.Quoted(text), python.Quoted(format))
	}
	if len(match[0]) < len(text) {
		return Fields{}, python.Errorf("unconverted data remains: %s", python.Data(text[len(match[0]):]))
	}
	found := map[string]string{}
	for i, name := range pattern.SubexpNames() {
		found[name] = strings.ToLower(strings.TrimSpace(match[i]))
	}
	return fieldsOf(found)
}

const monthNames = "january|february|march|april|may|june|july|august|september|october|november|december"

func directivePatterns(local *time.Location) map[byte]string {
	const day, hour12 = `3[01]|[12]\d|0[1-9]|[1-9]| [1-9]`, `1[0-2]|0[1-9]|[1-9]`
	zones := "utc|gmt"
	for _, month := range []time.Month{time.January, time.July} {
		name, _ := time.Date(time.Now().Year(), month, 1, 0, 0, 0, 0, local).Zone()
		zones += "|" + regexp.QuoteMeta(name)
	}
	return map[byte]string{
		'd': day, 'e': day, 'f': `\d{1,6}`, 'H': `2[0-3]|[01]\d|\d`, 'I': hour12, 'm': hour12,
		'j': `36[0-6]|3[0-5]\d|[12]\d\d|0[1-9]\d|00[1-9]|[1-9]\d|0[1-9]|[1-9]`,
		'M': `[0-5]\d|\d`, 'S': `6[01]|[0-5]\d|\d`, 'y': `\d\d`, 'Y': `\d{4}`, 'w': `[0-6]`, 'u': `[1-7]`,
		'z': `[+-]\d\d:?[0-5]\d|Z`, 'Z': zones, 'p': "am|pm",
		'B': monthNames, 'b': "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec",
		'A': "monday|tuesday|wednesday|thursday|friday|saturday|sunday", 'a': "mon|tue|wed|thu|fri|sat|sun",
	}
}

// timePattern returns a regular expression that has a named group for each directive.
func timePattern(format string, patterns map[byte]string) (string, error) {
	var b strings.Builder
	for _, part := range regexp.MustCompile(`(?s)%.?|\s+|[^%\s]+`).FindAllString(format, -1) {
		switch verb := part[len(part)-1]; {
		case strings.TrimSpace(part) == "":
			b.WriteString(`\s+`)
		case part[0] != '%':
			b.WriteString(regexp.QuoteMeta(part))
		case part == "%%":
			b.WriteByte('%')
		case strings.IndexByte("cxX", verb) >= 0:
			inner, err := timePattern(composite(verb), patterns)
			if err != nil {
				return "", err
			}
			b.WriteString(inner)
		case patterns[verb] == "" || verb == 'e' && !strings.Contains(format, "%a %b %e %H"):
			return "", python.Errorf("%s is a bad or unsupported directive in format %s", python.Quoted(part[1:]), python.Quoted(format))
		default:
			b.WriteString("(?P<" + part[1:] + ">" + patterns[verb] + ")")
		}
	}
	return b.String(), nil
}

func fieldsOf(found map[string]string) (Fields, error) {
	number := func(text string) int {
		n, _ := strconv.Atoi(text)
		return n
	}
	f := Fields{
		Year:        number(cmp.Or(found["Y"], "1900")),
		Month:       time.Month(number(cmp.Or(found["m"], "1"))),
		Day:         number(cmp.Or(found["d"], found["e"], "1")),
		Hour:        number(found["H"]),
		Minute:      number(found["M"]),
		Second:      number(found["S"]),
		Microsecond: number((found["f"] + "000000")[:6]),
	}
	if y := found["y"]; y != "" {
		f.Year = 1969 + (number(y)+31)%100
	}
	if month := cmp.Or(found["B"], found["b"]); month != "" {
		f.Month = time.Month(strings.Count(monthNames[:strings.Index(monthNames, month)], "|") + 1)
	}
	if hour := found["I"]; hour != "" {
		f.Hour = number(hour)%12 + 12*strings.Count(found["p"], "p")
	}
	if offset := strings.ReplaceAll(found["z"], ":", ""); offset == "z" {
		f.Zone = time.UTC
	} else if offset != "" {
		n := number(offset)
		f.Zone = time.FixedZone("", n/100*3600+n%100*60)
	}
	if time.Date(f.Year, f.Month, f.Day, 0, 0, 0, 0, time.UTC).Month() != f.Month {
		return Fields{}, python.Errorf("day is out of range for month")
	}
	if day := found["j"]; day != "" {
		f.Year, f.Month, f.Day = time.Date(f.Year, time.January, number(day), 0, 0, 0, 0, time.UTC).Date()
	}
	return f, nil
}
