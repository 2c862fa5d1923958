package machine

import (
	"slices"
	"strings"
	"unicode"
)

// assumes reports whether the machine takes for granted something that it does not know,
// as one that stands in for any host does.
func (m *Machine) assumes(name string) bool {
	return m.Spec.Guest != nil && name != "" && len(name) < 100 && !strings.Contains(name, "..") && !strings.ContainsFunc(name, func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("+-._/=", r)
	})
}

// Assume is assumes, and takes note for the run's summary.
func (m *Machine) Assume(kind, name string) bool {
	const most = 1000
	if m.assumes(name) {
		m.Doubt("the " + kind + " " + name + " is assumed to exist")
	}
	m.records.Lock()
	defer m.records.Unlock()
	if note := kind + " " + name; m.assumes(name) && len(m.assumed) < most && !slices.Contains(m.assumed, note) {
		m.assumed = append(m.assumed, note)
	}
	return m.assumes(name)
}

// Assumed returns what the machine has taken for granted, such as "package vim".
func (m *Machine) Assumed() []string {
	m.records.Lock()
	defer m.records.Unlock()
	return slices.Clone(m.assumed)
}
