package machine

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"

	"shevek/core/system"
)

// umaskVariable mirrors the interpreter's umask, which handlers cannot see.
const umaskVariable = "__sim_umask"

// runShell is sh and bash.
func runShell(ctx context.Context, p Process, o options) int {
	script, name, params := p.Stdin, p.args[0], o.operands
	switch {
	case o.has('c') && len(params) == 0:
		return p.failf(2, "-c requires an argument")
	case o.has('c'):
		if script, params = strings.NewReader(params[0]), params[1:]; len(params) > 0 {
			name, params = params[0], params[1:]
		}
	case len(params) > 0 && !o.has('s'):
		data, err := p.fs.ReadFile(params[0])
		if err != nil {
			return p.failf(2, "cannot open %s: %v", params[0], err)
		}
		script, name, params = bytes.NewReader(data), params[0], params[1:]
	}
	setup := []string{"--"}
	for _, letter := range "eu" {
		if o.has(letter) {
			setup = slices.Insert(setup, 0, "-"+string(letter))
		}
	}
	runner, err := p.newRunner(ctx, append(setup, params...))
	if err != nil {
		return p.failf(2, "%v", err)
	}
	return p.interpret(ctx, runner, script, name)
}

func (p Process) newRunner(ctx context.Context, params []string) (*interp.Runner, error) {
	runner, err := interp.New(
		interp.Env(environ{expand.ListEnviron(p.env...), p}), interp.Dir("/"), interp.Params(params...),
		interp.StdIO(p.Stdin, p.Stdout, p.Stderr), interp.BackgroundContext(ctx),
		interp.CallHandler(p.adaptBuiltin), interp.OpenHandler(p.open), interp.StatHandler(p.stat), interp.ReadDirHandler2(p.readDir),
		interp.ExecHandlers(func(interp.ExecHandlerFunc) interp.ExecHandlerFunc { return p.execFromShell }),
		interp.AccessHandler(func(ctx context.Context, name string, mode interp.AccessMode) error {
			return p.in(ctx).fs.Access(name, system.Perm(mode))
		}),
		interp.ProcSubstHandler(func(context.Context, syntax.ProcOperator) (*interp.ProcSubstFile, error) {
			return nil, errors.New("the simulator does not model process substitution")
		}),
	)
	if err != nil {
		return nil, err
	}
	runner.Dir = p.fs.Dir // interp.Dir would look for it on the real machine
	prelude, err := syntax.NewParser().Parse(strings.NewReader(fmt.Sprintf("umask %03o", p.umask)), "")
	if err != nil {
		return nil, err
	}
	return runner, runner.Run(ctx, prelude.Stmts[0])
}

