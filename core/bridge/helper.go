package bridge

import (
	"bytes"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"shevek/core/confine"
	"shevek/core/value"
)

//go:embed python/*.py
var helperCode embed.FS

// loadHelper makes a package of the sources on standard input, and runs it.
const loadHelper = `import importlib.util as u, json, sys
sys.path[:] = [p for p in sys.path if p]
sources = json.load(sys.stdin)
class Finder:
    def find_spec(self, name, path=None, target=None):
        if name.split(".")[0] == "shevek": return u.spec_from_loader(name, self, is_package=name == "shevek")
    def create_module(self, spec): pass
    def exec_module(self, m): exec(compile(sources.get(m.__name__, ""), "<%s>" % m.__name__, "exec"), m.__dict__)
sys.meta_path.insert(0, Finder())
from shevek import main
main.serve()`

// statusNoCore is how the helper exits if it cannot import ansible.
const statusNoCore = 3

// helper is the process that forks workers. It takes a socket for each over control.
type helper struct {
	cmd     *exec.Cmd
	control *net.UnixConn

	mu      sync.Mutex
	idle    []*worker
	workers map[*worker]bool
}

// helper returns the one that runs under a guard, which may be nil.
func (b *Bridge) helper(guard *confine.Guard) (*helper, error) {
	started := b.helpers.get(guard, func() outcome[*helper] {
		h, err := b.start(guard)
		return outcome[*helper]{h, err}
	})
	return started.value, started.err
}

// start tries each Python in turn.
func (b *Bridge) start(guard *confine.Guard) (*helper, error) {
	pythons := b.interpreters()
	if core := b.Core(); core != nil {
		pythons = slices.Insert(slices.DeleteFunc(pythons, func(p string) bool { return p == core.Python }), 0, core.Python)
	}
	var broken error
	for _, python := range pythons {
		h, err := b.startWith(python, guard)
		if err == nil {
			b.mu.Lock()
			defer b.mu.Unlock()
			b.running = append(b.running, h)
			return h, nil
		} else if broken == nil && !errors.Is(err, ErrNoCore) {
			broken = err
		}
	}
	if broken != nil {
		return nil, broken
	}
	return nil, ErrNoCore
}

func socketPair() (ours *net.UnixConn, theirs *os.File, err error) {
	syscall.ForkLock.RLock()
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err == nil {
		syscall.CloseOnExec(pair[0])
		syscall.CloseOnExec(pair[1])
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, nil, err
	}
	file := os.NewFile(uintptr(pair[0]), "bridge")
	defer file.Close()
	conn, err := net.FileConn(file)
	ours, _ = conn.(*net.UnixConn)
	return ours, os.NewFile(uintptr(pair[1]), "bridge"), err
}

func (b *Bridge) startWith(python string, guard *confine.Guard) (*helper, error) {
	sources := map[string]string{}
	files, _ := helperCode.ReadDir("python")
	for _, file := range files {
		text, _ := helperCode.ReadFile("python/" + file.Name())
		sources["shevek."+strings.TrimSuffix(file.Name(), ".py")] = string(text)
	}
	input, _ := json.Marshal(sources) // strings always have a form
	control, theirs, err := socketPair()
	if err != nil {
		return nil, err
	}
	var said bytes.Buffer
	cmd := exec.Command(python, "-c", loadHelper)
	cmd.Dir = b.Dir
	cmd.Env = b.helperEnv()
	cmd.Stdin = bytes.NewReader(input)
	cmd.Stdout = &said
	cmd.Stderr = &said
	cmd.ExtraFiles = []*os.File{theirs}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.WaitDelay = time.Second
	err = guard.Start(cmd)
	_ = theirs.Close()
	if err != nil {
		_ = control.Close()
		return nil, fmt.Errorf("Cannot start %s: %w", python, err)
	}
	h := &helper{cmd: cmd, control: control, workers: map[*worker]bool{}}
	_ = control.SetReadDeadline(time.Now().Add(2 * time.Minute))
	if _, err = control.Read(make([]byte, 1)); err == nil {
		return h, nil
	} else if errors.Is(err, os.ErrDeadlineExceeded) {
		_ = cmd.Process.Kill()
	}
	_ = control.Close()
	_ = cmd.Wait()
	if cmd.ProcessState.ExitCode() == statusNoCore {
		return nil, ErrNoCore
	}
	return nil, value.Problemf(nil, "The ansible-core of %s does not load: %s", python, strings.TrimSpace(said.String())).
		WithRemedy("Set SHEVEK_PYTHON to a Python whose ansible-core works.")
}

// helperEnv makes Ansible find what Shevek has found.
func (b *Bridge) helperEnv() []string {
	env := append(slices.Clone(b.Env), "ANSIBLE_COLLECTIONS_PATH="+strings.Join(b.CollectionRoots(), ":"),
		"ANSIBLE_LIBRARY="+strings.Join(b.PluginPaths[Modules], ":"), "ANSIBLE_VERBOSITY="+strconv.Itoa(b.Verbosity), "ANSIBLE_LOG_PATH=/dev/null")
	if b.ConfigFile != "" {
		env = append(env, "ANSIBLE_CONFIG="+b.ConfigFile)
	}
	return env
}

// take returns an idle worker, or a new one.
func (h *helper) take() (*worker, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if last := len(h.idle) - 1; last >= 0 {
		w := h.idle[last]
		h.idle = h.idle[:last]
		return w, nil
	}
	ours, theirs, err := socketPair()
	if err != nil {
		return nil, err
	}
	_, _, err = h.control.WriteMsgUnix([]byte{0}, syscall.UnixRights(int(theirs.Fd())), nil)
	_ = theirs.Close()
	var w *worker
	if err == nil {
		w, err = greet(ours)
	}
	if err != nil {
		_ = ours.Close()
		return nil, fmt.Errorf("The Python helper has ended: %w", err)
	}
	h.workers[w] = true
	return w, nil
}

// giveBack keeps a worker for the next call, or ends one that is out of step.
func (h *helper) giveBack(w *worker, sound bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if sound {
		h.idle = append(h.idle, w)
		return
	}
	delete(h.workers, w)
	w.kill()
}

func (h *helper) close() {
	h.mu.Lock()
	defer h.mu.Unlock()
	for w := range h.workers {
		if slices.Contains(h.idle, w) {
			_ = w.conn.Close() // what its plugins have left running stays, as under Ansible
		} else {
			w.kill()
		}
	}
	_ = h.control.Close()
	_ = h.cmd.Wait()
}
