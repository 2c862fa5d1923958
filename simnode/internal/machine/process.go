package machine

import (
	"bytes"
	"cmp"
	"context"
	"debug/buildinfo"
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

	machine   *Machine
	life      context.Context // the world's at the login, so that nothing that is killed can leave an heir
	fs        vfs.View
	tty       *Terminal    // the controlling one, or nil
	shared    *sharedInput // behind Stdin, unless a shell has redirected that
	successor *successor   // or nil
	env       []string
	umask     system.Perm
	args      []string
	shell     string // how the shell that is starting a program begins its complaints
	depth     int    // how many programs started it
}

const (
	userPath = "/usr/local/bin:/usr/bin:/bin"
	rootPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

	maxDepth = 64

	statusCannotRun = 126
	statusNotFound  = 127
	statusKilled    = 137
)

// as returns p run by another user, with a fresh environment.
func (p Process) as(user *system.User) Process {
	p.fs = vfs.View{FS: p.machine.root.FS, UID: user.UID, GID: user.GID, Dir: p.fs.Dir}
	for _, group := range p.machine.groupsOf(user)[1:] {
		p.fs.Groups = append(p.fs.Groups, group.GID)
	}
	p.env = []string{"HOME=" + user.Home, "USER=" + user.Name, "LOGNAME=" + user.Name, "SHELL=" + user.Shell, "PATH=" + rootPath}
	return p
}

func (p Process) getenv(name string) string {
	text, _ := python.LookupEnv(p.env, name)
	return text
}

// find returns the path of a program, searching the folders in search unless the
// name has a slash.
func (p Process) find(name, search string) (string, error) {
	candidates := []string{name}
	if !strings.Contains(name, "/") {
		candidates = nil
		for dir := range strings.SplitSeq(search, ":") {
			candidates = append(candidates, cmp.Or(dir, ".")+"/"+name)
		}
	}
	var err error = system.ENOENT
	for _, file := range candidates {
		if info, missing := p.fs.Stat(file, true); missing == nil {
			if info.Kind == system.KindFile && p.fs.Access(file, vfs.Execute) == nil {
				return file, nil
			}
			err = system.EACCES
		} else if len(candidates) == 1 && errors.Is(missing, system.EACCES) {
			err = missing
		}
	}
	return "", err
}

// missing takes note of a program that was not found, and returns what to add to the
// complaint. One that the simulator could run is absent as it would be on a real host.
func (p Process) missing(name string) (hint string) {
	if _, known := programs()[path.Base(name)]; known || strings.HasPrefix(path.Base(name), "python") {
		return ""
	}
	p.machine.noteUnmodelled(path.Base(name))
	return " (the simulator models only the commands in /usr/bin and /usr/sbin; a fleet file can give replies for others)"
}

// exec runs a program, and says as a shell does why it could not.
func (p Process) exec(ctx context.Context, args ...string) int {
	file, err := p.find(args[0], p.getenv("PATH"))
	if errors.Is(err, system.ENOENT) {
		fmt.Fprintf(p.Stderr, "%s: %s: not found%s\n", cmp.Or(p.shell, "sh"), args[0], p.missing(args[0]))
		return statusNotFound
	} else if err != nil {
		fmt.Fprintf(p.Stderr, "%s: %s: %v\n", cmp.Or(p.shell, "sh"), args[0], err)
		return statusCannotRun
	}
	return p.start(ctx, file, args)
}

// start runs the executable file.
func (p Process) start(ctx context.Context, file string, args []string) int {
	const sharingAStack = 4 // a shell can take tens of megabytes, and a stack that overflows is fatal
	if p.depth < sharingAStack {
		return p.load(ctx, file, args)
	}
	status := make(chan int)
	go func() { status <- p.load(ctx, file, args) }()
	return <-status
}

func (p Process) load(ctx context.Context, file string, args []string) (status int) {
	p.args = args
	if p.depth++; p.depth > maxDepth {
		return p.failf(statusCannotRun, "programs are nested more than %d deep", maxDepth)
	} else if ctx.Err() != nil || p.life.Err() != nil {
		return statusKilled
	}
	defer func() { // a mistake in one program must not end the fleet
		if fault := recover(); fault != nil {
			status = p.failf(statusKilled, "internal error in the simulator: %v", fault)
		}
	}()
	if status, answered := p.reply(file); answered {
		return status
	}
	root := p.machine.root
	root.Dir = p.fs.Dir
	content, _ := root.ReadFile(file)
	if name, ok := bytes.CutPrefix(content, []byte(programMark)); ok {
		if !passesStatusOn(string(name)) {
			p.successor = nil
		}
		if t, known := programs()[string(name)]; known {
			return t.run(ctx, p)
		}
		return p.notModelled()
	}
	if bytes.HasPrefix(content, []byte("\x7fELF")) {
		return p.runBinary(ctx, content)
	}
	interpreter := []string{"/bin/sh"}
	if line, ok := bytes.CutPrefix(content[:min(len(content), 256)], []byte("#!")); ok {
		if line, _, _ = bytes.Cut(line, []byte("\n")); len(bytes.TrimSpace(line)) > 0 {
			interpreter = strings.Fields(string(line))
		}
	}
	return p.exec(ctx, slices.Concat(interpreter, []string{file}, args[1:])...)
}

// runBinary serves the agent in this process, if that is what the file is.
func (p Process) runBinary(ctx context.Context, content []byte) int {
	info, err := buildinfo.Read(bytes.NewReader(content))
	if err != nil || info.Main.Path != "shevek" || len(p.args) < 2 || p.args[1] != "agent" {
		p.machine.noteUnmodelled(path.Base(p.args[0]))
		return p.failf(statusCannotRun, "the simulator runs no real program but Shevek's agent")
	}
	if !strings.HasPrefix(p.args[len(p.args)-1], "--") { // it serves calls
		p.takeInput()
	}
	in, out := p.conversation()
	running := p
	running.tty, running.successor = nil, nil // it gives each command a session of its own
	return p.outlast(ctx, func(ctx context.Context) int {
		if err := agent.Serve(ctx, running.args[2:], in, out, running); err != nil {
			return running.failf(1, "%v", err)
		}
		return 0
	})
}

func (p Process) printf(format string, args ...any) { fmt.Fprintf(p.Stdout, format, args...) }

// failf prints a message under the program's name, and returns status.
func (p Process) failf(status int, format string, args ...any) int {
	fmt.Fprintf(p.Stderr, "%s: %s\n", path.Base(p.args[0]), fmt.Sprintf(format, args...))
	return status
}

// notModelled refuses a use of a program that the simulator does not know.
func (p Process) notModelled() int {
	p.machine.noteUnmodelled(path.Base(p.args[0]))
	return p.failf(statusNotFound, "the simulator does not model this use: %s", strings.Join(p.args[1:], " "))
}

// readAll is io.ReadAll for input that a client controls.
func readAll(r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, vfs.MaxFileSize+1))
	if len(data) > vfs.MaxFileSize {
		return nil, system.EFBIG
	}
	return data, err
}
