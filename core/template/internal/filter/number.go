package filter

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"

	"shevek/core/python/re"
	"shevek/core/template/internal/py"
	"shevek/core/value"
)

func numberFilters() map[string]function {
	return map[string]function{
		"abs":            plain(abs),
		"int":            toInt,
		"float":          toFloat,
		"round":          round,
		"log":            logarithm,
		"pow":            func(c Call, in Value) Value { return value.Float(py.Pow(py.AsFloat(in), py.AsFloat(c.Bind("y")[0]))) },
		"root":           root,
		"filesizeformat": fileSize,
		"human_readable": humanReadable,
		"human_to_bytes": humanToBytes,
		"random":         byChance(random),
		"shuffle":        byChance(shuffle),
	}
}

func abs(in Value) Value {
	switch v := in.(type) {
	case value.Float:
		return value.Float(math.Abs(float64(v)))
	case py.TimeDelta:
		return max(v, -v)
	}
	n, ok := py.Integer(in)
	if !ok {
		py.Fail("bad operand type for abs(): '%s'", in.Type())
	}
	return value.NewBigInt(new(big.Int).Abs(n.Big()))
}

// asNumber is float(v), with false where Python refuses the type or the text.
func asNumber(v Value) (float64, bool) {
	switch v.(type) {
	case value.String, value.Bytes:
		return py.ParseFloat(py.Decoded(v))
	case value.Int, value.Bool, value.Float, py.Blank:
		return py.ToFloat(v), true
	}
	return 0, false
}

func toInt(c Call, in Value) Value {
	p := c.Bind("default?", "base?")
	if n, ok := py.Integer(in); ok {
		return n
	}
	if base, ok := py.Integer(py.Or(p[1], py.Int(10))); ok && py.IsString(in) {
		if n, ok := py.ParseInt(py.Text(in), py.AsInt(base)); ok {
			return n
		}
	}
	if f, ok := asNumber(in); ok && !math.IsNaN(f) && (!math.IsInf(f, 0) || !py.IsString(in)) {
		return py.FloatToInt(f)
	}
	return py.Or(p[0], py.Int(0))
}

func toFloat(c Call, in Value) Value {
	fallback := py.Or(c.Bind("default?")[0], value.Float(0))
	if f, ok := asNumber(in); ok {
		return value.Float(f)
	}
	return fallback
}

func round(c Call, in Value) Value {
	p := c.Bind("precision?", "method?")
	precision := py.Or(p[0], py.Int(0))
	method := py.StringOr(p[1], "common")
	switch {
	case method == "common" && value.IsNull(precision):
		return py.ToInt(py.Round(in, 0))
	case method == "common":
		return py.Round(in, py.AsInt(precision))
	case method != "ceil" && method != "floor":
		py.Fail("method must be common, ceil or floor")
	}
	scale := py.Binary("**", py.Int(10), precision)
	scaled := py.Binary("*", in, scale)
	if _, whole := scaled.(value.Int); !whole {
		scaled = py.FloatToInt(map[string]func(float64) float64{"ceil": math.Ceil, "floor": math.Floor}[method](py.AsFloat(scaled)))
	}
	return py.Binary("/", scaled, scale)
}

func logarithm(c Call, in Value) Value {
	base := py.Or(c.Bind("base?")[0], value.Float(math.E))
	if py.Equal(base, py.Int(10)) {
		return value.Float(py.Log10(py.AsFloat(in)))
	}
	return py.Binary("/", value.Float(py.Log(py.AsFloat(in))), value.Float(py.Log(py.AsFloat(base))))
}

func root(c Call, in Value) Value {
	base := py.Or(c.Bind("base?")[0], py.Int(2))
	x := py.AsFloat(in)
	if !py.Equal(base, py.Int(2)) {
		return value.Float(py.Pow(x, py.AsFloat(py.Binary("/", py.Int(1), value.Float(py.ToFloat(base))))))
	}
	if x < 0 {
		py.Fail("math domain error")
	}
	return value.Float(math.Sqrt(x))
}

func fileSize(c Call, in Value) Value {
	size := py.ToFloat(in)
	base := 1000
	prefixes := "kMGTPEZY"
	suffix := "B"
	if py.Flag(c.Bind("binary?")[0], false) {
		base = 1024
		prefixes = "KMGTPEZY"
		suffix = "iB"
	}
	if size == 1 {
		return py.Str("1 Byte")
	}
	if size < float64(base) {
		return py.Str(py.FloatToInt(size).String() + " Bytes")
	}
	for i := 0; ; i++ {
		if unit := py.Binary("**", py.Int(base), py.Int(i+2)); py.Compare("<", value.Float(size), unit) || i == len(prefixes)-1 {
			return py.Str(py.FormatValue(value.Float(float64(base)*size/py.AsFloat(unit)), ".1f") + " " + prefixes[i:i+1] + suffix)
		}
	}
}

