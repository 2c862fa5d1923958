package module

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"shevek/core/python/shlex"
	"shevek/core/system"
	"shevek/core/value"
)

type commandArgs struct {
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

func runShell(t *task, a commandArgs) (Result, error) {
	if a.ExpandVars != nil {
		return Result{}, failf("Unsupported parameters for (shell) module: expand_argument_vars")
	}
	a.UsesShell = true
	return runCommand(t, a)
}

// prepare returns what to run, and the fields of its result.
func (a commandArgs) prepare(t *task) (system.Command, *value.Map, error) {
	argv, shown, err := a.words(t)
	cmd := system.Command{Argv: argv, Dir: a.Chdir, Unless: a.Creates, If: a.Removes, Stdin: []byte(a.Stdin)}
	if a.Stdin != "" && a.AddNewline {
		cmd.Stdin = append(cmd.Stdin, '\n')
	}
	return cmd, commandFields(shown), err
}

func commandFields(shown value.Value) *value.Map {
	return fields("stdout", "", "stderr", "", "rc", 0, "cmd", shown, "start", nil, "end", nil, "delta", nil, "msg", "")
}

// neverRan returns the result of a command that its folder or a guard kept from starting.
func (a commandArgs) neverRan(data *value.Map, out system.Output, check bool) (Result, bool) {
	switch {
	case out.Err != nil:
		data.Update(fields("rc", nil, "msg", "Unable to change directory before execution."))
		return Result{Failed: true, Data: data, Cause: osErrorText(out.Err)}, true
	case out.Skipped != system.NotSkipped:
		return Result{Data: data.Update(a.whySkipped(out.Skipped, check))}, true
	}
	return Result{}, false
}

func runCommand(t *task, a commandArgs) (Result, error) {
	cmd, data, err := a.prepare(t)
	if err != nil {
		return Result{}, err
	}
	cmd.Timed = true
	start := time.Now()
	var out system.Output
	if t.Check {
		cmd.Argv, cmd.Stdin = []string{"/bin/sh", "-c", ":"}, nil // only the folder and the guards are tried
		var answer system.Answer
		if answer, err = t.read(system.Query{Commands: []system.Command{cmd}}); err == nil {
			out = answer.Commands[0]
		}
	} else {
		out, err = t.run(cmd)
	}
	if res, over := a.neverRan(data, out, t.Check); over || err != nil {
		return res, err
	}
	if t.Check {
		guarded := a.Creates != "" || a.Removes != ""
		data.Set("msg", value.Str("Command would have run if not in check mode"))
		if !guarded {
			data.Set("skipped", value.Bool(true)) // here, because Ansible has it before stdout_lines
		}
		return Result{Changed: guarded, Skipped: !guarded, Data: data}, nil
	}
	if out.Start.IsZero() || out.End.IsZero() {
		out.Start = start.UTC()
		out.End = time.Now().UTC()
	}
	return a.report(data, out)
}

// words returns what to run, and how the result shows it.
func (a commandArgs) words(t *task) (argv []string, shown value.Value, err error) {
	text := cmp.Or(a.Text, a.Cmd)
	argv, shown = a.Argv, value.Strs(a.Argv)
	switch {
	case len(argv) == 0 && (text == "" || !a.UsesShell && strings.TrimSpace(text) == ""):
		empty := failf("Argument 'args' to run_command must be list or string").with("rc", 257, "cmd", nil)
		return nil, nil, empty.because(errors.New("the command is empty"))
	case a.UsesShell && text == "":
		text = shlex.Join(argv)
	case a.UsesShell:
		shown = value.Str(text)
	case text != "":
		if argv, err = shlex.Split(text); err != nil {
			return nil, nil, crashf("%v", err)
		}
		shown = value.Strs(argv)
	}
	if a.UsesShell {
		return []string{cmp.Or(a.Executable, "/bin/sh"), "-c", text}, shown, nil
	}
	if a.Executable != "" {
		t.warnf("As of Ansible 2.4, the parameter 'executable' is no longer supported with the 'command' module. Not using '%s'.", a.Executable)
	}
	if *a.ExpandVars {
		argv, err = t.expand(argv)
	}
	return argv, shown, err
}

func (a commandArgs) whySkipped(guard system.Guard, check bool) *value.Map {
	pattern, state, verb := a.Creates, "exists", "Did"
	if guard == system.SkippedIf {
		pattern, state = a.Removes, "does not exist"
	}
	if check {
		verb = "Would"
	}
	return fields("stdout", fmt.Sprintf("skipped, since %s %s", pattern, state),
		"msg", fmt.Sprintf("%s not run command since '%s' %s", verb, pattern, state))
}

func (a commandArgs) report(data *value.Map, out system.Output) (Result, error) {
	data.Update(timing(out.Start, out.End, out.Start.Location()))
	for i, text := range []string{string(out.Stdout), string(out.Stderr)} {
		if !utf8.ValidString(text) {
			return Result{}, notUTF8(text)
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
	return Result{Changed: true, Failed: out.Code != 0, Data: data}, nil
}

// notUTF8 is Ansible's refusal of a result that is not text.
func notUTF8(text string) error {
	for position := 0; ; position++ {
		r, size := utf8.DecodeRuneInString(text)
		if r == utf8.RuneError && size == 1 {
			return failf(`Task failed: Refusing to deserialize an invalid UTF8 string value: `+
				`'utf-8' codec can't encode character '\udc%02x' in position %d: surrogates not allowed`, text[0], position)
		}
		text = text[size:]
	}
}

func timing(start, end time.Time, zone *time.Location) *value.Map {
	const layout = "2006-01-02 15:04:05.000000"
	d := max(end.Sub(start), 0) // the command may have set the clock
	delta := fmt.Sprintf("%d:%02d:%02d.%06d", d/time.Hour, d/time.Minute%60, d/time.Second%60, d.Microseconds()%1e6)
	return fields("start", start.In(zone).Format(layout), "end", end.In(zone).Format(layout), "delta", delta)
}

// zone returns the node's time zone as it is now.
func (t *task) zone() (*time.Location, error) {
	a, err := t.read(system.Query{Host: true})
	return a.Host.Now.Location(), err
}
