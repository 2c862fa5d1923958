package transport

import "sync"

// memo holds what has been loaded for each name. Its zero value is ready, and it is safe
// for concurrent use.
type memo[T any] struct{ loaded sync.Map }

func (m *memo[T]) get(name string, load func(name string) T) T {
	once, _ := m.loaded.LoadOrStore(name, sync.OnceValue(func() T { return load(name) }))
	return once.(func() T)()
}

func (m *memo[T]) all(yield func(T) bool) {
	m.loaded.Range(func(_, once any) bool { return yield(once.(func() T)()) })
}
