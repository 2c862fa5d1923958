// Package machine is one simulated host: its files, accounts, packages and services,
// the processes that act on them, and a shell. Nothing in it runs a real process or
// opens a real file. The programs are in ../programs.
package machine

import (
	"cmp"
	"maps"
	"path"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"shevek/core/system"
	"shevek/simnode/internal/vfs"
)

// Machine is a running host. It is safe for concurrent use.
type Machine struct {
	Spec     *Spec // shared, and never changed
	world    *World
	Hostname string
	Booted   time.Time
	Root     vfs.View
	InDoubt  atomic.Bool // its state rests on an answer that was in doubt
	clients  atomic.Int64
	doubts   doubts

	mu      sync.Mutex // held while packages or services change
	running map[string]bool

	records        sync.Mutex // guards the rest, and is held only briefly
	accounts       []Account
	baseline       *vfs.FS
	wasRunning     map[string]bool
	unmodelled     map[string]int
	assumed        []string
	wasAskedForSSH atomic.Bool // a task has named an OpenSSH package
	rewritten      []string    // those of abridgedFiles that a task has replaced
}

// Lock keeps other changes to packages, services and accounts out, until Unlock.
func (m *Machine) Lock() { m.mu.Lock() }

// Unlock ends Lock.
func (m *Machine) Unlock() { m.mu.Unlock() }

func (m *Machine) mkdirAll(dir string) error { return m.Root.MakeAll(dir, 0o755) }

// WriteFile writes a file as root, making the folders above it.
func (m *Machine) WriteFile(name, content string, perm system.Perm) error {
	if err := m.mkdirAll(path.Dir(name)); err != nil {
		return err
	}
	return m.Root.WriteFile(name, []byte(content), perm)
}

// ReadFile reads a file as root. The caller must not change the content.
func (m *Machine) ReadFile(name string) ([]byte, error) { return m.Root.ReadFile(name) }

// Uname describes the kernel.
func (m *Machine) Uname() system.Host {
	return system.Host{Sysname: "Linux", Nodename: cmp.Or(strings.TrimSpace(m.FileText(HostnameFile)), m.Hostname), Release: "6.12.0-simulated", Version: "#1 SMP", Machine: Architecture()}
}

// Architecture is the controller's, so that its agent suits the node.
func Architecture() string {
	if runtime.GOARCH == "arm64" {
		return "aarch64"
	}
	return "x86_64"
}

// NoteUnmodelled counts a command that the simulator could not carry out.
func (m *Machine) NoteUnmodelled(name string) {
	m.Doubt(name + " is not modelled")
	m.countUnmodelled(name)
}

func (m *Machine) countUnmodelled(name string) {
	const maxNames, maxLength = 1000, 80
	m.records.Lock()
	defer m.records.Unlock()
	if m.unmodelled == nil {
		m.unmodelled = map[string]int{}
	}
	name = string([]byte(name[:min(len(name), maxLength)]))
	if len(m.unmodelled) >= maxNames && m.unmodelled[name] == 0 {
		name = "(others)"
	}
	m.unmodelled[name]++
}

// Unmodelled returns how often each program was asked for what the simulator does not model.
func (m *Machine) Unmodelled() map[string]int {
	m.records.Lock()
	defer m.records.Unlock()
	return maps.Clone(m.unmodelled)
}

func (m *Machine) RunningNow() map[string]bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return maps.Clone(m.running)
}

// MarkUnchanged makes the present state the one that Changes compares with.
func (m *Machine) MarkUnchanged() {
	running := m.RunningNow()
	m.records.Lock()
	defer m.records.Unlock()
	m.baseline = m.Root.FS.Snapshot()
	m.wasRunning = running
}

// Changes returns the paths that differ from the baseline, with the names of their
// owners, and for each service that has been started or stopped whether it runs.
func (m *Machine) Changes() (paths []vfs.Difference, services map[string]bool) {
	services = m.RunningNow()
	m.records.Lock()
	defer m.records.Unlock()
	for name := range m.wasRunning {
		if _, known := services[name]; !known {
			services[name] = false
		}
	}
	maps.DeleteFunc(services, func(name string, running bool) bool { return m.wasRunning[name] == running })
	paths = m.Root.FS.Since(m.baseline)
	for _, d := range paths {
		for _, entry := range []*vfs.Entry{d.Before, d.After} {
			if entry != nil {
				entry.Info = m.WithNames(entry.Info)
			}
		}
	}
	return paths, services
}