// interpret runs each statement as soon as it is whole, since a script on standard
// input waits for answers.
func (p Process) interpret(ctx context.Context, runner *interp.Runner, script io.Reader, name string) int {
	parser := syntax.NewParser()
	var last error
	for statements, err := range parser.InteractiveSeq(io.MultiReader(script, strings.NewReader("\n"))) {
		if err != nil {
			return p.failf(2, "Syntax error: %v", err)
		}
		if parser.Incomplete() {
			continue
		}
		for _, statement := range statements {
			if last = runner.Run(ctx, statement); runner.Exited() || ctx.Err() != nil {
				return exitStatus(last)
			}
		}
	}
	_ = runner.Run(ctx, &syntax.File{Name: name}) // the end of a file runs the EXIT trap
	return exitStatus(last)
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

// environ answers what the interpreter would otherwise ask the real machine.
type environ struct {
	expand.Environ
	p Process
}

func (e environ) Get(name string) expand.Variable {
	text := ""
	switch login, isTilde := strings.CutPrefix(name, "HOME "); {
	case isTilde && e.p.machine.user(login) != nil:
		text = e.p.machine.user(login).Home
	case isTilde:
		text = "~" + login
	case name == "UID" || name == "EUID":
		text = strconv.Itoa(e.p.fs.UID)
	case name == "GID":
		text = strconv.Itoa(e.p.fs.GID)
	case name != "HOME" || e.Environ.Get(name).IsSet():
		return e.Environ.Get(name)
	}
	return expand.Variable{Set: true, Kind: expand.String, Str: text}
}

// in returns p with the folder of the shell that called a handler.
func (p Process) in(ctx context.Context) Process {
	p.fs.Dir = interp.HandlerCtx(ctx).Dir
	return p
}

func (p Process) execFromShell(ctx context.Context, args []string) error {
	shell := interp.HandlerCtx(ctx)
	p.fs.Dir, p.Stdin, p.Stdout, p.Stderr, p.env = shell.Dir, shell.Stdin, shell.Stdout, shell.Stderr, nil
	if file, ok := p.Stdin.(*os.File); p.Stdin == nil || ok && file == nil {
		p.Stdin = strings.NewReader("")
	}
	for name := range shell.Env.Each {
		if v := shell.Env.Get(name); v.Exported && v.IsSet() {
			p.env = append(p.env, name+"="+v.String())
		}
	}
	p.env = system.MergeEnv(p.env)
	if mask, err := strconv.ParseUint(shell.Env.Get(umaskVariable).String(), 8, 32); err == nil {
		p.umask = system.Perm(mask)
	}
	if status := p.exec(ctx, args...); status != 0 {
		return interp.ExitStatus(status)
	}
	return nil
}

// adaptBuiltin rewrites the builtins that would consult the real machine, or that
// the interpreter lacks.
func (p Process) adaptBuiltin(ctx context.Context, args []string) ([]string, error) {
	p = p.in(ctx)
	switch last := args[len(args)-1]; {
	case args[0] == "umask" && len(args) == 2:
		return []string{"eval", "command umask " + system.Quote(last) + " && " + umaskVariable + "=$(command umask)"}, nil
	case args[0] == "trap" && len(args) > 2: // no signal ever comes
		if slices.Contains(args[2:], "EXIT") || slices.Contains(args[2:], "0") {
			return []string{"trap", args[1], "EXIT"}, nil
		}
		return []string{":"}, nil
	case args[0] == "cd" && len(args) == 3 && args[1] == "-P":
		real, _ := p.fs.Real(last)
		return []string{"cd", cmp.Or(real, last)}, nil
	case args[0] == "pwd" && last == "-P":
		real, _ := p.fs.Real(".")
		return []string{"printf", `%s\n`, real}, nil
	case args[0] == "type" && len(args) > 1 || args[0] == "command" && len(args) > 2 && args[1] == "-v":
		file, err := p.find(last, interp.HandlerCtx(ctx).Env.Get("PATH").String())
		if err != nil {
			return []string{"false"}, nil
		}
		return []string{"printf", `%s\n`, file}, nil
	}
	return args, nil
}

type openFile struct {
	io.Reader
	io.Writer
}

func (openFile) Close() error { return nil }

func (p Process) open(ctx context.Context, name string, flag int, perm os.FileMode) (io.ReadWriteCloser, error) {
	view, file := p.in(ctx).fs, openFile{strings.NewReader(""), io.Discard}
	var err error
	if flag&(os.O_WRONLY|os.O_RDWR) != 0 {
		file.Writer, err = view.OpenWriter(name, flag, system.Perm(perm))
	} else {
		var data []byte
		data, err = view.ReadFile(name)
		file.Reader = bytes.NewReader(data)
	}
	if err != nil {
		return nil, &fs.PathError{Op: "cannot open", Path: name, Err: err}
	}
	return file, nil
}

func (p Process) stat(_ context.Context, name string, follow bool) (fs.FileInfo, error) {
	info, err := p.fs.Stat(name, follow) // the interpreter gives absolute paths
	if err != nil {
		return nil, &fs.PathError{Op: "stat", Path: name, Err: err}
	}
	return fileInfo{path.Base(name), info, p}, nil
}

func (p Process) readDir(ctx context.Context, dir string) ([]fs.DirEntry, error) {
	names, err := p.fs.List(dir)
	if errors.Is(err, system.ENOTDIR) {
		err = syscall.ENOTDIR // which the interpreter looks for
	}
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: dir, Err: err}
	}
	var entries []fs.DirEntry
	for _, name := range names {
		if info, err := p.stat(ctx, dir+"/"+name, false); err == nil {
			entries = append(entries, fs.FileInfoToDirEntry(info))
		}
	}
	return entries, nil
}

type fileInfo struct {
	name string
	info system.Info
	p    Process
}

func (f fileInfo) Name() string       { return f.name }
func (f fileInfo) Size() int64        { return f.info.Size }
func (f fileInfo) ModTime() time.Time { return f.info.Mtime }
func (f fileInfo) IsDir() bool        { return f.info.Kind == system.KindDir }

func (f fileInfo) Mode() fs.FileMode {
	kinds := [...]fs.FileMode{system.KindDir: fs.ModeDir, system.KindLink: fs.ModeSymlink, system.KindChar: fs.ModeDevice | fs.ModeCharDevice}
	return kinds[f.info.Kind] | fs.FileMode(f.info.Perm&0o777)
}

// Sys serves test's -O and -G, which compare the owner with the real user: the ids
// equal the real ones just when they are the simulated process's.
func (f fileInfo) Sys() any {
	return &syscall.Stat_t{Uid: uint32(os.Getuid() + f.info.UID - f.p.fs.UID), Gid: uint32(os.Getgid() + f.info.GID - f.p.fs.GID)}
}
