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

	"shevek/core/delivery"
	"shevek/core/system"
	"shevek/simnode/internal/vfs"
)

// Process is a program's place on a machine: its user, folder, environment and streams.
type Process struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer

	machine *Machine
	fs      vfs.View
	env     []string
	umask   system.Perm
	args    []string
	depth   int // how many programs started it
}

const (
	userPath = "/usr/local/bin:/usr/bin:/bin"
	rootPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

	maxDepth = 64

	statusCannotRun = 126
	statusNotFound  = 127
)

// Login returns the process that sshd would start for a user, with no streams.
func (m *Machine) Login(name string) (Process, bool) {
	user := m.user(name)
	if user == nil {
		return Process{}, false
	}
	p := Process{machine: m, umask: 0o022}.as(user)
	if p.fs.Dir = user.Home; p.fs.Access(user.Home, vfs.Execute) != nil {
		p.fs.Dir = "/"
	}
	if user.UID != 0 {
		p.env = system.MergeEnv(p.env, []string{"PATH=" + userPath})
	}
	return p, true
}

// as returns p run by another user, with a fresh environment.
func (p Process) as(user *system.User) Process {
	p.fs = vfs.View{FS: p.machine.root.FS, UID: user.UID, GID: user.GID, Dir: p.fs.Dir}
	p.env = []string{"HOME=" + user.Home, "USER=" + user.Name, "LOGNAME=" + user.Name, "SHELL=" + user.Shell, "PATH=" + rootPath}
	return p
}

// Shell runs a command line, or with "" the script on standard input.
func (p Process) Shell(ctx context.Context, command string) int {
	if command == "" {
		return p.exec(ctx, "/bin/sh")
	}
	return p.exec(ctx, "/bin/sh", "-c", command)
}

func (p Process) getenv(name string) string {
	text, _ := system.LookupEnv(p.env, name)
	return text
}

// program is a command that the simulator models. It returns its exit status.
type program func(ctx context.Context, p Process) int

// programMark starts the file of a modelled program, and its name follows.
const programMark = "\x7fSIM "

func (m *Machine) addProgram(file, name string) error {
	return m.WriteFile(file, programMark+name, 0o755)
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
		}
	}
	return "", err
}

// exec runs a program, and says as a shell does why it could not.
func (p Process) exec(ctx context.Context, args ...string) int {
	file, err := p.find(args[0], p.getenv("PATH"))
	if errors.Is(err, system.ENOENT) {
		fmt.Fprintf(p.Stderr, "sh: %s: not found (the simulator models only the commands in /usr/bin and /usr/sbin)\n", args[0])
		return statusNotFound
	} else if err != nil {
		fmt.Fprintf(p.Stderr, "sh: %s: %v\n", args[0], err)
		return statusCannotRun
	}
	return p.start(ctx, file, args)
}

// start runs the executable file.
func (p Process) start(ctx context.Context, file string, args []string) int {
	p.args = args
	if p.depth++; p.depth > maxDepth {
		return p.failf(statusCannotRun, "programs are nested more than %d deep", maxDepth)
	}
	root := p.machine.root
	root.Dir = p.fs.Dir
	content, _ := root.ReadFile(file)
	if name, ok := bytes.CutPrefix(content, []byte(programMark)); ok && programs()[string(name)] != nil {
		return programs()[string(name)](ctx, p)
	}
	if bytes.HasPrefix(content, []byte("\x7fELF")) {
		return p.runBinary(ctx, content)
	}
	interpreter := []string{"/bin/sh"}
	if line, ok := bytes.CutPrefix(content, []byte("#!")); ok {
		line, _, _ = bytes.Cut(line, []byte("\n"))
		interpreter = strings.Fields(string(line))
	}
	return p.exec(ctx, slices.Concat(interpreter, []string{file}, args[1:])...)
}

// runBinary serves the agent in this process, if that is what the file is.
func (p Process) runBinary(ctx context.Context, content []byte) int {
	info, err := buildinfo.Read(bytes.NewReader(content))
	if err != nil || info.Main.Path != "shevek" || len(p.args) < 2 || p.args[1] != "agent" {
		return p.failf(statusCannotRun, "the simulator runs no real program but Shevek's agent")
	}
	if err := delivery.Serve(ctx, p.args[2:], p.Stdin, p.Stdout, p); err != nil {
		return p.failf(1, "%v", err)
	}
	return 0
}

func (p Process) printf(format string, args ...any) { fmt.Fprintf(p.Stdout, format, args...) }

// failf prints a message under the program's name, and returns status.
func (p Process) failf(status int, format string, args ...any) int {
	fmt.Fprintf(p.Stderr, path.Base(p.args[0])+": "+format+"\n", args...)
	return status
}

// notModelled refuses a use of a program that the simulator does not know.
func (p Process) notModelled() int {
	return p.failf(statusNotFound, "the simulator does not model this use: %s", strings.Join(p.args[1:], " "))
}

// options are a program's short options, each with its values, and its operands.
type options struct {
	set      map[rune][]string
	operands []string
}

func (o options) has(letter rune) bool { return o.set[letter] != nil }

func (o options) value(letter rune) string {
	if values := o.set[letter]; len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

// withOptions makes a program that takes the options in spec, as getopt has them.
func withOptions(spec string, run func(context.Context, Process, options) int) program {
	return func(ctx context.Context, p Process) int {
		o, args := options{set: map[rune][]string{}}, p.args[1:]
		for len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' {
			word := args[0][1:]
			if args = args[1:]; word == "-" {
				break
			}
			for i, letter := range word {
				if letter == ':' || !strings.ContainsRune(spec, letter) {
					return p.notModelled()
				}
				if !strings.Contains(spec, string(letter)+":") {
					o.set[letter] = []string{""}
					continue
				}
				text := word[i+1:]
				if text == "" && len(args) > 0 {
					text, args = args[0], args[1:]
				}
				o.set[letter] = append(o.set[letter], text)
				break
			}
		}
		o.operands = args
		return run(ctx, p, o)
	}
}

// each runs do on every path, reports those that fail, and returns the exit status.
func (p Process) each(paths []string, do func(string) error) int {
	status := 0
	for _, name := range paths {
		if err := do(name); err != nil {
			status = p.failf(1, "%s: %v", name, err)
		}
	}
	return status
}

// eachInput is each for the content of files, or of standard input if none is named.
func (p Process) eachInput(paths []string, do func(name string, content io.Reader) error) int {
	if len(paths) == 0 {
		paths = []string{"-"}
	}
	return p.each(paths, func(name string) error {
		if name == "-" {
			return do(name, p.Stdin)
		}
		data, err := p.fs.ReadFile(name)
		if err != nil {
			return err
		}
		return do(name, bytes.NewReader(data))
	})
}
