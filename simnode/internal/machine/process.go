package machine

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"shevek/core/delivery/agent"
	"shevek/core/python"
	"shevek/core/system"
	"shevek/simnode/internal/vfs"
)

// Process is a program's place on a machine: its user, folder, environment and streams.
type Process struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// OnRequest, if set, is called each time that a shell or agent which takes its orders
	// from Stdin is sent more after having answered. With false its input ends there.
	OnRequest func() bool

	Machine     *Machine
	Life        context.Context // the world's at the login, so that nothing that is killed can leave an heir
	FS          vfs.View
	TTY         *Terminal    // the controlling one, or nil
	shared      *sharedInput // behind Stdin, unless a shell has redirected that
	successor   *successor   // or nil
	endWatch    func()       // of the login that it is part of, or nil
	descriptors *descriptors // of the nearest shell, or nil
	Env         []string
	Umask       system.Perm
	Args        []string
	shell       string // how the shell that is starting a program begins its complaints
	depth       int    // how many programs started it
}

const (
	userPath = "/usr/local/bin:/usr/bin:/bin"
	RootPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

	MaxDepth = 64

	StatusCannotRun = 126
	StatusNotFound  = 127
	StatusKilled    = 137
)

// As returns p run by another user, with a fresh environment.
func (p Process) As(user *system.User) Process {
	p.FS = vfs.View{FS: p.Machine.Root.FS, UID: user.UID, GID: user.GID, Dir: p.FS.Dir}
	for _, group := range p.Machine.GroupsOf(user)[1:] {
		p.FS.Groups = append(p.FS.Groups, group.GID)
	}
	p.Env = []string{"HOME=" + user.Home, "USER=" + user.Name, "LOGNAME=" + user.Name, "SHELL=" + user.Shell, "PATH=" + RootPath}
	return p
}

// Getenv returns a variable of the environment, or "".
func (p Process) Getenv(name string) string {
	text, _ := python.LookupEnv(p.Env, name)
	return text
}

// Find returns the path of a program, searching the folders in search unless the
// name has a slash.
func (p Process) Find(name, search string) (string, error) {
	const usualFolders = 16 // so many fit on the stack
	candidates := append(make([]string, 0, usualFolders), name)
	if !strings.Contains(name, "/") {
		candidates = candidates[:0]
		for dir := range strings.SplitSeq(search, ":") {
			candidates = append(candidates, cmp.Or(dir, ".")+"/"+name)
		}
	}
	var err error = system.ENOENT
	for _, file := range candidates {
		if info, missing := p.FS.Stat(file, true); missing == nil {
			if info.Kind == system.KindFile && p.FS.Access(file, vfs.Execute) == nil {
				return file, nil
			}
			err = system.EACCES
		} else if len(candidates) == 1 && errors.Is(missing, system.EACCES) {
			err = missing
		}
	}
	return "", err
}

// Missing takes note of a program that was not found, and returns what to add to the
// complaint. One that the simulator could run, or whose path no new host has, is absent as it
// would be on a real one.
func (p Process) Missing(name string) (hint string) {
	if p.Machine.isReallyAbsent(path.Base(name)) || path.IsAbs(name) && !p.Machine.lacks(name) {
		return ""
	}
	p.Machine.NoteUnmodelled(path.Base(name))
	return " (the simulator models only the commands in /usr/bin and /usr/sbin; a fleet file can give replies for others)"
}

// Exec runs a program, and says as a shell does why it could not.
func (p Process) Exec(ctx context.Context, args ...string) int {
	file, err := p.Find(args[0], p.Getenv("PATH"))
	if errors.Is(err, system.ENOENT) {
		fmt.Fprintf(p.Stderr, "%s: %s: not found%s\n", cmp.Or(p.shell, "sh"), args[0], p.Missing(args[0]))
		return StatusNotFound
	} else if err != nil {
		fmt.Fprintf(p.Stderr, "%s: %s: %v\n", cmp.Or(p.shell, "sh"), args[0], err)
		return StatusCannotRun
	}
	return p.Start(ctx, file, args)
}

