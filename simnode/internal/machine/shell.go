package machine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"

	"shevek/core/system"
	"shevek/simnode/internal/simutil"
	"shevek/simnode/internal/vfs"
)

// Variables that carry what the interpreter has no place for.
const (
	umaskVariable   = "__sim_umask"   // mirrors its umask, which handlers cannot see
	nameVariable    = "__sim_name"    // $0
	startupVariable = "__sim_startup" // a file for the next shell to source first
)

// Script is what a shell is started with.
type Script struct {
	Text    io.Reader // nil for standard input
	Command string    // the same text, if -c gave it
	Name    string    // $0
	Params  []string
	Options []string // as set takes them
	// Finite is set if the script is given as an operand. Its jobs then outlive it if it comes
	// to its end, but not if it is killed or hung up on.
	Finite bool
}

// Interpret makes the process a shell that runs script, and returns its exit status.
func (p Process) Interpret(ctx context.Context, script Script) int {
	releaseInput, err := p.shareInput(strings.Contains(script.Command, "<&0")) // a script copies its input for a job
	if err != nil {
		return p.Failf(2, "%v", err)
	}
	if script.Command == "" {
		p.SpoilLogin()
	}
	p.descriptors = p.descriptors.fork()
	jobs, killJobs := context.WithCancel(p.Life)
	spare := context.AfterFunc(ctx, killJobs)
	s := &shell{Process: p, name: script.Name, interactive: script.Text == nil && p.ReadsTerminal() && p.isTerminal("2")}
	if strings.Contains(script.Command, "\n") || !strings.Contains(script.Command, "agent") { // no other script is worth marking
		s.successor = nil
	}
	if script.Text == nil {
		script.Text, s.Stdout = p.conversation()
		s.OnRequest = nil
	}
	if err := s.prepare(ctx, jobs, slices.Concat(script.Options, []string{"--"}, script.Params)); err != nil {
		killJobs()
		return p.Failf(2, "%v", err)
	}
	status := s.interpret(ctx, script.Text)
	if !s.hasJobs {
		releaseInput()
	}
	if script.Finite && ctx.Err() == nil && spare() && !s.hasJobs {
		killJobs() // only to release it
	}
	return status
}

// shell is one running shell.
type shell struct {
	Process
	name        string
	interactive bool
	runner      *interp.Runner
	hasJobs     bool     // it may have started some
	inputCopies []string // descriptors that exec has made copies of standard input
}

func (s *shell) prepare(ctx, jobs context.Context, params []string) (err error) {
	s.shell = s.name + ": 1"
	if path.Base(s.Args[0]) == "bash" {
		s.shell = s.name + ": line 1"
	}
	p := s.Process
	s.runner, err = interp.New(
		interp.Env(&environ{Environ: expand.ListEnviron(p.Env...), machine: p.Machine, user: p.FS, name: s.name, umask: fmt.Sprintf("%04o", p.Umask)}), interp.Dir("/"),
		interp.StdIO(p.Stdin, p.Stdout, p.Stderr), interp.BackgroundContext(jobs),
		interp.CallHandler(p.adaptBuiltin), interp.OpenHandler(p.open), interp.StatHandler(p.stat), interp.ReadDirHandler2(p.readDir),
		interp.ExecHandlers(func(interp.ExecHandlerFunc) interp.ExecHandlerFunc { return p.execFromShell }),
		interp.AccessHandler(func(ctx context.Context, name string, mode interp.AccessMode) error {
			p.in(ctx).doubtShellPath(ctx, name, false)
			return p.in(ctx).FS.Access(name, system.Perm(mode))
		}),
		interp.ProcSubstHandler(func(context.Context, syntax.ProcOperator) (*interp.ProcSubstFile, error) {
			p.Machine.NoteUnmodelled("(process substitution)")
			return nil, errors.New("the simulator does not model process substitution")
		}),
	)
	if err != nil {
		return err
	}
	s.runner.Dir = p.FS.Dir // interp.Dir would look for it on the real machine
	s.runner.Reset()
	if s.Umask != interpreterUmask {
		s.runWords(ctx, "command", "umask", fmt.Sprintf("%03o", s.Umask))
	}
	if file := s.Getenv(startupVariable); file != "" {
		s.runWords(ctx, "unset", startupVariable)
		s.runWords(ctx, ".", file)
	}
	return interp.Params(params...)(s.runner)
}

// interpreterUmask is the one that the interpreter starts with.
const interpreterUmask = 0o022

// runWords runs a command that prepares the shell. A startup file that fails does not stop it.
func (s *shell) runWords(ctx context.Context, words ...string) {
	_ = s.runner.Run(ctx, &syntax.Stmt{Cmd: &syntax.CallExpr{Args: simutil.Collect(words, quotedWord)}})
}

