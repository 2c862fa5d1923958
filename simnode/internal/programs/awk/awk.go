// Package awk is the simulated awk. It has patterns, variables, arrays, loops, printf and the
// string functions. It reads only its inputs, and writes only to the standard streams.
package awk

import (
	"context"
	"errors"
	"io"
	"regexp"
	"strings"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
)

// Programs returns the family by name.
func Programs() machine.Toolbox {
	return machine.Toolbox{"awk": {Run: progutil.WithOptions("F:v:f:", runAwk)}}
}

// halt is what the parser and the interpreter panic with, to end the run.
type halt struct{ cause error }

func refuse() { panic(halt{errors.ErrUnsupported}) }

func runAwk(ctx context.Context, p machine.Process, o progutil.Options) (status int) {
	defer func() {
		switch fault := recover().(type) {
		case nil:
		case halt:
			if errors.Is(fault.cause, errors.ErrUnsupported) {
				status = p.NotModelled()
			} else {
				status = p.Failf(2, "%v", fault.cause)
			}
		default:
			panic(fault)
		}
	}()
	r := newRun(ctx, p)
	source, operands := o.Verb()
	if o.Has('f') {
		source = strings.Join(simutil.Collect(o.Set['f'], r.read), "\n")
		operands = o.Operands
	}
	program := parse(r, source)
	if o.Has('F') {
		r.assign("FS=" + o.Value('F'))
	}
	for _, setting := range o.Set['v'] {
		if !r.assign(setting) {
			refuse()
		}
	}
	if sequence(program.begin)() != exiting && len(program.main)+len(program.end) > 0 {
		r.readInputs(operands, sequence(program.main))
	}
	sequence(program.end)()
	return r.status
}

// run is the state of one program while it runs.
type run struct {
	machine.Process
	ctx       context.Context
	variables map[string]value
	arrays    map[string]map[string]value
	fields    []string // the record first
	patterns  map[string]*regexp.Regexp
	status    int
}

func newRun(ctx context.Context, p machine.Process) *run {
	environment := map[string]value{}
	for _, entry := range p.Env {
		name, text, _ := strings.Cut(entry, "=")
		environment[name] = input(text)
	}
	return &run{
		Process: p, ctx: ctx, fields: []string{""}, patterns: map[string]*regexp.Regexp{},
		arrays:    map[string]map[string]value{"ENVIRON": environment},
		variables: map[string]value{"FS": text(" "), "OFS": text(" "), "ORS": text("\n"), "SUBSEP": text("\x1c"), "NR": number(0), "FNR": number(0)},
	}
}

// assign carries out a word like NAME=VALUE, and reports whether it is one.
func (r *run) assign(word string) bool {
	name, given, found := strings.Cut(word, "=")
	if !found || !isName(name) {
		return false
	}
	r.variable(name).set(input(unescape(given)))
	return true
}

func (r *run) read(file string) string {
	content, err := r.Input(file)
	if err != nil {
		panic(halt{errors.New("cannot open " + file + " (" + err.Error() + ")")})
	}
	return content
}

func (r *run) readInputs(operands []string, rules statement) {
	anyFile := false
	for _, operand := range operands {
		if r.assign(operand) {
			continue
		}
		anyFile = true
		if r.readRecords(operand, rules) == exiting {
			return
		}
	}
	if !anyFile {
		r.readRecords("-", rules)
	}
}

func (r *run) readRecords(file string, rules statement) flow {
	r.variables["FILENAME"] = text(file)
	for i, line := range simutil.SplitLines(r.read(file)) {
		r.stopIfKilled()
		r.variables["NR"] = number(r.variables["NR"].number() + 1)
		r.variables["FNR"] = number(i + 1)
		r.setField(0, line)
		if rules() == exiting {
			return exiting
		}
	}
	return onward
}

func (r *run) stopIfKilled() {
	if err := r.ctx.Err(); err != nil {
		panic(halt{err})
	}
}

func (r *run) write(w io.Writer, output string) {
	if _, err := io.WriteString(w, output); err != nil {
		panic(halt{err})
	}
}

// place is something that can be assigned to.
type place struct {
	get func() value
	set func(value)
}

func (r *run) variable(name string) place {
	if simutil.OneOf(name, "RS OFMT CONVFMT ARGC ARGV IGNORECASE FPAT FIELDWIDTHS PROCINFO RT") {
		refuse()
	} else if name == "NF" {
		return place{func() value { return number(len(r.fields) - 1) }, func(v value) {
			r.resize(int(v.number()))
			r.rebuild()
		}}
	}
	return place{func() value { return r.variables[name] }, func(v value) { r.variables[name] = v }}
}

func (r *run) array(name string) map[string]value {
	if r.arrays[name] == nil {
		r.arrays[name] = map[string]value{}
	}
	return r.arrays[name]
}

// element makes the entry if it is missing, as any mention of one does.
func (r *run) element(name, key string) place {
	array := r.array(name)
	if _, exists := array[key]; !exists {
		array[key] = value{}
	}
	return place{func() value { return array[key] }, func(v value) { array[key] = v }}
}

func (r *run) field(i int) place {
	if i < 0 {
		panic(halt{errors.New("negative field index")})
	}
	get := func() value {
		if i >= len(r.fields) {
			return text("")
		}
		return input(r.fields[i])
	}
	return place{get, func(v value) { r.setField(i, v.String()) }}
}

func (r *run) setField(i int, content string) {
	if i == 0 {
		r.fields = append([]string{content}, r.split(content, r.variables["FS"])...)
		return
	}
	r.resize(max(i, len(r.fields)-1))
	r.fields[i] = content
	r.rebuild()
}

func (r *run) resize(count int) {
	const mostFields = 1 << 15
	if count < 0 || count > mostFields {
		refuse()
	}
	r.fields = append(r.fields, make([]string, max(count+1-len(r.fields), 0))...)[:count+1]
}

func (r *run) rebuild() { r.fields[0] = join(r.fields[1:], r.variables["OFS"].String()) }

func (r *run) split(content string, separator value) []string {
	by := separator.String()
	switch {
	case content == "":
		return nil
	case by == " " && separator.kind != isPattern:
		return strings.FieldsFunc(content, func(c rune) bool { return c == ' ' || c == '\t' || c == '\n' })
	case len(by) <= 1 && separator.kind != isPattern:
		return strings.Split(content, by)
	}
	return r.pattern(by).Split(content, -1)
}

// pattern refuses the escapes that mawk, gawk and Go each read in their own way.
func (r *run) pattern(source string) *regexp.Regexp {
	if r.patterns[source] == nil {
		compiled, err := regexp.Compile(source)
		if err != nil || regexp.MustCompile(`\\[^\Wtnr]|\\[<>]|\(\?`).MatchString(strings.ReplaceAll(source, `\\`, "")) {
			refuse()
		}
		compiled.Longest()
		r.patterns[source] = compiled
	}
	return r.patterns[source]
}
