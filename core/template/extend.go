package template

import (
	"slices"

	"shevek/core/template/internal/py"
	"shevek/core/template/internal/syntax"
	"shevek/core/value"
)

// A loop of set_fact builds a variable by `list + [item]`, `list | union(...)` or `dict | combine(...)`. Opening,
// copying and finalizing all of it for each item would cost the square of the items. So
// where the variable holds nothing to evaluate, only what is added is finalized.

// extendFrom is the length under which a container is as quickly copied.
const extendFrom = 16

// markResults notes the expressions whose value is that of e.
func (c *compiler) markResults(e syntax.Expr) {
	if cond, ok := e.(*syntax.Cond); ok {
		c.markResults(cond.Then)
		c.markResults(cond.Else)
	}
	c.results = append(c.results, e)
}

// Extends reports whether a py.Extension of base may be the result of the frame's template.
func (f *frame) Extends(base value.Value) bool {
	if !f.stored || f.run.private || py.Len(base) < extendFrom {
		return false
	}
	summary, ok := summarize(sharedData(base), 0)
	return ok && f.run.leavesAlone(summary)
}

// sum returns a + b without a copy of a, or nil.
func (f *frame) sum(a, b value.Value, isResult bool) value.Value {
	if !f.stored || a.Type() != "list" || b.Type() != "list" {
		return nil
	}
	// A sum that is not the result may never be walked, so only a short list is walked for it.
	_, known := value.SummaryOf(sharedData(a))
	if !isResult && !known && py.Len(a) > 4*extendFrom || !f.Extends(a) {
		return nil
	}
	more := py.Open(b).(*value.List)
	py.CheckItems(py.Len(a) + len(more.Items))
	if isResult {
		return py.Extension{Base: a, More: more}
	}
	// Within a larger result, what is added must have nothing to evaluate either.
	data, _ := unwrapped(more, 0)
	added, ok := summarize(data, 0)
	summary, _ := summarize(sharedData(a), 0)
	summary = joined(summary, added)
	if !ok || !f.run.leavesAlone(summary) || summary.Secret && !f.run.secret {
		return nil
	}
	return f.scope.evaluate(sharedData(a).(*value.List).Extended(value.Items(data), summary))
}

// unwrapped returns v with shared data in the place of each lazy container.
func unwrapped(v value.Value, depth int) (value.Value, bool) {
	const deepest = 4 // of displays within each other, as people write them
	if data := sharedData(v); data != nil {
		return data, true
	}
	switch v.(type) {
	case *value.List, *value.Map:
		if depth < deepest {
			return py.Rewrite(v, func(item value.Value) (value.Value, bool) { return unwrapped(item, depth+1) })
		}
	}
	return v, false
}

// sharedData returns what is behind a lazy container that no template changes, or nil.
func sharedData(v value.Value) value.Value {
	switch v := v.(type) {
	case *lazyList:
		if !v.private {
			return v.raw
		}
	case *lazyMap:
		if !v.private {
			return v.raw
		}
	}
	return nil
}

// leavesAlone reports whether no string that summary covers would become secret in a result.
func (e *evaluation) leavesAlone(summary value.Summary) bool {
	return !summary.Public || !summary.Secret && !e.secret
}

// summarize describes v, unless evaluating or finalizing it would do more than pass secrecy on.
func summarize(v value.Value, depth int) (summary value.Summary, ok bool) {
	if known, ok := value.SummaryOf(v); ok {
		return known, depth+known.Depth <= py.MaxDepth
	}
	var items []value.Value
	switch v := v.(type) {
	case value.String:
		summary.Secret = v.Is(value.Secret)
		summary.Public = !summary.Secret
		ok = !needsTemplating(v) && !v.Is(py.Markup|py.Embedded)
	case value.Int, value.Bool, value.Null, value.Float, value.Date, value.Bytes:
		ok = true
	case *value.List:
		items = v.Items
		ok = !v.Tuple && depth < py.MaxDepth
	case *value.Map:
		items = py.Map(v.Entries(), func(e value.Entry) value.Value { return e.Value })
		ok = depth < py.MaxDepth && !slices.ContainsFunc(v.Entries(), func(e value.Entry) bool { return !py.IsString(e.Key) && !py.IsNumber(e.Key) })
	}
	summary.Size = py.SizeOf(v)
	for i := 0; ok && i < len(items); i++ {
		var inner value.Summary
		inner, ok = summarize(items[i], depth+1)
		inner.Depth++
		summary = joined(summary, inner)
		ok = ok && summary.Size <= py.MaxText
	}
	return summary, ok
}

func joined(a, b value.Summary) value.Summary {
	return value.Summary{Size: a.Size + b.Size, Depth: max(a.Depth, b.Depth), Secret: a.Secret || b.Secret, Public: a.Public || b.Public}
}

// skip accounts for data in place of walking it, if a walk would change nothing.
func (f *finalizer) skip(summary value.Summary, depth int) bool {
	if !f.run.leavesAlone(summary) || depth+summary.Depth > py.MaxDepth {
		return false
	}
	f.run.secret = f.run.secret || summary.Secret
	f.size.Grow(summary.Size)
	return true
}

// extension finalizes x, which is the whole of a result.
func (f *finalizer) extension(x py.Extension) value.Value {
	base := sharedData(x.Base)
	summary, _ := summarize(base, 0)
	rest := summary
	omits := false
	if m, ok := base.(*value.Map); ok {
		for _, e := range py.AsMap(x.More).Entries() {
			if old, replaced := m.Lookup(e.Key); replaced {
				gone, _ := summarize(old, 0)
				rest.Size -= gone.Size + py.EntrySize(e.Key)
				omits = omits || e.Value == py.Omit{}
			}
		}
	}
	if omits || !f.skip(rest, 0) {
		result, _ := f.value(updated(py.Open(x.Base), x.More), 0)
		return result
	}
	more, _ := f.value(x.More, 0)
	added, ok := summarize(more, 0)
	if !ok {
		return updated(base, more)
	}
	if list, ok := base.(*value.List); ok {
		return list.ExtendedSet(value.Items(more), joined(rest, added), x.Members)
	}
	return base.(*value.Map).Extended(more.(*value.Map), joined(rest, added))
}

// updated returns a copy of a list or map with more added.
func updated(base, more value.Value) value.Value {
	if m, ok := base.(*value.Map); ok {
		return m.Clone().Update(more.(*value.Map))
	}
	return py.Binary("+", base, more)
}
