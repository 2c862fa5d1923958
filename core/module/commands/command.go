package commands

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"shevek/core/module"
	"shevek/core/python/shlex"
	"shevek/core/system"
	"shevek/core/value"
)

//go:embed command.yml
var commandDoc string

// Command is the command module.
func Command() module.Definition { return module.Define(commandDoc, runCommand) }

// Args are the arguments of command and shell.
type Args struct {
	Text       string   `arg:"_raw_params"`
	Cmd        string   `arg:"cmd"`
	Argv       []string `arg:"argv"`
	UsesShell  bool     `arg:"_uses_shell"`
	Executable string   `arg:"executable"`
	Chdir      string   `arg:"chdir"`
	Creates    string   `arg:"creates"`
	Removes    string   `arg:"removes"`
	Stdin      string   `arg:"stdin"`
	AddNewline bool     `arg:"stdin_add_newline"`
	StripEnds  bool     `arg:"strip_empty_ends"`
	ExpandVars *bool    `arg:"expand_argument_vars"`
}

// Prepare returns what to run, and the fields of its result.
func (a Args) Prepare(t *module.Context) (system.Command, *value.Map, error) {
	argv, shown, err := a.words(t)
	cmd := system.Command{Argv: argv, Dir: a.Chdir, Unless: a.Creates, If: a.Removes, Stdin: []byte(a.Stdin)}
	if a.Stdin != "" && a.AddNewline {
		cmd.Stdin = append(cmd.Stdin, '\n')
	}
	return cmd, ResultFields(shown), err
}

// ResultFields returns the keys of a command's result, before it has run.
func ResultFields(shown value.Value) *value.Map {
	return module.Fields("stdout", "", "stderr", "", "rc", 0, "cmd", shown, "start", nil, "end", nil, "delta", nil, "msg", "")
}

// NeverRan returns the result of a command that its folder or a guard kept from starting.
func (a Args) NeverRan(data *value.Map, out system.Output, check bool) (module.Result, bool) {
	switch {
	case out.Err != nil:
		data.Update(module.Fields("rc", nil, "msg", "Unable to change directory before execution."))
		return module.Result{Failed: true, Data: data, Cause: module.OSErrorText(out.Err)}, true
	case out.Skipped != system.NotSkipped:
		return module.Result{Data: data.Update(a.whySkipped(out.Skipped, check))}, true
	}
	return module.Result{}, false
}

func runCommand(t *module.Context, a Args) (module.Result, error) {
	cmd, data, err := a.Prepare(t)
	if err != nil {
		return module.Result{}, err
	}
	cmd.Timed = true
	start := time.Now()
	var out system.Output
	if t.Check {
		cmd.Argv = []string{"/bin/sh", "-c", ":"}
		cmd.Stdin = nil // only the folder and the guards are tried
		var answer system.Answer
		if answer, err = t.Read(system.Query{Commands: []system.Command{cmd}}); err == nil {
			out = answer.Commands[0]
		}
	} else {
		out, err = t.Run(cmd)
	}
	if res, over := a.NeverRan(data, out, t.Check); over || err != nil {
		return res, err
	}
	if t.Check {
		guarded := a.Creates != "" || a.Removes != ""
		data.Set("msg", value.Str("Command would have run if not in check mode"))
		if !guarded {
			data.Set("skipped", value.Bool(true)) // here, because Ansible has it before stdout_lines
		}
		return module.Result{Changed: guarded, Skipped: !guarded, Data: data}, nil
	}
	if out.Start.IsZero() || out.End.IsZero() {
		out.Start = start.UTC()
		out.End = time.Now().UTC()
	}
	return a.Report(data, out)
}

// words returns what to run, and how the result shows it.
func (a Args) words(t *module.Context) (argv []string, shown value.Value, err error) {
	text := cmp.Or(a.Text, a.Cmd)
	argv = a.Argv
	shown = value.Strs(a.Argv)
	switch {
	case len(argv) == 0 && (text == "" || !a.UsesShell && strings.TrimSpace(text) == ""):
		empty := module.Failf("Argument 'args' to run_command must be list or string").With("rc", 257, "cmd", nil)
		return nil, nil, empty.Because(errors.New("the command is empty"))
	case a.UsesShell && text == "":
		text = shlex.Join(argv)
	case a.UsesShell:
		shown = value.Str(text)
	case text != "":
		if argv, err = shlex.Split(text); err != nil {
			return nil, nil, module.Crashf("%v", err)
		}
		shown = value.Strs(argv)
	}
	if a.UsesShell {
		return []string{cmp.Or(a.Executable, "/bin/sh"), "-c", text}, shown, nil
	}
	if a.Executable != "" {
		t.Warnf("As of Ansible 2.4, the parameter 'executable' is no longer supported with the 'command' module. Not using '%s'.", a.Executable)
	}
	if *a.ExpandVars {
		argv, err = t.Expand(argv)
	}
	return argv, shown, err
}

func (a Args) whySkipped(guard system.Guard, check bool) *value.Map {
	pattern := a.Creates
	state := "exists"
	verb := "Did"
	if guard == system.SkippedIf {
		pattern = a.Removes
		state = "does not exist"
	}
	if check {
		verb = "Would"
	}
	return module.Fields("stdout", fmt.Sprintf("skipped, since %s %s", pattern, state),
		"msg", fmt.Sprintf("%s not run command since '%s' %s", verb, pattern, state))
}

// Report adds how a command went to data, and returns the result.
func (a Args) Report(data *value.Map, out system.Output) (module.Result, error) {
	data.Update(timing(out.Start, out.End, out.Start.Location()))
	for i, text := range []string{string(out.Stdout), string(out.Stderr)} {
		if !utf8.ValidString(text) {
			return module.Result{}, notUTF8(text)
		}
		if a.StripEnds {
			text = strings.TrimRight(text, "\r\n")
		}
		data.Set([...]string{"stdout", "stderr"}[i], value.Str(text))
	}
	data.Set("rc", value.NewInt(out.Code))
	if out.Code != 0 {
		data.Set("msg", value.Str("non-zero return code"))
	}
	return module.Result{Changed: true, Failed: out.Code != 0, Data: data}, nil
}

// notUTF8 is Ansible's refusal of a result that is not text.
func notUTF8(text string) error {
	for position := 0; ; position++ {
		r, size := utf8.DecodeRuneInString(text)
		if r == utf8.RuneError && size == 1 {
			return module.Abortf(`Refusing to deserialize an invalid UTF8 string value: `+
				`'utf-8' codec can't encode character '\udc%02x' in position %d: surrogates not allowed`, text[0], position)
		}
		text = text[size:]
	}
}

func timing(start, end time.Time, zone *time.Location) *value.Map {
	const layout = "2006-01-02 15:04:05.000000"
	d := max(end.Sub(start), 0) // the command may have set the clock
	delta := fmt.Sprintf("%d:%02d:%02d.%06d", d/time.Hour, d/time.Minute%60, d/time.Second%60, d.Microseconds()%1e6)
	return module.Fields("start", start.In(zone).Format(layout), "end", end.In(zone).Format(layout), "delta", delta)
}

// zone returns the node's time zone as it is now.
func zone(t *module.Context) (*time.Location, error) {
	a, err := t.Read(system.Query{Host: true})
	return a.Host.Now.Location(), err
}
