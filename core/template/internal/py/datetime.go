package py

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"strings"
	"time"

	"shevek/core/python/timefmt"
	"shevek/core/value"
)

// TimeDelta is Python's timedelta, in microseconds.
type TimeDelta int64

const (
	microsPerSecond = 1_000_000
	microsPerDay    = 24 * 60 * 60 * microsPerSecond
)

// Type implements value.Value.
func (TimeDelta) Type() string { return "timedelta" }

func (d TimeDelta) parts() (days, seconds, micros int) {
	rest := (int(d)%microsPerDay + microsPerDay) % microsPerDay
	return (int(d) - rest) / microsPerDay, rest / microsPerSecond, rest % microsPerSecond
}

func (d TimeDelta) String() string {
	days, seconds, micros := d.parts()
	var fields []string
	for i, n := range [...]int{days, seconds, micros} {
		if n != 0 {
			fields = append(fields, fmt.Sprintf("%s=%d", [...]string{"days", "seconds", "microseconds"}[i], n))
		}
	}
	if fields == nil {
		fields = []string{"0"}
	}
	return "datetime.timedelta(" + strings.Join(fields, ", ") + ")"
}

func (d TimeDelta) text() string {
	days, seconds, micros := d.parts()
	text := fmt.Sprintf("%d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
	if micros != 0 {
		text += fmt.Sprintf(".%06d", micros)
	}
	switch days {
	case 0:
		return text
	case 1, -1:
		return fmt.Sprintf("%d day, %s", days, text)
	}
	return fmt.Sprintf("%d days, %s", days, text)
}

// Attr implements Object.
func (d TimeDelta) Attr(name string) (Value, bool) {
	if name == "total_seconds" {
		return bound(name, constant(func() Value { return value.Float(float64(d) / microsPerSecond) }))
	}
	days, seconds, micros := d.parts()
	n, ok := map[string]int{"days": days, "seconds": seconds, "microseconds": micros}[name]
	return Int(n), ok
}

func timeOp(op string, a, b Value) Value {
	x, aIsDelta := a.(TimeDelta)
	y, bIsDelta := b.(TimeDelta)
	date, aIsDate := a.(value.Date)
	switch other, bIsDate := b.(value.Date); {
	case aIsDate && bIsDate && op == "-" && date.HasTime == other.HasTime:
		if date.HasZone != other.HasZone {
			Fail("can't subtract offset-naive and offset-aware datetimes")
		}
		return TimeDelta(date.Time.UnixMicro() - other.Time.UnixMicro())
	case aIsDate && bIsDelta && (op == "+" || op == "-"):
		return shift(date, y, op == "-")
	case bIsDate && aIsDelta && op == "+", bIsDelta && IsNumber(a) && op == "*":
		return timeOp(op, b, a)
	case aIsDelta && bIsDelta && op != "*" && op != "**":
		result := Binary(op, Int(int(x)), Int(int(y)))
		if op[0] == '/' {
			return result
		}
		return TimeDelta(AsInt(result))
	case aIsDelta && IsNumber(b) && (op == "*" || op[0] == '/'):
		exact := new(big.Rat).SetFloat64(AsFloat(Binary(op, Int(int(x)), b)))
		if exact != nil {
			return TimeDelta(AsInt(value.NewBigInt(roundHalfEven(exact))))
		}
	}
	return nil
}

func shift(d value.Date, by TimeDelta, back bool) Value {
	days, _, _ := by.parts()
	if !d.HasTime {
		by = TimeDelta(days * microsPerDay)
	}
	if back {
		by = -by
	}
	d.Time = time.UnixMicro(d.Time.UnixMicro() + int64(by)).In(d.Time.Location())
	if d.Time.Year() < 1 || d.Time.Year() > 9999 {
		Fail("date value out of range")
	}
	return d
}

// Naive returns the wall clock of t as a datetime without a zone.
func Naive(t time.Time) value.Date {
	_, offset := t.Zone()
	return value.Date{Time: t.UTC().Add(time.Duration(offset) * time.Second).Truncate(time.Microsecond), HasTime: true}
}

// instant is the moment that d stands for; a naive datetime is in local time.
func instant(d value.Date) time.Time {
	if d.HasZone {
		return d.Time
	}
	f := dateFields(d.Time)
	return time.Date(f[0], time.Month(f[1]), f[2], f[3], f[4], f[5], f[6]*1000, time.Local)
}

func dateFields(t time.Time) [7]int {
	return [...]int{t.Year(), int(t.Month()), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond() / 1000}
}

func dateFieldNames(d value.Date) []string {
	names := []string{"year?", "month?", "day?", "hour?", "minute?", "second?", "microsecond?"}
	if !d.HasTime {
		return names[:3]
	}
	return names
}

func makeTime(f [7]int, zone *time.Location) time.Time {
	t := time.Date(f[0], time.Month(f[1]), f[2], f[3], f[4], f[5], f[6]*1000, zone)
	if dateFields(t) != f || f[0] < 1 || f[0] > 9999 {
		Fail("a field of the date is out of range")
	}
	return t
}

func dateAttribute(d value.Date, name string) (Value, bool) {
	for i, field := range dateFieldNames(d) {
		if field == name+"?" {
			return Int(dateFields(d.Time)[i]), true
		}
	}
	if name == "tzinfo" && d.HasTime && !d.HasZone {
		return None(), true
	}
	if method := dateMethod(d, name); method != nil || !d.HasTime {
		return bound(name, method)
	}
	return bound(name, dateTimeMethod(d, name))
}

func dateMethod(d value.Date, name string) func(Args) Value {
	t := d.Time
	weekday := (int(t.Weekday()) + 6) % 7
	switch name {
	case "strftime":
		return func(a Args) Value { return Str(Strftime(d, AsString(a.Bind("format")[0]))) }
	case "isoformat":
		return func(a Args) Value {
			p := a.Bind("sep?", "timespec?")
			return Str(isoFormat(d, StringOr(p[0], "T"), StringOr(p[1], "auto")))
		}
	case "ctime":
		return constant(func() Value { return Str(Strftime(d, "%c")) })
	case "weekday":
		return constant(func() Value { return Int(weekday) })
	case "isoweekday":
		return constant(func() Value { return Int(weekday + 1) })
	case "isocalendar":
		year, week := t.ISOWeek()
		return constant(func() Value { return Tuple(Int(year), Int(week), Int(weekday+1)) })
	case "toordinal":
		return constant(func() Value { return Int(int((Naive(t).Time.Unix()-time.Time{}.Unix())/86400) + 1) })
	case "replace":
		return func(a Args) Value {
			if zone := a.Take("tzinfo"); zone != nil && value.IsNull(zone) {
				d = Naive(t)
			}
			fields := dateFields(t)
			for i, v := range a.Bind(dateFieldNames(d)...) {
				fields[i] = IntOr(v, fields[i])
			}
			d.Time = makeTime(fields, d.Time.Location())
			return d
		}
	}
	return nil
}

func dateTimeMethod(d value.Date, name string) func(Args) Value {
	switch name {
	case "timestamp":
		return constant(func() Value { return value.Float(float64(instant(d).UnixMicro()) / microsPerSecond) })
	case "date":
		return constant(func() Value { return value.Date{Time: Naive(d.Time).Time.Truncate(24 * time.Hour)} })
	case "astimezone":
		return constant(func() Value { return value.Date{Time: instant(d).Local(), HasTime: true, HasZone: true} })
	case "now":
		return constant(func() Value { return Naive(time.Now()) })
	case "utcnow":
		return constant(func() Value { return Naive(time.Now().UTC()) })
	case "fromtimestamp":
		return func(a Args) Value { return Naive(FromTimestamp(AsFloat(a.Bind("timestamp")[0]))) }
	case "utcfromtimestamp":
		return func(a Args) Value { return Naive(FromTimestamp(AsFloat(a.Bind("timestamp")[0])).UTC()) }
	case "strptime":
		return func(a Args) Value {
			p := a.Unnamed("string", "format")
			return Strptime(&timefmt.Formats{}, AsString(p[0]), AsString(p[1]))
		}
	}
	return nil
}

// FromTimestamp returns the local time of a number of seconds since 1970.
func FromTimestamp(seconds float64) time.Time {
	const first, last = -62135596800, 253402300799
	if !(seconds >= first && seconds <= last) {
		Fail("timestamp out of range")
	}
	whole, fraction := math.Modf(seconds)
	return time.Unix(int64(whole), int64(math.RoundToEven(fraction*microsPerSecond))*1000)
}

func isoFormat(d value.Date, sep, timespec string) string {
	if timespec == "auto" || !d.HasTime {
		return d.Format(sep)
	}
	layout, ok := map[string]string{
		"hours": "15", "minutes": "15:04", "seconds": "15:04:05", "milliseconds": "15:04:05.000", "microseconds": "15:04:05.000000",
	}[timespec]
	if !ok {
		Fail("Unknown timespec value")
	}
	if d.HasZone {
		layout += "-07:00"
	}
	return d.Time.Format(time.DateOnly) + sep + d.Time.Format(layout)
}

// FormatTimestamp is Python's datetime.strftime of a number of seconds, or if that is nil of now.
func FormatTimestamp(format string, seconds Value, utc bool) string {
	t := time.Now()
	if seconds != nil {
		t = FromTimestamp(ToFloat(seconds))
	}
	if utc {
		t = t.UTC()
	}
	format = strings.NewReplacer("%%", "%%", "%:", "%%:").Replace(format) // %:z is text to ansible-core 2.19
	return Strftime(value.Date{Time: t, HasTime: true, HasZone: true}, format)
}

// Strftime is Python's datetime.strftime.
func Strftime(d value.Date, format string) string {
	return Must(timefmt.Strftime(d.Time, d.HasZone, format))
}

// Strptime is Python's datetime.strptime.
func Strptime(formats *timefmt.Formats, text, format string) value.Date {
	f := Must(formats.Strptime(text, format, time.Local))
	t := makeTime([7]int{f.Year, int(f.Month), f.Day, f.Hour, f.Minute, f.Second, f.Microsecond}, cmp.Or(f.Zone, time.UTC))
	return value.Date{Time: t, HasTime: true, HasZone: f.Zone != nil}
}
