package export

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"shevek/core/inventory"
	"shevek/core/secret"
	"shevek/core/template"
	"shevek/core/value"
)

// listing is what --list has printed.
type listing struct {
	hosts  map[string]*value.Map
	groups map[string]listedGroup
}

type listedGroup struct {
	hosts, children []string
	vars            *value.Map
}

func readListing(reader value.Reader, src *value.Source) (listing, error) {
	reader.Marks = 0
	data, err := reader.JSON(&value.Source{Name: src.Name, Text: value.DecodeText(src.Text)})
	if err != nil { // with no position, which would quote lines that may hold secrets
		return listing{}, value.Problemf(nil, "The saved listing is not JSON: %v.", err)
	}
	document, _ := data.(*value.Map)
	hostvars := value.Field[*value.Map](value.Field[*value.Map](document, "_meta"), "hostvars")
	if hostvars == nil {
		return listing{}, value.Problemf(nil, "%s is not a saved listing, which has _meta.hostvars.", src.Name).WithRemedy("Save one with --list --output FILE.")
	}
	l := listing{hosts: map[string]*value.Map{}, groups: map[string]listedGroup{}}
	for name, v := range document.All() {
		body, isMap := v.(*value.Map)
		if !isMap {
			body = value.NewMap(1).Set("hosts", v)
		}
		hosts, _ := body.Get("hosts")
		children, _ := body.Get("children")
		if name != "_meta" {
			l.groups[name] = listedGroup{value.Texts(hosts), value.Texts(children), value.Field[*value.Map](body, "vars")}
		}
	}
	for _, g := range slices.Collect(maps.Values(l.groups)) {
		for _, name := range g.hosts {
			l.hosts[name] = value.Field[*value.Map](hostvars, name)
		}
		for _, name := range g.children { // an empty group is listed only as a child
			listed := l.groups[name]
			l.groups[name] = listed
		}
	}
	for name := range hostvars.All() {
		l.hosts[name] = value.Field[*value.Map](hostvars, name)
	}
	return l, nil
}

// differ gathers the differences between two listings.
type differ struct {
	*Exporter
	list    func([]string) string
	lines   []string
	changes map[string][]string // the hosts of each change to a variable
	present value.Value         // the censored variables of the host or group that is being compared
}

// Diff returns a line for each difference between an earlier listing and view, with the hosts that share
// a change on one line. Unless allNames, a long list of them is cut short.
func (e *Exporter) Diff(earlier *value.Source, view inventory.View, allNames bool) ([]string, error) {
	old, err := readListing(view.Reader, earlier)
	if err != nil {
		return nil, err
	}
	var text strings.Builder
	if err := view.WriteJSON(&text); err != nil {
		return nil, err
	}
	now, err := readListing(view.Reader, &value.Source{Name: "the inventory", Text: text.String()})
	if err != nil {
		return nil, err
	}
	for _, h := range view.Hosts() {
		if _, listed := now.hosts[h.Name]; !listed && view.Limit != nil {
			delete(old.hosts, h.Name)
		}
	}
	d := &differ{Exporter: e, list: some, changes: map[string][]string{}}
	if allNames {
		d.list = func(names []string) string { return strings.Join(names, ", ") }
	}
	d.compareNames("hosts", slices.Collect(maps.Keys(old.hosts)), slices.Collect(maps.Keys(now.hosts)))
	d.compareNames("groups", slices.Collect(maps.Keys(old.groups)), slices.Collect(maps.Keys(now.groups)))
	for _, name := range slices.Sorted(maps.Keys(now.groups)) {
		was := old.groups[name]
		is := now.groups[name]
		d.compareNames("hosts of "+name, slices.DeleteFunc(was.hosts, func(host string) bool {
			_, counts := old.hosts[host]
			return !counts
		}), is.hosts)
		d.compareNames("children of "+name, was.children, is.children)
		err = cmp.Or(err, d.compareVars("group "+name, was.vars, is.vars, func() ([]*value.Map, error) { return view.GroupLayers(name) }))
	}
	for _, name := range slices.Sorted(maps.Keys(now.hosts)) {
		if was, existed := old.hosts[name]; existed {
			err = cmp.Or(err, d.compareVars(name, was, now.hosts[name], func() ([]*value.Map, error) { return view.HostLayers(view.Host(name)) }))
		}
	}
	for _, change := range slices.SortedFunc(maps.Keys(d.changes), func(a, b string) int { return cmp.Or(cmp.Compare(a[1:], b[1:]), cmp.Compare(a, b)) }) {
		d.lines = append(d.lines, change+" on "+d.list(d.changes[change]))
	}
	return d.lines, err
}