// sizePrefixes are in order of size, each 1024 times the last.
const sizePrefixes = "BKMGTPEZY"

func humanReadable(c Call, in Value) Value {
	p := c.Bind("isbits?", "unit?")
	i := len(sizePrefixes) - 1
	for ; i > 0; i-- {
		unit := py.Given(p[1])
		if unit == nil && py.AsFloat(in) >= math.Ldexp(1, 10*i) || unit != nil && strings.ToUpper(py.AsString(unit)) == sizePrefixes[i:i+1] {
			break
		}
	}
	name := "Bytes"
	if py.Flag(p[0], false) {
		name = "bits"
	}
	if i > 0 {
		name = sizePrefixes[i:i+1] + name[:1]
	}
	return py.Str(fmt.Sprintf("%s %s", py.FormatValue(value.Float(math.Ldexp(py.AsFloat(in), -10*i)), ".2f"), name))
}

func humanToBytes(c Call, in Value) Value {
	p := c.Bind("default_unit?", "isbits?")
	size := py.Must(c.Env.Regexes().Compile(`([0-9]*\.?[0-9]+)(?:\s*([A-Za-z]+))?\s*`, re.Whole))
	found := py.Must(size.Find(py.Text(in)))
	if found == nil {
		py.Fail("human_to_bytes() can't interpret the following string: %s", in)
	}
	digits, _ := found.Group(1)
	unit, written := found.Group(2)
	if !written {
		unit = py.StringOr(py.Given(p[0]), "B")
	}
	i := strings.Index(sizePrefixes, strings.ToUpper(unit[:min(1, len(unit))]))
	if i < 0 || unit == "" {
		py.Fail("human_to_bytes() failed to convert %s: the suffix must be one of Y, Z, E, P, T, G, M, K, B", in)
	}
	short := "B"
	long := "byte"
	if py.Flag(p[1], false) {
		short = "b"
		long = "bit"
	}
	long = [...]string{"", "kilo", "mega", "giga", "tera", "peta", "exa", "zetta", "yotta"}[i] + long
	short = sizePrefixes[i:i+1] + short
	if len(unit) > 1 && (unit != short || i == 0) && strings.ToLower(unit) != long {
		py.Fail("human_to_bytes() failed to convert %s: expected %s or %s", in, short, long)
	}
	return py.FloatToInt(math.RoundToEven(math.Ldexp(py.ToFloat(py.Str(digits)), 10*i)))
}

func generator(c Call, seed Value) *py.Random {
	if value.IsNull(seed) {
		c.Env.Volatile()
	}
	return py.NewRandom(seed)
}

func random(c Call, in Value) Value {
	p := c.Bind("start?", "step?", "seed?")
	r := generator(c, p[2])
	start := py.Int(0)
	step := py.Int(1)
	if _, isInteger := py.Integer(in); isInteger {
		if py.Flag(p[0], false) {
			start = py.Int(py.AsInt(p[0]))
		}
		if py.Flag(p[1], false) {
			step = py.Int(py.AsInt(p[1]))
		}
		count := py.ToInt(py.Unary("-", py.Binary("//", py.Binary("-", start, in), step))).Big()
		if count.Sign() <= 0 {
			py.Fail("empty range for randrange()")
		}
		return py.Binary("+", start, py.Binary("*", step, value.NewBigInt(r.BelowBig(count))))
	}
	switch {
	case !py.IsIterable(in):
		py.Fail("random can only be used on sequences and integers")
	case py.Flag(p[0], false) || py.Flag(p[1], false):
		py.Fail("start and step can only be used with integer values")
	case py.Len(in) == 0:
		py.Fail("Cannot choose from an empty sequence")
	}
	return py.Index(in, py.Int(r.Below(py.Len(in))))
}

func shuffle(c Call, in Value) Value {
	seed := c.Bind("seed?")[0]
	if !py.IsIterable(in) || slices.ContainsFunc(py.Elements(in), is[*py.Marker]) {
		return in
	}
	if !py.Flag(seed, false) {
		seed = nil
	}
	items := slices.Clone(py.Items(in))
	_ = py.Try(func() { generator(c, seed).Shuffle(items) }) // Ansible leaves the order alone if the seed is unusable
	return py.List(items)
}
