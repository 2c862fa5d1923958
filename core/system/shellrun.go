package system

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"shevek/core/python"
	"shevek/core/python/shlex"
)

// searchWord is the PATH that a command with the added env would get.
func searchWord(env []string) string {
	if path, ok := python.LookupEnv(env, "PATH"); ok {
		return shlex.Quote(path)
	}
	return `"$PATH"`
}

// jobScript defines _job and _input for a command, and then runs action if the
// command can and should start. launcher precedes the program, and check may refuse it.
func (s shellSystem) jobScript(c Command, launcher, check, action string) string {
	env := slices.Concat(s.env, c.Env)
	if slices.ContainsFunc(slices.Concat(c.Argv, env), func(word string) bool { return strings.Contains(word, "\x00") }) {
		return fmt.Sprintf("_r exec %d", EINVAL)
	}
	var exports, oddNames, arguments string
	for _, pair := range env {
		if name, _, _ := strings.Cut(pair, "="); isShellName(name) {
			exports += "export " + shlex.Quote(pair) + "; "
		} else {
			oddNames += " " + shlex.Quote(pair)
		}
	}
	if oddNames != "" {
		launcher += ` "$_env" --` + oddNames
	}
	for _, word := range c.Through {
		launcher += " " + shlex.Quote(word)
	}
	for _, arg := range c.Argv[1:] {
		arguments += " " + shlex.Quote(arg)
	}
	input := ""
	if len(c.Stdin) == 0 {
		input = " </dev/null"
	}
	// The environment comes last, so that it cannot disturb the variables used.
	script := fmt.Sprintf("_job() { set -- %s \"$_p\"%s; %s_exec \"$@\"%s; }\n_input() { %s; }\n",
		launcher, arguments, exports, input, printCommand(c.Stdin, ""))
	if oddNames != "" {
		script += "_find env \"$PATH\"; _env=$_p\n"
	}
	if c.Dir != "" {
		script += "_cd " + pathWord(c.Dir) + " && "
	}
	if c.Unless != "" {
		script += fmt.Sprintf("if _any %s; then _r skipped %d; false; fi && ", patternWord(c.Unless), SkippedUnless)
	}
	if c.If != "" {
		script += fmt.Sprintf("{ _any %s || { _r skipped %d; false; }; } && ", patternWord(c.If), SkippedIf)
	}
	more := "''"
	if c.Sbin {
		more = SbinDirs
	}
	return script + fmt.Sprintf("_program %s %s %s %s && %s", shlex.Quote(c.Argv[0]), searchWord(env), more, check, action)
}

func isShellName(name string) bool {
	for i, r := range name {
		if r != '_' && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (i == 0 || r < '0' || r > '9') {
			return false
		}
	}
	return name != ""
}

func (s shellSystem) probeScript(c Command) string {
	action := "_probe"
	if len(c.Stdin) > 0 {
		action = "_input | _probe"
	}
	script := s.jobScript(c, "", "", action)
	if c.Dir != "" {
		return "(" + script + ")"
	}
	return script
}

func takeOutput(r record, c Command, out *Output) {
	switch r.tag {
	case "chdir":
		out.Err = SpokenError("chdir", c.Dir, r.text())
	case "exec":
		out.Err = &Error{Op: "exec", Path: c.Argv[0], Errno: Errno(r.number())}
	case "skipped":
		out.Skipped = Guard(r.number())
	case "stdout":
		if i := bytes.LastIndexByte(r.data, '.'); i >= 0 {
			out.Stdout = r.data[:i]
			out.Code, _ = strconv.Atoi(string(r.data[i+1:]))
		}
	case "hello":
	default:
		out.Stderr = append(out.Stderr, r.data...)
	}
	switch r.tag {
	case "exit":
		out.Code = ShellStatus(r.field)
	case "began":
		out.Start = ParseClock(r.field)
	case "stopped":
		out.End = ParseClock(r.field)
	case "base64":
		out.Stdout, _ = base64.StdEncoding.AppendDecode(out.Stdout, []byte(r.field))
	}
}

// Run starts the command in the background, so that the shell stays free to be
// told to end it, or to stop listening to a daemon that it left behind.
func (s shellSystem) Run(ctx context.Context, c Command) (Output, error) {
	x, err := s.begin(ctx)
	if err != nil {
		return Output{}, err
	}
	defer x.end()
	s.ahead.forget()
	if err := x.awaitEarlier(); err != nil { // whose records must not come in pieces
		return Output{}, err
	}
	s.pieces.Store(true)
	defer s.pieces.Store(false)
	launcher := `${_setsid:+"$_setsid"}`
	if !strings.Contains(c.Argv[0], "=") { // env would take it for a variable
		launcher += ` ${_signals:+"$_signals"} ${_signals:+--default-signal=$_restored}`
	}
	action := fmt.Sprint("_run ", MaxOutput+1)
	if !c.Finish {
		action += " hangs_up"
	}
	if c.Timed {
		date := "date '" + ClockFormat + "'"
		if zone, set := python.LookupEnv(s.env, "TZ"); set {
			date = "TZ=" + shlex.Quote(zone) + " " + date
		}
		action = "{ _date() { " + date + "; }; _timed=1; _clock began; " + action + "; }"
	}
	job := s.jobScript(c, launcher, "_loadable", action)
	x.send(isolated("wait; _launchers\n(\n" + job + "\n_r end\n) &\n"))

	return x.follow(c)
}

// endScript ends a command as the OS does: what outlives SIGTERM is killed after Linger.
func endScript(pid int, c Command) string {
	script := fmt.Sprintf("kill -TERM -%d %[1]d 2>/dev/null\n", pid)
	if c.Finish {
		return script
	}
	return script + fmt.Sprintf("(trap '' HUP; sleep %v; kill -KILL -%d) </dev/null >/dev/null 2>&1 3>&- &\n", Linger.Seconds(), pid)
}

// follow gathers a command's records. Once the command has exited and Linger
// has passed it ends the inner relay, and when that one's output is through, the
// outer one. Output over the limit is dropped, and fails the call once the command is over.
func (x *exchange) follow(c Command) (out Output, err error) {
	const pause = 100 * time.Millisecond
	var timeout <-chan time.Time
	pids := map[string]int{}
	relay := "inner"
	signal := "PIPE"
	lingered := false // no shell reports a death by SIGPIPE
	var flood error
	for {
		r, err := x.next(nil, timeout)
		x.unread.Store(MaxReply)
		if flood == nil {
			takeOutput(r, c, &out)
		}
		if len(out.Stdout) > MaxOutput || len(out.Stderr) > MaxOutput {
			out = Output{}
			flood = ErrFlood
		}
		if err != nil {
			if pid := pids["pid"]; pid > 1 && x.ctx.Err() != nil {
				x.send(endScript(pid, c))
				select {
				case <-x.sent:
				case <-time.After(pause):
				}
			}
			x.fail(err)
			return Output{}, err
		}
		switch r.tag {
		case "pid", "inner", "outer":
			pids[r.tag] = r.number()
		case "exit":
			delete(pids, "pid")
			timeout = time.After(Linger)
		case "closed":
			relay = "outer"
			signal = "PIPE"
			if lingered {
				timeout = time.After(pause)
			}
		case "":
			if pid := pids[relay]; pid > 1 {
				x.send(fmt.Sprintf("kill -%s %d 2>/dev/null\n", signal, pid))
			}
			signal = "KILL"
			lingered = true
			timeout = time.After(5 * Linger)
		case "end":
			return notStarted(c.Argv[0], out), flood
		}
	}
}
