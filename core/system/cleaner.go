package system

import (
	_ "embed"
	"fmt"
	"io"
	"os/exec"
	"sync"
	"syscall"

	"shevek/core/python/shlex"
)

// Cleaner clears up after a session that could not: one that was killed, or lost its
// connection. It is an sh beside the session, so it outlives even SIGKILL. No method
// costs a round trip, and on a node that can have no cleaner they do nothing.
type Cleaner interface {
	// OnDisconnect has a POSIX shell script run, in the working folder, when the session ends,
	// unless forget has been called. The script must be harmless at any time until then.
	OnDisconnect(script string) (forget func())
	// Note leaves word on the node that the session is about to make temporary files whose paths
	// start with prefix, for a later run to remove if the cleaner dies too. See ParseNote for the names
	// that count. Under a shell, forget takes effect with the next request or OnDisconnect's forget.
	Note(prefix string) (forget func())
	// CancelCleanups forgets every script, and lends the notes. It is the last use of a session, and
	// holds once a later Read has been answered.
	CancelCleanups()
}

//go:embed cleaner.sh
var cleanerFunctions string

// ShellWithCleaner is a command line that starts the sh for a Shell, with a cleaner on its
// descriptor 3. Where descriptors above 2 may be lacking, it starts a plain one. The cleaner leaves the
// process group, to which sudo sends SIGKILL when it loses its other half.
const ShellWithCleaner = `if [ -d /dev/fd ]; then { { /bin/sh -s with-cleaner 3>&1 >&4 4>&-; echo _end; } | $(command -v setsid) /bin/sh >/dev/null 4>&-; } 4>&1; ` +
	`else /bin/sh; fi 2>/dev/null`

// slots numbers the scripts that a cleaner keeps, from 1.
type slots struct {
	mu   sync.Mutex
	top  int
	free []int
}

// keep has tell give the cleaner a script, and has forget tell it to drop that.
func (s *slots) keep(script string, tell func(line string)) (forget func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.free) == 0 {
		s.top++
		s.free = append(s.free, s.top)
	}
	slot := s.free[len(s.free)-1]
	s.free = s.free[:len(s.free)-1]
	tell(fmt.Sprintf("_keep %d %s", slot, shlex.Quote(script)))
	return sync.OnceFunc(func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		tell(fmt.Sprintf("_keep %d ''", slot))
		s.free = append(s.free, slot)
	})
}

// osCleaner starts its process when there is first something to keep.
type osCleaner struct {
	slots slots

	mu    sync.Mutex
	cmd   *exec.Cmd
	input io.WriteCloser // nil if it could not start
}

func (w *osCleaner) OnDisconnect(script string) func() { return w.slots.keep(script, w.tell) }

func (w *osCleaner) CancelCleanups() {
	w.tell("_cancel")
	lendLocalNotes()
}

func (w *osCleaner) tell(line string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.cmd == nil {
		w.cmd = exec.Command("/bin/sh")
		line = withoutComments(cleanerFunctions) + line
		w.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
		if input, err := w.cmd.StdinPipe(); err == nil && w.cmd.Start() == nil {
			w.input = input
		}
	}
	if w.input != nil {
		_, _ = io.WriteString(w.input, line+"\n") // no task fails for want of a cleaner
	}
}

func (w *osCleaner) close() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.input != nil {
		_ = w.input.Close()
		_ = w.cmd.Wait()
	}
	w.cmd = nil
	w.input = nil
}

func (s *Shell) tell(line string) { s.sendLater("_tell " + shlex.Quote(line)) }

// sendLater has the shell run a line, which must print nothing, ahead of the next request.
func (s *Shell) sendLater(line string) {
	s.untold.Lock()
	defer s.untold.Unlock()
	s.untold.script += line + "\n"
}

// takeUntold returns what must go ahead of the next request.
func (s *Shell) takeUntold() (script string) {
	s.untold.Lock()
	defer s.untold.Unlock()
	script = s.untold.script
	s.untold.script = ""
	return script
}

func (s shellSystem) OnDisconnect(script string) func() {
	forget := s.slots.keep(script, s.tell)
	return func() {
		forget()
		s.Flush()
	}
}

func (s shellSystem) CancelCleanups() {
	s.tell("_cancel")
	s.sendLater("_lend " + notesPrefix + " " + lentOwner)
}
