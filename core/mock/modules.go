package mock

import (
	"cmp"
	"slices"
	"strings"

	"shevek/core/form"
	"shevek/core/module"
	"shevek/core/value"
)

// moduleMock is one case of a module's mock.
type moduleMock struct {
	entry
	args         *value.Map
	result, then *value.Map
}

func readModules(r *form.Reader, written *value.Map) (mocks []*moduleMock) {
	for name, v := range written.All() {
		cases, isList := v.(*value.List)
		if m, _ := v.(*value.Map); m.Has("args") || m.Has("then") || m.Len() == 1 && value.Field[*value.Map](m, "result") != nil {
			r.Fail(written.KeyPos(name), "The mock of %s has the keys of a case, where its result should be.", name).WithRemedy("Cases are a list: start each with '- '.")
		}
		if !isList {
			mocks = append(mocks, &moduleMock{entry: entry{name: name, pos: written.KeyPos(name)}, result: r.MappingAt(written, name)})
			continue
		}
		for _, item := range cases.Items {
			m := r.Fields(item, "args", "result", "then")
			mocks = append(mocks, &moduleMock{
				entry: entry{name: name, pos: cmp.Or(value.PosOf(item), written.KeyPos(name))},
				args:  r.MappingAt(m, "args"), result: r.MappingAt(m, "result"), then: r.MappingAt(m, "then"),
			})
		}
	}
	return mocks
}

// isFor reports whether the mock has one of a task's names. A short name stands for any collection's.
func (m *moduleMock) isFor(names []string) bool {
	short := func(name string) string { return name[strings.LastIndex(name, ".")+1:] }
	return slices.ContainsFunc(names, func(name string) bool { return name == m.name || short(name) == m.name }) ||
		!slices.ContainsFunc(names, func(name string) bool { return strings.Contains(name, ".") }) && slices.Contains(names, short(m.name))
}

func (m *moduleMock) fits(args *value.Map) bool {
	for name, want := range m.args.All() {
		got, given := args.Get(name)
		if name == "cmd" && !given {
			got, given = args.Get(value.RawParams)
		}
		pattern, isText := want.(value.String)
		if !given || !value.Equal(got, want) && (!isText || !matches(pattern.Text, value.Text(got))) {
			return false
		}
	}
	return true
}

// Names reports whether any host has a mock of a module that goes by one of these names.
func (h *Hosts) Names(names ...string) bool {
	return h != nil && slices.ContainsFunc(h.all, func(set *Set) bool {
		return slices.ContainsFunc(set.modules, func(m *moduleMock) bool { return m.isFor(names) })
	})
}

// moduleCall identifies the calls that count as repeats of each other.
type moduleCall struct {
	mock       *moduleMock
	host, args string
}

// Module returns the result of a task on a host, if a mock gives it. names are those of the task's
// module. A call in check mode does not count as made.
func (h *Hosts) Module(host string, names []string, args *value.Map, check bool) (res module.Result, mocked bool) {
	for _, set := range h.of(host) {
		i := slices.IndexFunc(set.modules, func(m *moduleMock) bool { return m.isFor(names) && m.fits(args) })
		if i < 0 {
			continue
		}
		m := set.modules[i]
		m.used.Store(true)
		call := moduleCall{m, host, value.Repr(args)}
		_, repeated := h.called.Load(call)
		if !check && m.then != nil {
			h.called.Store(call, true)
		}
		fields := m.result
		if repeated {
			fields = m.then
		}
		res = module.ResultOf(asFromHost(fields))
		module.AddLines(res.Data)
		return res, true
	}
	return res, false
}