func (d *differ) compareNames(what string, old, now []string) {
	if gone := missingFrom(now, old); gone != nil {
		d.lines = append(d.lines, "- "+what+": "+d.list(gone))
	}
	if added := missingFrom(old, now); added != nil {
		d.lines = append(d.lines, "+ "+what+": "+d.list(added))
	}
}

func missingFrom(these, names []string) (missing []string) {
	has := make(map[string]bool, len(these))
	for _, name := range these {
		has[name] = true
	}
	for _, name := range names {
		if !has[name] {
			missing = append(missing, name)
		}
	}
	slices.Sort(missing)
	return missing
}

// compareVars asks for the layers of the present variables, since a listing does not say which came from a vault.
func (d *differ) compareVars(owner string, old, now *value.Map, layersOf func() ([]*value.Map, error)) error {
	if same(old, now) {
		return nil
	}
	var censored value.Value
	if !d.Reveal {
		layers, err := layersOf()
		if err != nil {
			return err
		}
		for i, layer := range layers {
			layers[i] = d.censor.layer(layer)
		}
		censored = d.View.Merge(layers)
	}
	d.present = censored
	d.compareMaps(owner, "", old, now, censored)
	return nil
}

func (d *differ) compareMaps(owner, prefix string, old, now *value.Map, censored value.Value) {
	for name, is := range now.All() {
		was, existed := old.Get(name)
		if existed && same(was, is) {
			continue
		}
		marks := item(censored, name)
		wasMap, _ := was.(*value.Map)
		isMap, _ := is.(*value.Map)
		_, isHidden := marks.(*value.Encrypted)
		if !d.Reveal && strings.Contains(value.Repr(is), secret.Placeholder) { // --resolve has masked it
			marks = d.censor.hidden
		}
		change := ""
		switch {
		case wasMap != nil && isMap != nil && !isHidden:
			d.compareMaps(owner, prefix+name+".", wasMap, isMap, marks)
			continue
		case existed && d.usesSecret(is): // the secret has moved to a variable of its own
			change = "~ " + prefix + name + ": " + secret.Placeholder + " -> " + d.show(name, is, marks, false)
		case existed:
			change = "~ " + prefix + name + ": " + d.show(name, was, marks, true) + " -> " + d.show(name, is, marks, false)
		default:
			change = "+ " + prefix + name + ": " + d.show(name, is, marks, false)
		}
		d.changes[change] = append(d.changes[change], owner)
	}
	for name, was := range old.All() {
		if now.Has(name) {
			continue
		}
		change := "- " + prefix + name
		if d.Reveal { // nothing says whether it was a secret
			change += ": " + d.show(name, was, nil, true)
		}
		d.changes[change] = append(d.changes[change], owner)
	}
}

var identifier = value.LazyRegexp(`\w+`)

// usesSecret reports whether v has a template and names a variable that is left out.
func (d *differ) usesSecret(v value.Value) bool {
	written := value.Repr(v)
	return !d.Reveal && template.IsTemplate(written) && slices.ContainsFunc(identifier().FindAllString(written, -1), func(name string) bool {
		return d.censor.hides(item(d.present, name))
	})
}

// show takes an earlier value for a secret if the present one is, or if it is in a vault now.
func (d *differ) show(name string, v, censored value.Value, isEarlier bool) string {
	if d.Reveal {
		if opened, err := value.Decrypted(v); err == nil {
			v = opened
		}
	}
	written, err := value.JSON{SortKeys: true}.Format(v)
	if err != nil { // a vault value that does not open
		return secret.Placeholder
	}
	if !d.Reveal && (d.censor.hides(censored) || d.censor.hides(d.censor.named(name, v)) || isEarlier && d.Secrets.FoundIn(written)) {
		return secret.Placeholder
	}
	return written
}

// same tells 1 from true and from 1.0. It opens vault values only if their ciphertexts differ.
func same(a, b value.Value) bool {
	switch a := a.(type) {
	case *value.Map:
		b, ok := b.(*value.Map)
		return ok && a.Len() == b.Len() && !slices.ContainsFunc(a.Entries(), func(e value.Entry) bool {
			other, found := b.Lookup(e.Key)
			return !found || !same(e.Value, other)
		})
	case *value.List:
		b, ok := b.(*value.List)
		return ok && slices.EqualFunc(a.Items, b.Items, same)
	case *value.Encrypted:
		b, ok := b.(*value.Encrypted)
		if !ok || a.Envelope == b.Envelope {
			return ok
		}
		first, firstErr := a.Open()
		second, secondErr := b.Open()
		return firstErr == nil && secondErr == nil && first.Text == second.Text
	}
	return a.Type() == b.Type() && value.Text(a) == value.Text(b)
}
