package commands

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"io"
	"strings"
	"time"

	"shevek/core/module"
	"shevek/core/module/argspec"
	"shevek/core/python/ospath"
	"shevek/core/python/re"
	"shevek/core/python/shlex"
	"shevek/core/system"
	"shevek/core/value"
)

//go:embed expect.yml
var expectDoc string

// Expect is the expect module.
func Expect() module.Definition { return module.Define(expectDoc, runExpect) }

type expectArgs struct {
	Command   string      `arg:"command"`
	Responses value.Value `arg:"responses"`
	Chdir     string      `arg:"chdir"`
	Creates   string      `arg:"creates"`
	Removes   string      `arg:"removes"`
	Timeout   value.Value `arg:"timeout"`
	Echo      bool        `arg:"echo"`
}

// prompt is a question that a command may ask, and the answers that are left.
type prompt struct {
	pattern string
	regexp  *re.Regexp
	answers []string
	repeats bool // there is one answer, for every time
}

// dialogue is one run of the expect module.
type dialogue struct {
	*module.Context
	prompts  []*prompt
	patience time.Duration // for each prompt; 0 is no limit
	said     string
	answered int // how much of said is dealt with
}

func runExpect(t *module.Context, a expectArgs) (module.Result, error) {
	if t.Check {
		return t.CannotCheck(), nil
	}
	d, err := a.dialogue(t)
	if err != nil {
		return module.Result{}, err
	}
	argv, err := shlex.Split(a.Command)
	if err != nil {
		return module.Result{}, module.Crashf("%v", err)
	}
	if len(argv) == 0 {
		return module.Result{}, module.Failf("no command given").With("rc", 256)
	}
	if skipped, err := a.lookAhead(t, argv[0]); skipped != "" || err != nil {
		return module.Result{Data: module.Fields("cmd", a.Command, "stdout", skipped, "rc", 0)}, err
	}
	if a.Echo {
		argv = append([]string{"sh", "-c", `stty echo; exec "$@"`, "sh"}, argv...)
	}
	zone, err := zone(t)
	if err != nil {
		return module.Result{}, err
	}
	start := time.Now()
	code, err := d.converse(system.Command{Argv: argv, Dir: a.Chdir, Sbin: true})
	res := module.Result{Changed: true, Failed: code != 0, Data: module.Fields("cmd", a.Command, "stdout", []byte(strings.TrimRight(d.said, "\r\n")), "rc", code)}
	res.Data.Update(timing(start, time.Now(), zone))
	if code < 0 {
		res.Data.Update(module.Fields("rc", nil, "msg", "command exceeded timeout"))
	} else if code > 0 {
		res.Data.Set("msg", value.Str("non-zero return code"))
	}
	return res, err
}

func (a expectArgs) dialogue(t *module.Context) (*dialogue, error) {
	d := &dialogue{Context: t}
	if a.Timeout != nil {
		n, err := argspec.ToInt(a.Timeout)
		if err != nil {
			return nil, module.Failf("argument 'timeout' is of type <class '%s'> and we were unable to convert to int: %v", a.Timeout.Type(), err)
		}
		d.patience = time.Duration(n.(value.Int).Float()) * time.Second
	}
	for pattern, answers := range a.Responses.(*value.Map).All() {
		compiled, err := re.Compile(pattern, re.DotAll|re.OnNode)
		if err != nil {
			return nil, module.Crashf("%v", err)
		}
		d.prompts = append(d.prompts, &prompt{pattern, compiled, value.Texts(answers), answers.Type() != "list"})
	}
	return d, nil
}

// lookAhead says why the command is skipped, if it is, and fails if it could not start.
func (a expectArgs) lookAhead(t *module.Context, program string) (skipped string, err error) {
	inDir := func(path string) system.PathQuery {
		return system.PathQuery{Path: ospath.Join(a.Chdir, path), Access: true}
	}
	found, err := t.Read(system.Query{Paths: []system.PathQuery{inDir("."), inDir(a.Creates), inDir(a.Removes), inDir(program)}, Programs: []string{program}})
	switch {
	case err != nil:
		return "", err
	case found.Paths[0].Err != nil:
		return "", module.Crashf("%s", module.TextErrorText(&system.Error{Path: a.Chdir, Errno: found.Paths[0].Err.Errno}))
	case a.Creates != "" && found.Paths[1].Followed() != nil:
		return "skipped, since " + a.Creates + " exists", nil
	case a.Removes != "" && found.Paths[2].Followed() == nil:
		return "skipped, since " + a.Removes + " does not exist", nil
	case found.Programs[0] == "" && (!strings.Contains(program, "/") || !found.Paths[3].Executable):
		return "", module.Failf("The command was not found or was not executable: %s.", program)
	}
	return "", nil
}

// converse returns the exit status, or a negative number if the command did not reach its end.
func (d *dialogue) converse(cmd system.Command) (int, error) {
	ctx, cancel := context.WithCancel(d.Ctx)
	defer cancel()
	terminal, err := d.Sys.Terminal(ctx, cmd)
	if err != nil {
		return 0, d.NoteFatal(err)
	}
	defer terminal.Close()
	pieces := listen(ctx, terminal)
	var flood error
	for timeout := d.deadline(); ; {
		select {
		case <-ctx.Done():
			return 0, d.NoteFatal(ctx.Err())
		case <-timeout:
			return -1, d.NoteFatal(flood)
		case piece, open := <-pieces:
			if !open {
				code, err := terminal.Wait()
				return code, d.NoteFatal(cmp.Or(err, flood))
			}
			if len(d.said)+len(piece) > system.MaxOutput {
				flood = system.ErrFlood // the dialogue goes on, so that the command can finish
				d.said = ""
				d.answered = 0
			}
			before := d.answered
			d.said += piece
			if err := d.answer(terminal); err != nil {
				return 0, err
			}
			if d.answered > before {
				timeout = d.deadline()
			}
		}
	}
}

func (d *dialogue) deadline() <-chan time.Time {
	if d.patience == 0 {
		return nil
	}
	return time.After(d.patience)
}

// listen passes on what a terminal shows, until it closes or ctx ends.
func listen(ctx context.Context, terminal io.Reader) <-chan string {
	pieces := make(chan string)
	go func() {
		defer close(pieces)
		for buffer := make([]byte, 32<<10); ; {
			n, err := terminal.Read(buffer)
			select {
			case pieces <- string(buffer[:n]):
			case <-ctx.Done():
				return
			}
			if err != nil {
				return
			}
		}
	}()
	return pieces
}

// answer answers each prompt that has shown, the earliest first.
func (d *dialogue) answer(terminal io.Writer) error {
	for {
		var first *prompt
		var firstStart, firstEnd int
		unread := d.said[d.answered:]
		for _, p := range d.prompts {
			match, err := p.regexp.Find(unread)
			if err != nil {
				return err
			}
			if match == nil {
				continue
			}
			if start, end := match.Span(0); end > 0 && (first == nil || start < firstStart) {
				first = p
				firstStart = start
				firstEnd = end
			}
		}
		if first == nil {
			return nil
		}
		if len(first.answers) == 0 {
			return module.Failf("No remaining responses for '%s', output was '%s'", first.pattern, value.Repr(value.Bytes(unread[:firstEnd])))
		}
		// A program that turns echo off after it prompts would discard an answer that came at once.
		time.Sleep(50 * time.Millisecond)
		_, _ = fmt.Fprintln(terminal, strings.TrimRight(first.answers[0], "\n")) // a command that has gone shows in its status
		d.answered += firstEnd
		if !first.repeats {
			first.answers = first.answers[1:]
		}
	}
}