// interpret runs each statement as soon as it is whole, since a script on standard
// input waits for answers.
func (s *shell) interpret(ctx context.Context, script io.Reader) int {
	var last error
	input := &statementReader{ctx: ctx, r: io.MultiReader(script, strings.NewReader("\n"))}
	for again := true; again; {
		again = false
		s.prompt()
		parser := syntax.NewParser()
		for statements, err := range parser.InteractiveSeq(input) {
			if err != nil {
				last = interp.ExitStatus(s.Failf(2, "Syntax error: %v", err))
				again = s.interactive && errors.As(err, new(syntax.ParseError))
				break
			}
			if parser.Incomplete() {
				continue
			}
			input.taken = 0
			if len(statements) > 0 {
				var goOn bool
				goOn, last = s.runLine(ctx, statements)
				if !goOn {
					return exitStatus(last)
				}
			}
			s.prompt()
		}
	}
	_ = s.runner.Run(ctx, &syntax.File{Name: s.name}) // the end of a file runs the EXIT trap
	return exitStatus(last)
}

// runLine runs the statements of one line. At a prompt, ^C drops what is left of them.
func (s *shell) runLine(ctx context.Context, statements []*syntax.Stmt) (goOn bool, err error) {
	line := ctx
	if s.interactive {
		var interrupt context.CancelFunc
		line, interrupt = context.WithCancel(ctx)
		defer interrupt()
		s.TTY.onInterrupt(interrupt)
	}
	for _, statement := range statements {
		if s.successor != nil {
			markLast(statement, len(statements) == 1)
		}
		s.adapt(statement)
		err = s.runner.Run(line, statement)
		if line.Err() != nil {
			return ctx.Err() == nil, err
		}
		if s.runner.Exited() {
			return false, err
		}
	}
	return true, err
}

func (s *shell) prompt() {
	if !s.interactive {
		return
	}
	sign := "$"
	dir := s.runner.Dir
	if s.FS.UID == 0 {
		sign = "#"
	}
	if dir == s.Getenv("HOME") {
		dir = "~"
	}

	s.TTY.onInterrupt(func() {})
	fmt.Fprintf(s.Stderr, "%s@%s:%s%s ", s.Getenv("USER"), s.Machine.Hostname, dir, sign)
}

// statementReader bounds the text of one statement, whose tree the parser holds.
type statementReader struct {
	ctx   context.Context
	r     io.Reader
	taken int
}

func (s *statementReader) Read(p []byte) (int, error) {
	const maxStatement = 64 << 20
	if s.taken > maxStatement {
		return 0, errors.New("a statement is larger than the simulator allows")
	}
	n, err := s.r.Read(p)
	s.taken += n
	return n, cmp.Or(s.ctx.Err(), err)
}

func exitStatus(err error) int {
	var exit *interp.ExitError
	var status interp.ExitStatus
	switch {
	case err == nil:
		return 0
	case errors.As(err, &exit):
		return exit.Status()
	case errors.As(err, &status):
		return int(status)
	}
	return 1
}

// environ answers what the interpreter would otherwise ask the real machine, and gives the first values of
// the variables that it has no place for.
type environ struct {
	expand.Environ
	machine     *Machine
	user        vfs.View
	name, umask string
}

func (e *environ) Get(name string) expand.Variable {
	text := ""
	switch login, isTilde := strings.CutPrefix(name, "HOME "); {
	case isTilde && e.machine.User(login) != nil:
		text = e.machine.User(login).Home
	case isTilde:
		text = "~" + login
	case name == "UID" || name == "EUID":
		text = strconv.Itoa(e.user.UID)
	case name == nameVariable:
		text = e.name
	case name == umaskVariable:
		text = e.umask
	case name == "GID":
		text = strconv.Itoa(e.user.GID)
	case name != "HOME" || e.Environ.Get(name).IsSet():
		return e.Environ.Get(name)
	}
	return expand.Variable{Set: true, Kind: expand.String, Str: text}
}

// Each has the shell's name too, because a job or a pipeline knows only the variables that it lists.
func (e *environ) Each(yield func(string, expand.Variable) bool) {
	if yield(nameVariable, e.Get(nameVariable)) {
		e.Environ.Each(yield)
	}
}

// in returns p with the folder of the shell that called a handler.
func (p Process) in(ctx context.Context) Process {
	p.FS.Dir = interp.HandlerCtx(ctx).Dir
	return p
}

// child returns p with the folder and streams of the shell that called a handler.
func (p Process) child(ctx context.Context) Process {
	shell := interp.HandlerCtx(ctx)
	p.FS.Dir = shell.Dir
	p.Stdin = shell.Stdin
	p.Stdout = shell.Stdout
	p.Stderr = shell.Stderr
	if file, ok := p.Stdin.(*os.File); p.Stdin == nil || ok && file == nil {
		p.Stdin = strings.NewReader("")
	}
	return p
}

func (p Process) execFromShell(ctx context.Context, args []string) error {
	shell := interp.HandlerCtx(ctx)
	p = p.child(ctx)
	if args[0] == lastMark && len(args) > 1 {
		args = args[1:]
	} else {
		p.successor = nil
	}
	p.Env = nil
	for name := range shell.Env.Each {
		if v := shell.Env.Get(name); v.Exported && v.IsSet() {
			p.Env = append(p.Env, name+"="+v.String())
		}
	}
	p.Env = system.MergeEnv(p.Env)
	if mask, err := strconv.ParseUint(shell.Env.Get(umaskVariable).String(), 8, 32); err == nil {
		p.Umask = system.Perm(mask)
	}
	if !isDelivery(ctx) {
		p.doubtOperands(args)
	}
	if status := p.Exec(ctx, args...); status != 0 {
		return interp.ExitStatus(status)
	}
	return nil
}
