package module

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"shevek/core/python/ospath"
	"shevek/core/python/re"
	"shevek/core/python/shlex"
	"shevek/core/system"
	"shevek/core/value"
)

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
	*task
	prompts  []*prompt
	patience time.Duration // for each prompt; 0 is no limit
	said     string
	answered int // how much of said is dealt with
}

func runExpect(t *task, a expectArgs) (Result, error) {
	if t.Check {
		return t.cannotCheck(), nil
	}
	d, err := a.dialogue(t)
	if err != nil {
		return Result{}, err
	}
	argv, err := shlex.Split(a.Command)
	if err != nil {
		return Result{}, crashf("%v", err)
	}
	if len(argv) == 0 {
		return Result{}, failf("no command given").with("rc", 256)
	}
	if skipped, err := a.lookAhead(t, argv[0]); skipped != "" || err != nil {
		return Result{Data: fields("cmd", a.Command, "stdout", skipped, "rc", 0)}, err
	}
	if a.Echo {
		argv = append([]string{"sh", "-c", `stty echo; exec "$@"`, "sh"}, argv...)
	}
	zone, err := t.zone()
	if err != nil {
		return Result{}, err
	}
	start := time.Now()
	code, err := d.converse(system.Command{Argv: argv, Dir: a.Chdir, Sbin: true})
	res := Result{Changed: true, Failed: code != 0, Data: fields("cmd", a.Command, "stdout", []byte(strings.TrimRight(d.said, "\r\n")), "rc", code)}
	if res.Data.Update(timing(start, time.Now(), zone)); code < 0 {
		res.Data.Update(fields("rc", nil, "msg", "command exceeded timeout"))
	} else if code > 0 {
		res.Data.Set("msg", value.Str("non-zero return code"))
	}
	return res, err
}

func (a expectArgs) dialogue(t *task) (*dialogue, error) {
	d := &dialogue{task: t}
	if a.Timeout != nil {
		n, err := toInt(a.Timeout)
		if err != nil {
			return nil, failf("argument 'timeout' is of type <class '%s'> and we were unable to convert to int: %v", a.Timeout.Type(), err)
		}
		d.patience = time.Duration(n.(value.Int).Float()) * time.Second
	}
	for pattern, answers := range a.Responses.(*value.Map).All() {
		compiled, err := re.Compile(pattern, re.DotAll)
		if err != nil {
			return nil, crashf("%v", err)
		}
		d.prompts = append(d.prompts, &prompt{pattern, compiled, value.Texts(answers), answers.Type() != "list"})
	}
	return d, nil
}

// lookAhead says why the command is skipped, if it is, and fails if it could not start.
func (a expectArgs) lookAhead(t *task, program string) (skipped string, err error) {
	inDir := func(path string) system.PathQuery {
		return system.PathQuery{Path: ospath.Join(a.Chdir, path), Access: true}
	}
	found, err := t.read(system.Query{Paths: []system.PathQuery{inDir("."), inDir(a.Creates), inDir(a.Removes), inDir(program)}, Programs: []string{program}})
	switch {
	case err != nil:
		return "", err
	case found.Paths[0].Err != nil:
		return "", crashf("%s", textErrorText(&system.Error{Path: a.Chdir, Errno: found.Paths[0].Err.Errno}))
	case a.Creates != "" && found.Paths[1].Followed() != nil:
		return "skipped, since " + a.Creates + " exists", nil
	case a.Removes != "" && found.Paths[2].Followed() == nil:
		return "skipped, since " + a.Removes + " does not exist", nil
	case found.Programs[0] == "" && (!strings.Contains(program, "/") || !found.Paths[3].Executable):
		return "", failf("The command was not found or was not executable: %s.", program)
	}
	return "", nil
}

// converse returns the exit status, or a negative number if the command did not reach its end.
func (d *dialogue) converse(cmd system.Command) (int, error) {
	ctx, cancel := context.WithCancel(d.ctx)
	defer cancel()
	terminal, err := d.sys.Terminal(ctx, cmd)
	if err != nil {
		return 0, d.note(err)
	}
	defer terminal.Close()
	pieces := listen(ctx, terminal)
	var flood error
	for timeout := d.deadline(); ; {
		select {
		case <-ctx.Done():
			return 0, d.note(ctx.Err())
		case <-timeout:
			return -1, d.note(flood)
		case piece, open := <-pieces:
			if !open {
				code, err := terminal.Wait()
				return code, d.note(cmp.Or(err, flood))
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
			return failf("No remaining responses for '%s', output was '%s'", first.pattern, value.Repr(value.Bytes(unread[:firstEnd])))
		}
		// A program that turns echo off after it prompts would discard an answer that came at once.
		time.Sleep(50 * time.Millisecond)
		_, _ = fmt.Fprintln(terminal, strings.TrimRight(first.answers[0], "\n")) // a command that has gone shows in its status
		if d.answered += firstEnd; !first.repeats {
			first.answers = first.answers[1:]
		}
	}
}
