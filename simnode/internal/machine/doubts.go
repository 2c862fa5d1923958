package machine

import (
	"slices"
	"strings"
	"sync"
	"unicode"
)

// Doubt says that the process's answer is assumed or only partly checked, so that a real host
// might give another. text is a clause with no full stop: "sshd -t did not check the Match blocks".
func (p Process) Doubt(text string) { p.Machine.Doubt(text) }

// doubts passes a machine's doubts to those who wait for its answers.
type doubts struct {
	mu        sync.Mutex
	listeners []*listener
	unheard   []string // raised while nobody listened
	hasJobs   bool     // a task has left something running, whose doubts those may be
}

// listener gathers the doubts of one call.
type listener struct{ heard []string }

// Doubt is Process.Doubt for what no one process has done.
func (m *Machine) Doubt(text string) {
	m.Root.FS.SpoilWatches()
	text = printable(text)
	if tell := m.world.onDoubt.Load(); tell != nil {
		(*tell)(m.Hostname, text)
	}
	d := &m.doubts
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.listeners) == 0 && d.hasJobs {
		d.unheard = withDoubt(d.unheard, text)
	}
	for _, l := range d.listeners {
		l.heard = withDoubt(l.heard, text)
	}
}

// noteJob says that doubts may come between calls. Otherwise those are of a diagnosis, and of no task.
func (m *Machine) noteJob() {
	m.doubts.mu.Lock()
	defer m.doubts.mu.Unlock()
	m.doubts.hasJobs = true
}

// listen gathers the machine's doubts until stop returns them. The first listener also gets
// those that nobody has heard.
func (m *Machine) listen() (stop func() []string) {
	d := &m.doubts
	d.mu.Lock()
	defer d.mu.Unlock()
	l := &listener{heard: d.unheard}
	d.unheard = nil
	d.listeners = append(d.listeners, l)
	return func() []string {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.listeners = slices.DeleteFunc(d.listeners, func(other *listener) bool { return other == l })
		return l.heard
	}
}

// OnDoubt has tell called with each doubt of any machine.
func (w *World) OnDoubt(tell func(host, text string)) { w.onDoubt.Store(&tell) }

func withDoubt(texts []string, text string) []string {
	const most = 100
	if len(texts) >= most || slices.Contains(texts, text) {
		return texts
	}
	return append(texts, text)
}

// printable bounds a text that a client has had its say in, and keeps it on one line.
func printable(text string) string {
	const longest = 300
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return '?'
	}, strings.Clone(text[:min(len(text), longest)]))
}
