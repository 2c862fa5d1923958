package payload

import (
	"bytes"
	"slices"
	"strings"

	"shevek/core/value"
)

// Difference is one way in which two payloads differ. A value is nil where one lacks it.
type Difference struct {
	What          string // such as "module", "args.path" or "entries.ansible/modules/ping.py"
	Before, After value.Value
}

// facts returns all that is compared but the entries, by the names that a Difference gives.
func (p *Payload) facts(reveal bool) *value.Map {
	args := p.Args
	env := p.Env
	if !reveal {
		args, env, _ = p.Masked()
	}
	m := value.NewMap(16).Set("format", value.Str(string(p.Format))).Set("version", value.Str(p.Version)).Set("module", value.Str(p.Module)).
		Set("check", value.Bool(p.Check)).Set("diff", value.Bool(p.Diff)).Set("no_log", value.Bool(p.NoLog))
	for name, v := range args.All() {
		m.Set("args."+name, v)
	}
	for _, entry := range env {
		name, text, _ := strings.Cut(entry, "=")
		m.Set("environment."+name, value.Str(text))
	}
	if p.Source != nil {
		m.Set("source", EncodeUpload(p.Source.Upload))
	}
	return m
}

// Diff compares two payloads. Secrets are compared as they are. Unless reveal is set, what
// is a secret in either is masked in both.
func Diff(a, b *Payload, reveal bool) ([]Difference, error) {
	var found []Difference
	before := a.facts(true)
	after := b.facts(true)
	shownBefore := a.facts(reveal)
	shownAfter := b.facts(reveal)
	for _, name := range before.Clone().Update(after).Names() {
		get := func(m *value.Map) value.Value { v, _ := m.Get(name); return v }
		same := func(x, y *value.Map) bool {
			return x.Has(name) == y.Has(name) && (!x.Has(name) || value.Equal(get(x), get(y)))
		}
		if same(before, after) {
			continue
		}
		d := Difference{What: name, Before: get(before), After: get(after)}
		for _, side := range []*value.Value{&d.Before, &d.After} {
			if *side != nil && (!same(before, shownBefore) || !same(after, shownAfter)) {
				*side = value.Str(Mask)
			}
		}
		found = append(found, d)
	}
	if len(a.Entries) == 0 || len(b.Entries) == 0 { // a Wrapper has no code to compare
		return found, nil
	}
	entries, err := diffEntries(a.Entries, b.Entries)
	return append(found, entries...), err
}

// diffEntries gives sizes as the values.
func diffEntries(a, b []Entry) (found []Difference, err error) {
	sides := [2]map[string]Entry{{}, {}}
	names := []string(nil)
	for i, entries := range [][]Entry{a, b} {
		for _, e := range entries {
			sides[i][e.Name] = e
			names = append(names, e.Name)
		}
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		var sizes [2]value.Value
		var contents [2][]byte
		for i, side := range sides {
			if e, ok := side[name]; ok {
				if contents[i], err = e.Content(); err != nil {
					return nil, damagedf("%w", err)
				}
				sizes[i] = value.NewInt(e.Size)
			}
		}
		if sizes[0] == nil || sizes[1] == nil || !bytes.Equal(contents[0], contents[1]) {
			found = append(found, Difference{What: "entries." + name, Before: sizes[0], After: sizes[1]})
		}
	}
	return found, nil
}
