package container

import (
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
)

// watcher is a process that removes what a fleet has made once nobody holds its pipe. The kernel
// closes that however this program ends, so there is one way to remove containers, and no signal to catch.
type watcher struct {
	pipe *os.File
	wait func()
}

// Its arguments are the engine and a filter. It is told a word a line, and lists networks only if there may be any.
const watcherScript = `trap '' HUP INT QUIT PIPE TERM
networks=
while read -r word; do
	case $word in keep) exit;; network) networks=yes;; esac
done
ids=$("$1" ps --all --quiet --filter "$2" 2>/dev/null)
[ -z "$ids" ] || "$1" rm --force --volumes $ids
[ -z "$networks" ] || ids=$("$1" network ls --quiet --filter "$2" 2>/dev/null)
[ -z "$networks" ] || [ -z "$ids" ] || "$1" network rm $ids`

func startWatcher(engine, filter string) (*watcher, error) {
	input, pipe, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer input.Close()
	cmd := exec.Command("/bin/sh", "-c", watcherScript, "shevek-watcher", engine, filter)
	cmd.Stdin = input
	cmd.Stderr = os.Stderr // what cannot be removed must be heard of, also when this program has gone
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		_ = pipe.Close()
		return nil, err
	}
	return &watcher{pipe: pipe, wait: sync.OnceFunc(func() { _ = cmd.Wait() })}, nil
}

// outlast returns a command that the watcher waits for. Were it to be interrupted, or to outlive the watcher,
// the engine could go on to make what nobody removes. The engine itself gets no pipe to pass on to its daemons.
func (w *watcher) outlast(argv []string) *exec.Cmd {
	cmd := exec.Command("/bin/sh", append([]string{"-c", `"$@" 3>&-; exit`, "sh"}, argv...)...)
	cmd.ExtraFiles = []*os.File{w.pipe}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd
}

func (w *watcher) tell(word string) { _, _ = io.WriteString(w.pipe, word+"\n") } // it may have been dismissed

// expectNetwork must be called before one is made.
func (w *watcher) expectNetwork() { w.tell("network") }

// dismiss has it remove nothing.
func (w *watcher) dismiss() { w.tell("keep") }

// release has it begin.
func (w *watcher) release() { _ = w.pipe.Close() }