// Start runs the executable file.
func (p Process) Start(ctx context.Context, file string, args []string) int {
	const sharingAStack = 4 // a shell can take tens of megabytes, and a stack that overflows is fatal
	if p.depth < sharingAStack {
		return p.load(ctx, file, args)
	}
	status := make(chan int)
	go func() { status <- p.load(ctx, file, args) }()
	return <-status
}

func (p Process) load(ctx context.Context, file string, args []string) (status int) {
	p.Args = args
	p.depth++
	if p.depth > MaxDepth {
		return p.Failf(StatusCannotRun, "programs are nested more than %d deep", MaxDepth)
	} else if ctx.Err() != nil || p.Life.Err() != nil {
		return StatusKilled
	}
	defer func() { // a mistake in one program must not end the fleet
		if fault := recover(); fault != nil {
			status = p.Failf(StatusKilled, "internal error in the simulator: %v", fault)
		}
	}()
	if status, answered := p.reply(file); answered {
		return status
	}
	root := p.Machine.Root
	root.Dir = p.FS.Dir
	content, _ := root.ReadFile(file)
	if name, ok := bytes.CutPrefix(content, []byte(ProgramMark)); ok {
		if !passesStatusOn(string(name)) {
			p.successor = nil
		}
		if p.endWatch != nil && !restsOnFiles(string(name)) {
			p.SpoilLogin()
		}
		if t, known := p.Machine.world.programs[string(name)]; known {
			p.doubtUnpackaged(string(name))
			p.doubtInContainer(string(name))
			p.doubtEffect(string(name))
			return t.Run(ctx, p)
		}
		return p.NotModelled()
	}
	if bytes.HasPrefix(content, []byte("\x7fELF")) {
		return p.runBinary(ctx, content)
	}
	interpreter := []string{"/bin/sh"}
	if line, ok := bytes.CutPrefix(content[:min(len(content), 256)], []byte("#!")); ok {
		line, _, _ = bytes.Cut(line, []byte("\n"))
		if len(bytes.TrimSpace(line)) > 0 { // to the kernel, a carriage return is part of a word
			interpreter = strings.FieldsFunc(string(line), func(r rune) bool { return r == ' ' || r == '\t' })
		}
	}
	if strings.HasSuffix(interpreter[0], "\r") {
		return p.Failf(StatusNotFound, "not found")
	}
	return p.Exec(ctx, slices.Concat(interpreter, []string{file}, args[1:])...)
}

// runBinary serves the agent in this process, if that is what the file is.
func (p Process) runBinary(ctx context.Context, content []byte) int {
	if !p.Machine.isShevek(content) || len(p.Args) < 2 || p.Args[1] != "agent" {
		p.Machine.NoteUnmodelled(path.Base(p.Args[0]))
		return p.Failf(StatusCannotRun, "the simulator runs no real program but Shevek's agent")
	}
	if !strings.HasPrefix(p.Args[len(p.Args)-1], "--") { // it serves calls
		p.takeInput()
	}
	p.endLogin()
	in, out := p.conversation()
	running := p
	running.TTY = nil
	running.successor = nil // it gives each command a session of its own
	return p.outlast(ctx, func(ctx context.Context) int {
		if err := agent.Serve(ctx, running.Args[2:], in, out, running); err != nil {
			return running.Failf(1, "%v", err)
		}
		return 0
	})
}

// Printf writes to standard output.
func (p Process) Printf(format string, args ...any) { fmt.Fprintf(p.Stdout, format, args...) }

// Failf prints a message under the program's name, and returns status.
func (p Process) Failf(status int, format string, args ...any) int {
	fmt.Fprintf(p.Stderr, "%s: %s\n", path.Base(p.Args[0]), fmt.Sprintf(format, args...))
	return status
}

// NotModelled refuses a use of a program that the simulator does not know.
func (p Process) NotModelled() int {
	name := path.Base(p.Args[0])
	p.Machine.countUnmodelled(name)
	p.Doubt("this use of " + name + " is not modelled")
	return p.Failf(StatusNotFound, "the simulator does not model this use: %s", strings.Join(p.Args[1:], " "))
}

// ReadAll is io.ReadAll for input that a client controls.
func ReadAll(r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, vfs.MaxFileSize+1))
	if len(data) > vfs.MaxFileSize {
		return nil, system.EFBIG
	}
	return data, err
}
