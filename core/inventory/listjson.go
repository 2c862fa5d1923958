package inventory

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"shevek/core/value"
)

const jsonIndent = "    "

// FormatJSON lays out v as ansible-inventory does.
func FormatJSON(v value.Value) (string, error) { return listingJSON().Format(v) }

func listingJSON() value.JSON {
	return value.JSON{Indent: jsonIndent, SortKeys: true, SortAsText: true, KeepMarks: true}
}

// WriteJSON writes what --list prints, with no final line break. It writes
// nothing if it cannot read a file, and holds only a few hosts' variables at a time.
func (v View) WriteJSON(out io.Writer) error {
	l, err := v.list()
	if err != nil {
		return err
	}
	defer v.mu.RUnlock()
	document := &value.Map{}
	for _, g := range reach([]*group{v.all}, func(g *group) []*group { return g.children }) {
		body := value.NewMap(3)
		setIfAny(body, "hosts", HostNames(l.hostsOf(g)))
		setIfAny(body, "children", value.Strs(namesOf(g.children)))
		if err := l.setExported(body, g, nil); err != nil {
			return err
		}
		setIfAny(document, g.name, body)
	}
	document.Set("_meta", value.NewMap(2).Set("hostvars", &value.Map{}).Set("profile", value.Str("inventory_legacy")))
	text, err := listingJSON().Append(nil, document)
	if err != nil {
		return err
	}
	const opening = "\n" + jsonIndent + `"_meta": {` + "\n" + jsonIndent + jsonIndent + `"hostvars": {`
	split := bytes.Index(text, []byte(opening)) + len(opening)
	w := bufio.NewWriterSize(out, 64<<10) // keeps its first error for Flush
	_, _ = w.Write(text[:split])
	if err := l.writeHostVars(w); err != nil {
		return err
	}
	_, _ = w.Write(text[split:])
	return w.Flush()
}

// writeHostVars writes the entries of _meta.hostvars, made a batch for each processor at a time.
func (l *listing) writeHostVars(w *bufio.Writer) error {
	const batch = 512
	hosts := slices.SortedFunc(slices.Values(l.order), func(a, b *Host) int { return strings.Compare(a.Name, b.Name) })
	writers := make([]hostVarsWriter, runtime.GOMAXPROCS(0))
	skip := len(",") // of the first entry
	for round := range slices.Chunk(hosts, batch*len(writers)) {
		var workers errgroup.Group
		parts := slices.Collect(slices.Chunk(round, batch))
		for i, part := range parts {
			workers.Go(func() error { return writers[i].format(l.View, part) })
		}
		if err := workers.Wait(); err != nil {
			return err
		}
		for i := range parts {
			if text := writers[i].text; len(text) > 0 {
				_, _ = w.Write(text[skip:])
				skip = 0
			}
		}
	}
	if skip == 0 {
		_, _ = w.WriteString("\n" + jsonIndent + jsonIndent)
	}
	return nil
}

// hostVarsWriter formats hosts' variables. Most come from groups, so it formats a
// shared layer once and then only picks the winning entries for each host.
type hostVarsWriter struct {
	text    []byte
	shared  map[*value.Map][]jsonEntry
	entries []jsonEntry
}

type jsonEntry struct {
	name string
	text []byte // from the line break before it to the end of its value
}

const hostIndent = "\n" + jsonIndent + jsonIndent + jsonIndent

func (w *hostVarsWriter) format(v View, hosts []*Host) error {
	if w.shared == nil {
		w.shared = map[*value.Map][]jsonEntry{}
	}
	w.text = w.text[:0]
	s := v.shownStack(nil)
	s.owners = []owner{}
	for _, h := range hosts {
		s.layers = s.layers[:0]
		s.owners = s.owners[:0]
		v.fillHost(&s, h)
		if err := cmp.Or(s.err, w.gather(v, &s)); err != nil {
			return err
		}
		if len(w.entries) == 0 {
			continue
		}
		w.text, _ = listingJSON().Append(append(w.text, ","+hostIndent...), value.Str(h.Name)) // text cannot fail
		w.text = append(w.text, ": {"...)
		for i, e := range w.entries {
			if i+1 == len(w.entries) || w.entries[i+1].name != e.name {
				w.text = append(append(w.text, e.text...), ',')
			}
		}
		w.text = append(w.text[:len(w.text)-1], hostIndent+"}"...)
	}
	return nil
}

// gather leaves the entries of all layers by name, with the winner last among those of one name.
func (w *hostVarsWriter) gather(v View, s *stack) (err error) {
	if v.mergesDeep {
		s.layers = []*value.Map{v.Merge(s.layers)}
		s.owners = []owner{{kind: "host"}}
	}
	w.entries = w.entries[:0]
	for i := 0; err == nil && i < len(s.layers); i++ {
		layer := s.layers[i]
		if kind := s.owners[i].kind; kind == "host" || kind == "facts of" {
			w.entries, err = appendEntries(w.entries, layer.Entries())
			continue
		}
		if _, ok := w.shared[layer]; !ok {
			w.shared[layer], err = appendEntries(nil, layer.Sorted())
		}
		w.entries = append(w.entries, w.shared[layer]...)
	}
	slices.SortStableFunc(w.entries, func(a, b jsonEntry) int { return strings.Compare(a.name, b.name) })
	return err
}

func appendEntries(entries []jsonEntry, given []value.Entry) ([]jsonEntry, error) {
	const indent = hostIndent + jsonIndent
	for _, e := range given {
		name := value.JSONKey(e.Key)
		if isRunVar(name) {
			continue
		}
		text, err := listingJSON().AppendEntry(append(make([]byte, 0, 64), indent...), e, len(indent)/len(jsonIndent))
		if err != nil {
			return nil, err
		}
		entries = append(entries, jsonEntry{name, text})
	}
	return entries, nil
}
