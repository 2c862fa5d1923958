// Package templatetest holds the format of recorded template cases, and runs them
// through the engine. e2e/jinja runs the same cases through real Ansible.
//
// A .cases file has a case on each line: its source, " ⟹ ", and the outcome that
// was recorded. In a source, ⏎ is a line feed and ␍ a carriage return. Lines that
// are empty or start with // are comments. A source is a bare expression, unless:
//
//	{{ …, {% …, {# …, #jinja2:…   a template, as written in a task
//	" TEXT                        the same, for text that starts otherwise
//	? TEXT                        a conditional
//	@ {"option": …} TEXT          a file for the template module, with its options
//
// The outcome is Python's repr of the value, or "! undefined: MESSAGE", "! omitted"
// or "! error". Cases run in a fixture folder, which an outcome calls $DIR.
package templatetest

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"shevek/core/template"
	"shevek/core/value"
	"shevek/vault"
)

// Arrow stands between a source and its outcome.
const Arrow = " ⟹ "

// VaultPassword opens what is vaulted in the fixture.
const VaultPassword = "fixture"

// Environ is the environment that cases may read.
func Environ() []string {
	return []string{"HOME=/home/case", "GREETING=hello there", "EMPTY=", "PATH=/usr/bin:/bin", "TZ=UTC"}
}

// Case is one line of a .cases file. A comment has no Source.
type Case struct {
	Line            string
	Source, Outcome string
}

// Read returns every line of a .cases file.
func Read(path string) ([]Case, error) {
	data, err := os.ReadFile(path)
	var cases []Case
	for line := range strings.SplitSeq(strings.TrimSuffix(string(data), "\n"), "\n") {
		c := Case{Line: line}
		if !strings.HasPrefix(line, "//") {
			c.Source, c.Outcome, _ = strings.Cut(line, Arrow)
		}
		cases = append(cases, c)
	}
	return cases, err
}

// Request is a source, taken apart.
type Request struct {
	Kind    string          `json:"kind"` // expression, template, condition or file
	Text    string          `json:"text"`
	Options json.RawMessage `json:"options,omitempty"`
}

// Parse takes a source apart.
func Parse(source string) Request {
	text := strings.NewReplacer("⏎", "\n", "␍", "\r").Replace(source)
	switch prefix := text[:min(2, len(text))]; prefix {
	case `" `:
		return Request{Kind: "template", Text: text[2:]}
	case "? ":
		return Request{Kind: "condition", Text: text[2:]}
	case "@ ":
		options, text, _ := strings.Cut(text[2:], "} ")
		return Request{Kind: "file", Text: text, Options: json.RawMessage(options + "}")}
	case "{{", "{%", "{#", "#j":
		return Request{Kind: "template", Text: text}
	}
	return Request{Kind: "expression", Text: text}
}

// Hosts is a map of each host's variables as template.Hosts.
type Hosts struct{ *value.Map }

// Vars implements template.Hosts.
func (h Hosts) Vars(host string) (template.Vars, error) {
	if m := value.Field[*value.Map](h.Map, host); m != nil {
		return template.MapVars{Map: m}, nil
	}
	return nil, nil
}

// Fixture evaluates cases over the vars.yml and hosts.yml of a folder.
type Fixture struct {
	dir    string
	engine *template.Engine
	vars   template.MapVars
}

// Open reads the fixture in dir, which is an absolute path.
func Open(dir string) (*Fixture, error) {
	reader := value.Reader{Marks: value.Trusted, Keys: vault.Keyring{Keys: []vault.Key{{Password: []byte(VaultPassword)}}}}
	vars, varsErr := reader.File(filepath.Join(dir, "vars.yml"))
	inventory, inventoryErr := reader.File(filepath.Join(dir, "hosts.yml"))
	if err := errors.Join(varsErr, inventoryErr); err != nil {
		return nil, err
	}
	all, _ := inventory.(*value.Map).Get("all")
	hosts, _ := all.(*value.Map).Get("hosts")
	return &Fixture{
		dir:    dir,
		engine: template.New(template.Options{Keys: reader.Keys, Environ: Environ()}),
		vars:   template.MapVars{Map: vars.(*value.Map).Set("hostvars", template.HostVars(Hosts{hosts.(*value.Map)}))},
	}, nil
}

// Outcome evaluates a source. err is the error behind an outcome that starts with !.
func (f *Fixture) Outcome(ctx context.Context, source string) (outcome string, err error) {
	v, err := f.evaluate(f.engine.Scope(ctx, f.vars, template.Paths{Search: []string{f.dir}, Base: f.dir}), Parse(source))
	switch {
	case errors.Is(err, template.ErrUndefined):
		outcome = "! undefined: " + value.AsProblem(err).Summary
	case errors.Is(err, template.ErrOmitted):
		outcome = "! omitted"
	case err != nil:
		outcome = "! error"
	default:
		outcome = value.Repr(v)
	}
	return Portable(outcome, f.dir), err
}

// Portable puts an outcome on one line, and takes out the fixture's path and the
// type in the two messages where Ansible gives the name of an internal class.
func Portable(outcome, dir string) string {
	for _, lack := range [...]string{" has no element ", " has no attribute ''"} {
		if i := strings.Index(outcome, lack); i >= 0 && strings.HasPrefix(outcome, "! ") {
			outcome = "! undefined: object" + outcome[i:]
		}
	}
	return strings.NewReplacer(dir, "$DIR", "\n", "⏎").Replace(outcome)
}

func (f *Fixture) evaluate(scope *template.Scope, r Request) (value.Value, error) {
	text := value.TrustedStr(r.Text)
	switch r.Kind {
	case "template":
		return scope.Resolve(text)
	case "expression":
		return scope.Expression(text)
	case "condition":
		holds, err := scope.Condition(text)
		return value.Bool(holds), err
	}
	var o struct {
		Path          string
		Dest          string
		TrimBlocks    bool   `json:"trim_blocks"`
		LstripBlocks  bool   `json:"lstrip_blocks"`
		Newline       string `json:"newline_sequence"`
		BlockStart    string `json:"block_start_string"`
		BlockEnd      string `json:"block_end_string"`
		VariableStart string `json:"variable_start_string"`
		VariableEnd   string `json:"variable_end_string"`
		CommentStart  string `json:"comment_start_string"`
		CommentEnd    string `json:"comment_end_string"`
	}
	o.Path = "case.j2"
	o.Dest = filepath.Join(f.dir, "case.out")
	o.TrimBlocks = true
	if err := json.Unmarshal(r.Options, &o); err != nil {
		return nil, err
	}
	rendered, err := scope.RenderFile(&value.Source{Name: filepath.Join(f.dir, "templates", o.Path), Text: r.Text}, template.FileOptions(o))
	return value.Str(rendered), err
}
