package template

import (
	"sync"

	"shevek/core/value"
)

// memberships answers "name in list" for long lists of names, which every host asks of the
// same one: inventory_hostname in groups.web. The zero value is ready, and it is safe for
// concurrent use.
type memberships struct {
	mu   sync.Mutex
	sets map[*value.List]func() map[string]bool
}

// of returns the texts in a list, or nil if the list must be searched. It makes no set for
// one that is searched only once.
func (m *memberships) of(list *value.List) map[string]bool {
	const shortest, mostLists = 32, 256
	if len(list.Items) < shortest {
		return nil
	}
	m.mu.Lock()
	set := m.sets[list]
	if set == nil {
		if m.sets == nil || len(m.sets) >= mostLists {
			m.sets = map[*value.List]func() map[string]bool{}
		}
		m.sets[list] = sync.OnceValue(func() map[string]bool { return plainTexts(list) })
	}
	m.mu.Unlock()
	if set == nil {
		return nil
	}
	return set()
}

// plainTexts returns nil unless every item is text that evaluation leaves as it is.
func plainTexts(list *value.List) map[string]bool {
	texts := make(map[string]bool, len(list.Items))
	for _, item := range list.Items {
		s, ok := item.(value.String)
		if !ok || s.Is(value.Secret) || needsTemplating(s) {
			return nil
		}
		texts[s.Text] = true
	}
	return texts
}

// Texts implements py.TextList.
func (l *lazyList) Texts() map[string]bool {
	if l.scope == nil || l.private {
		return nil
	}
	return l.scope.run.engine.members.of(l.raw)
}
