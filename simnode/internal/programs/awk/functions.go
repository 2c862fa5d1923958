package awk

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	shared "shevek/core/value"
	"shevek/simnode/internal/simutil"
)

// function is a built-in one, with the least and the most arguments that it takes.
type function struct {
	least, most int
	run         func(args []expression) value
}

func (p *parser) call(name string, args []expression) expression {
	ofText := func(change func(string) string) function {
		return function{1, 1, func(args []expression) value { return text(change(args[0].eval().String())) }}
	}
	f, known := map[string]function{
		"gsub":    {2, 3, func(args []expression) value { return p.substitute(args, -1) }},
		"index":   {2, 2, index},
		"int":     {1, 1, func(args []expression) value { return number(math.Trunc(args[0].eval().number())) }},
		"length":  {0, 1, p.length},
		"match":   {2, 2, p.match},
		"split":   {2, 3, p.splitInto},
		"sprintf": {1, math.MaxInt, func(args []expression) value { return text(format(evalAll(args))) }},
		"sub":     {2, 3, func(args []expression) value { return p.substitute(args, 1) }},
		"substr":  {2, 3, substring},
		"tolower": ofText(strings.ToLower),
		"toupper": ofText(strings.ToUpper),
	}[name]
	if !known || len(args) < f.least || len(args) > f.most {
		refuse()
	}
	return expression{eval: func() value { return f.run(args) }}
}

func index(args []expression) value {
	return number(strings.Index(args[0].eval().String(), args[1].eval().String()) + 1)
}

func (p *parser) length(args []expression) value {
	if len(args) == 0 {
		return number(len(p.fields[0]))
	} else if array := p.arrays[args[0].name]; array != nil {
		return number(len(array))
	}
	return number(len(args[0].eval().String()))
}

func (p *parser) match(args []expression) value {
	span := p.pattern(args[1].asPattern().String()).FindStringIndex(args[0].eval().String())
	if span == nil {
		span = []int{-1, -2}
	}
	p.variables["RSTART"] = number(span[0] + 1)
	p.variables["RLENGTH"] = number(span[1] - span[0])
	return number(span[0] + 1)
}

func (p *parser) splitInto(args []expression) value {
	separator := p.variables["FS"]
	if len(args) == 3 {
		separator = args[2].asPattern()
	}
	if args[1].name == "" {
		refuse()
	}
	parts := p.split(args[0].eval().String(), separator)
	array := p.array(args[1].name)
	clear(array)
	for i, part := range parts {
		array[strconv.Itoa(i+1)] = input(part)
	}
	return number(len(parts))
}

func substring(args []expression) value {
	whole := args[0].eval().String()
	start := math.Trunc(args[1].eval().number()) - 1
	end := math.Inf(1)
	if len(args) == 3 {
		end = max(start, 0) + math.Trunc(args[2].eval().number())
	}
	within := func(at float64) int { return int(min(max(at, 0), float64(len(whole)))) }
	return text(whole[within(start):max(within(start), within(end))])
}

// substitute replaces so many matches, or all for -1.
func (p *parser) substitute(args []expression, count int) value {
	target := p.record()
	if len(args) == 3 {
		target = args[2]
	}
	if target.locate == nil {
		refuse()
	}
	at := target.locate()
	old := at.get().String()
	replacement := args[1].eval().String()
	spans := p.pattern(args[0].asPattern().String()).FindAllStringIndex(old, count)
	checkLength(len(spans)*len(replacement) + len(old)*strings.Count(replacement, "&"))
	var out strings.Builder
	done := 0
	for _, span := range spans {
		out.WriteString(old[done:span[0]])
		out.WriteString(strings.NewReplacer(`\\`, `\`, `\&`, "&", "&", old[span[0]:span[1]]).Replace(replacement))
		done = span[1]
	}
	if spans != nil {
		at.set(text(out.String() + old[done:]))
	}
	return number(len(spans))
}

var conversion = shared.LazyRegexp(`%[-+ 0#]*\d{0,4}(?:\.\d{0,3})?.?`)

// format is printf: the first value is the format of the others.
func format(values []value) string {
	if len(values) == 0 {
		refuse()
	}
	rest := values[1:]
	length := 0
	return conversion().ReplaceAllStringFunc(values[0].String(), func(spec string) string {
		if spec == "%%" {
			return "%"
		} else if len(rest) == 0 {
			refuse()
		}
		converted := convert(spec[:len(spec)-1], spec[len(spec)-1:], rest[0])
		rest = rest[1:]
		length += len(converted)
		checkLength(length)
		return converted
	})
}

func convert(flags, letter string, v value) string {
	switch letter {
	case "s":
		return fmt.Sprintf(flags+"s", v.String())
	case "d", "i", "o", "x", "X":
		return fmt.Sprintf(flags+strings.Replace(letter, "i", "d", 1), int64(v.number()))
	case "e", "f", "g":
		return fmt.Sprintf(flags+simutil.Pick(strings.Contains(flags, "."), "", ".6")+letter, v.number())
	}
	refuse()
	return ""
}
