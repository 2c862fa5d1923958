package filter

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"shevek/core/python"
	"shevek/core/python/configparser"
	"shevek/core/python/csv"
	"shevek/core/template/internal/py"
	"shevek/core/value"
)

// conversionFilters are those of community.general that read or write some kind of text.
func conversionFilters() map[string]function {
	filters := map[string]function{
		"from_ini": decoding(plain(fromINI)), "to_ini": plain(toINI), "from_csv": decoding(fromCSV), "random_mac": byChance(randomMAC),
		"crc32": plain(func(in Value) Value { return py.Str(fmt.Sprintf("%x", crc32.ChecksumIEEE([]byte(py.AsString(in))))) }),
		"to_time_unit": func(c Call, in Value) Value {
			unit := py.StringOr(c.Take("unit"), "ms")
			if len(c.Positional) > 0 {
				unit = py.AsString(c.Positional[0])
				c.Positional = c.Positional[1:]
			}
			return toTimeUnit(c, in, unit)
		},
	}
	for unit := range strings.FieldsSeq("milliseconds seconds minutes hours days weeks months years") {
		filters["to_"+unit] = func(c Call, in Value) Value { return toTimeUnit(c, in, unit) }
	}
	return filters
}

func fromINI(in Value) Value {
	file, bad := configparser.Dialect{Strict: true, KeepCase: true}.Parse(strings.Split(py.AsString(in), "\n"))
	if bad != nil {
		py.Fail("from_ini failed to parse given string at line %d", bad.Line)
	}
	entries := func(section *configparser.Section) Value {
		m := &value.Map{}
		for _, e := range section.Entries {
			m.Set(e.Key, py.Str(e.Value))
		}
		return m
	}
	sections := &value.Map{}
	defaults := file.Section(configparser.Default)
	for _, section := range file.Sections {
		if section != defaults {
			sections.Set(section.Name, entries(configparser.Merge(defaults, section)))
		}
	}
	if defaults != nil && len(defaults.Entries) > 0 {
		sections.Set(configparser.Default, entries(defaults))
	}
	return sections
}

func toINI(in Value) Value {
	sections := py.Entries(py.AsMap(in))
	if len(sections) == 0 {
		py.Fail("to_ini received an empty dict. An empty dict cannot be converted.")
	}
	var defaults, others strings.Builder
	for _, section := range sections {
		entries := py.Entries(py.AsMap(section.Value))
		text := &others
		if py.Text(section.Key) == configparser.Default {
			if len(entries) == 0 {
				continue
			}
			text = &defaults
		}
		fmt.Fprintf(text, "[%s]\n", py.Text(section.Key))
		for _, e := range entries {
			if value.IsNull(e.Value) {
				py.Fail("to_ini cannot write the null value of %s", e.Key)
			}
			fmt.Fprintf(text, "%s = %s\n", py.Text(e.Key), strings.ReplaceAll(py.Text(e.Value), "\n", "\n\t"))
		}
		text.WriteString("\n")
	}
	return py.Str(strings.TrimSuffix(defaults.String()+others.String(), "\n"))
}

func fromCSV(c Call, in Value) Value {
	p := py.Map(c.Bind("dialect?", "fieldnames?", "delimiter?", "skipinitialspace?", "strict?"), py.Given)
	usual, known := map[string]string{"excel": ",", "unix": ",", "excel-tab": "\t"}[py.StringOr(p[0], "excel")]
	if !known {
		py.Fail("Dialect %s is not supported. Use excel, excel-tab or unix.", p[0])
	}
	delimiter := []rune(py.StringOr(p[2], usual))
	if len(delimiter) != 1 {
		py.Fail(`"delimiter" must be a 1-character string`)
	}
	rows, wellFormed := csv.Dialect{Delimiter: delimiter[0], SkipInitialSpace: py.Flag(p[3], false)}.Rows(strings.TrimPrefix(py.AsString(in), "\ufeff"))
	if !wellFormed && py.Flag(p[4], false) {
		py.Fail("Unable to process file: a quote is not closed, or text follows it")
	}
	var names []Value
	if p[1] != nil {
		names = py.Items(p[1])
	} else if len(rows) > 0 {
		names = value.Strs(rows[0]).Items
		rows = rows[1:]
	}
	return py.List(py.Map(rows, func(row []string) Value {
		record := value.NewMap(len(names))
		for i, name := range names {
			cell := py.None()
			if i < len(row) {
				cell = py.Str(row[i])
			}
			record.Put(py.Key(name), cell)
		}
		if len(row) > len(names) {
			record.Put(py.None(), value.Strs(row[len(names):]))
		}
		return record
	}))
}

var macOctet = value.LazyRegexp(`^[0-9a-f]{2}`)

func randomMAC(c Call, in Value) Value {
	prefix := strings.ToLower(py.AsString(in))
	octets := strings.Split(prefix, ":")
	if len(octets) > 5 || slices.ContainsFunc(octets, func(octet string) bool { return octet != "" && !macOctet().MatchString(octet) }) {
		py.Fail("Invalid value (%s) for random_mac: it must be at most five pairs of hex digits, with colons", in)
	}
	seed := py.Given(c.Bind("seed?")[0])
	if seed == nil {
		c.Env.Volatile()
	}
	const lowest, count = 1<<36 + 1<<12, 1<<40 - 1<<36 - 1<<12 // ten hex digits
	digits := fmt.Sprintf("%x", lowest+py.NewRandom(seed).Below(count))
	for i := range 6 - len(octets) {
		prefix += ":" + digits[2*i:2*i+2]
	}
	return py.Str(prefix)
}

var timeSpan = value.LazyRegexp(`^(-?\d+)(\w+)`)

// toTimeUnit adds up words such as 1h 30m.
func toTimeUnit(c Call, in Value, unit string) Value {
	const day = 24 * 60 * 60 * 1000
	days := func(name string, usual int) float64 { return day * py.AsFloat(py.Or(c.Take(name), py.Int(usual))) }
	milliseconds := map[string]float64{"ms": 1, "s": 1000, "m": 60_000, "h": day / 24, "d": day, "w": 7 * day, "mo": days("month", 30), "y": days("year", 365)}
	c.Bind()
	length := func(name string) float64 {
		short := map[string]string{
			"millisecond": "ms", "msec": "ms", "msecond": "ms", "sec": "s", "second": "s", "min": "m", "minute": "m",
			"hour": "h", "day": "d", "week": "w", "month": "mo", "year": "y",
		}[strings.TrimRight(name, "s")]
		size, known := milliseconds[cmp.Or(short, name)]
		if !known {
			py.Fail("to_time_unit() can not interpret following string: %s", python.Data(name))
		}
		return size
	}
	total := 0.0
	for _, word := range py.Fields(py.AsString(in)) {
		parts := timeSpan().FindStringSubmatch(word)
		if parts == nil {
			py.Fail("to_time_unit() can not interpret following string: %s", in)
		}
		total += py.ToFloat(py.Str(parts[1])) * length(parts[2])
	}
	if len(py.Fields(py.AsString(in))) == 0 {
		return py.Int(0)
	}
	return py.Round(value.Float(total/length(unit)), 12)
}
