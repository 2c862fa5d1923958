package machine

import (
	"io"
	"path"
	"strings"

	"shevek/simnode/internal/simutil"
)

// Reply answers a command in place of a program.
type Reply struct {
	Command        string // a name or path, and a pattern of the arguments
	Stdout, Stderr string
	Status         int
}

// addReplies gives each reply a program to be found, unless there is one.
func (m *Machine) addReplies() error {
	for _, reply := range m.Spec.Replies {
		file, _, _ := strings.Cut(reply.Command, " ")
		if _, err := (Process{FS: m.Root}).Find(file, RootPath); err == nil {
			continue
		}
		if !path.IsAbs(file) {
			file = "/usr/bin/" + file
		}
		if err := m.addProgram(file, "reply"); err != nil {
			return err
		}
	}
	return nil
}

// reply gives the first reply that fits the process, which is to run file.
func (p Process) reply(file string) (status int, answered bool) {
	for _, reply := range p.Machine.Spec.Replies {
		name, pattern, _ := strings.Cut(reply.Command, " ")
		if name != path.Base(file) && (!path.IsAbs(name) || p.Real(name) != p.Real(file)) {
			continue
		}
		if args := strings.Join(p.Args[1:], " "); simutil.Wildcard(pattern, args) || strings.HasSuffix(pattern, " *") && simutil.Wildcard(pattern, args+" ") {
			_, _ = io.WriteString(p.Stdout, reply.Stdout)
			_, _ = io.WriteString(p.Stderr, reply.Stderr)
			return reply.Status, true
		}
	}
	return 0, false
}
