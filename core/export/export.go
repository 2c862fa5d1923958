// Package export evaluates the templates of an inventory, writes it for other programs, and compares it
// with an earlier listing. Secrets stay out of all three unless they are asked for.
package export

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"shevek/core/config"
	"shevek/core/inventory"
	"shevek/core/secret"
	"shevek/core/template"
	"shevek/core/value"
	"shevek/core/vars"
)

// Options say what is exported.
type Options struct {
	View    inventory.View
	Facts   *vars.Cache // nil if there is none
	Secrets *secret.Set // those that the command has met
	Reveal  bool
	Fields  []string // variables, or keys in them such as db.port; nil for a format's usual ones
}

// Exporter gives the variables that hosts have outside any play.
type Exporter struct {
	Options
	store  *vars.Store
	censor *censor // nil with Reveal

	mu       sync.Mutex
	withheld map[string]bool
	failures map[string]failure
}

// failure is the first host on which a variable's template has failed, and how many it has failed on.
type failure struct {
	host  string
	err   error
	hosts map[string]bool
}

// New prepares an export.
func New(o Options) *Exporter {
	inv := o.View.Inventory
	e := &Exporter{Options: o, withheld: map[string]bool{}, failures: map[string]failure{}}
	e.store = &vars.Store{
		Inventory: inv, Extra: inv.ExtraVars, Cache: o.Facts,
		Run:         value.NewMap(1).Set("ansible_inventory_sources", value.Strs(inv.Sources())),
		InjectFacts: inv.Config.Bool(config.InjectFactsAsVars), MergeMaps: inv.Config.String(config.DefaultHashBehaviour) == "merge",
	}
	e.store.SetPlaybookDir(e.baseDir())
	if o.Reveal {
		return e
	}
	e.censor = newCensor(o.Secrets)
	for _, layer := range append(inv.SourceLayers(), inv.ExtraVars.Clone()) {
		e.censor.learn(layer)
	}
	e.store.Extra = e.censor.mapping(inv.ExtraVars)
	e.store.Filter = e.censor.layer
	if o.Facts != nil {
		cache := *o.Facts
		cache.Through = func(_ string, read func() (*value.Map, error)) (*value.Map, error) {
			facts, err := read()
			return e.censor.mapping(facts), err
		}
		e.store.Cache = &cache
	}
	return e
}

func (e *Exporter) baseDir() string { return cmp.Or(e.View.PlaybookDir, e.View.Config.Dir()) }

// host evaluates the variables of one host.
type host struct {
	*Exporter
	*inventory.Host
	vars  vars.View
	scope *template.Scope
}

// forEach does the work for each host, on all processors. It returns the error of the first that has one.
func forEach[T any](ctx context.Context, e *Exporter, hosts []*inventory.Host, work func(host) (T, error)) ([]T, error) {
	results := make([]T, len(hosts))
	failures := make([]error, len(hosts))
	var workers errgroup.Group
	count := runtime.GOMAXPROCS(0)
	for first := range count {
		workers.Go(func() error {
			for i := first; i < len(hosts); i += count {
				view, err := e.store.View(hosts[i], &vars.Frame{})
				if err == nil {
					scope := e.View.Templates.Scope(ctx, view, template.Paths{Base: e.baseDir()})
					results[i], err = work(host{e, hosts[i], view, scope})
				}
				if err != nil {
					failures[i] = err
					break
				}
			}
			return nil
		})
	}
	_ = workers.Wait() // each returns nil
	return results, cmp.Or(failures...)
}

func (e *Exporter) listedHosts() ([]*inventory.Host, error) {
	return e.View.Select(inventory.Pattern{inventory.All}, e.View.Limit)
}

// onFailure says what stands for a part of a value that is a secret, or whose template fails.
type onFailure func(raw value.Value, err error) (value.Value, error)

// resolve evaluates each template in v by itself. It returns nil for an omitted value.
func (h host) resolve(v value.Value, failed onFailure) (value.Value, error) {
	switch v := v.(type) {
	case *value.List:
		list := &value.List{}
		for _, item := range v.Items {
			item, err := h.resolve(item, failed)
			if err != nil {
				return nil, err
			} else if item != nil {
				list.Items = append(list.Items, item)
			}
		}
		return list, nil
	case *value.Map:
		m := value.NewMap(v.Len())
		for _, e := range v.Entries() {
			item, err := h.resolve(e.Value, failed)
			if err != nil {
				return nil, err
			} else if item != nil {
				m.Put(e.Key, item)
			}
		}
		return m, nil
	case value.String:
		if !isTemplate(v) {
			return asText(v), nil
		}
	case *value.Encrypted:
		if h.censor != nil {
			return failed(v, errSecret)
		}
	default:
		return v, nil
	}
	result, err := h.scope.Resolve(v)
	switch {
	case errors.Is(err, template.ErrOmitted):
		return nil, nil
	case err != nil:
		return failed(v, err)
	case h.censor != nil && h.scope.ReadSecret():
		return failed(v, errSecret)
	}
	result = inventory.MapStrings(result, func(s value.String) value.Value { return value.Str(s.Text) })
	if h.censor != nil {
		result = h.censor.named("", result) // the template may have put a secret together
	}
	return h.resolve(result, failed)
}

// asText keeps the tag !unsafe only on text that would be read back as a template without it.
func asText(s value.String) value.String {
	if template.IsTemplate(s.Text) {
		return value.String{Text: s.Text, Marks: value.Unsafe}
	}
	return value.Str(s.Text)
}

// field returns a variable, or a key in one, or nil if the host has none.
func (h host) field(name string, failed onFailure) (value.Value, error) {
	if v, ok := h.vars.Lookup(name); ok {
		return h.resolve(v, failed)
	}
	steps := strings.Split(name, ".")
	v, _ := h.vars.Lookup(steps[0])
	for _, step := range steps[1:] {
		switch v.(type) {
		case value.String, *value.Encrypted:
			resolved, err := h.resolve(v, stop)
			if err != nil {
				return failed(v, err)
			}
			v = resolved
		}
		v = item(v, step)
	}
	return h.resolve(v, failed)
}

func item(v value.Value, step string) value.Value {
	if list, ok := v.(*value.List); ok {
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(list.Items) {
			return list.Items[i]
		}
	}
	m, _ := v.(*value.Map)
	found, _ := m.Get(step)
	return found
}

func stop(_ value.Value, err error) (value.Value, error) { return nil, err }

// shown is field for a reader: a secret is masked, and a template that fails stays as it is written.
func (h host) shown(name string) (value.Value, error) {
	return h.field(name, func(raw value.Value, err error) (value.Value, error) {
		switch {
		case errors.Is(err, errSecret):
			h.noteWithheld(name)
			return value.Str(secret.Placeholder), nil
		case errors.Is(err, value.ErrDecrypt), errors.Is(err, inventory.ErrVarsFile), errors.Is(err, context.Canceled):
			return nil, err
		}
		h.noteFailure(name, err)
		return raw, nil
	})
}

// needed is field for a program, which would take a mask or a template for the value.
func (h host) needed(name string) (value.Value, error) {
	v, err := h.field(name, stop)
	switch {
	case errors.Is(err, errSecret):
		problem := value.Problemf(nil, "'%s' of %s is a secret, or is made from one.", name, h.Name).WithRemedy("To export it, add --reveal.")
		problem.Err = errSecret
		return nil, problem
	case err != nil:
		return nil, value.Because(err, nil, "Cannot evaluate '"+name+"' for "+h.Name)
	}
	return v, nil
}

func (e *Exporter) noteWithheld(name string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.withheld[name] = true
}

func (h host) noteFailure(name string, err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	f := h.failures[name]
	if f.hosts == nil {
		f.hosts = map[string]bool{}
	}
	if f.err == nil || h.Name < f.host {
		f.host = h.Name
		f.err = err
	}
	f.hosts[h.Name] = true
	h.failures[name] = f
}

// Warnings say, once for each variable, what has not been evaluated or shown.
func (e *Exporter) Warnings() (warnings []*value.Problem) {
	for _, name := range slices.Sorted(maps.Keys(e.failures)) {
		f := e.failures[name]
		hosts := f.host
		if len(f.hosts) > 1 {
			hosts += " and " + strconv.Itoa(len(f.hosts)-1) + " more"
		}
		cause := value.AsProblem(f.err)
		warnings = append(warnings, value.Problemf(nil, "'%s' is not evaluated for %s: %s", name, hosts, cause.Message()).WithRemedy(cause.Remedy))
	}
	if len(e.withheld) > 0 {
		warnings = append(warnings, value.Problemf(nil, "Secrets are left out of %s. --reveal shows them.", some(slices.Sorted(maps.Keys(e.withheld)))))
	}
	return warnings
}

// some lists the first few names.
func some(names []string) string {
	const most = 10
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return strings.Join(names[:most], ", ") + " and " + strconv.Itoa(len(names)-most) + " more"
}

// Resolve returns a view that shows these hosts with their templates evaluated.
func (e *Exporter) Resolve(ctx context.Context, hosts []*inventory.Host) (inventory.View, error) {
	all, err := e.table(ctx, e.View, hosts)
	view := e.View
	view.Resolved = make(map[*inventory.Host]*value.Map, len(hosts))
	for i, row := range all {
		view.Resolved[hosts[i]] = row
	}
	return view, err
}

// table returns the fields of each host, or else all the variables that view shows of it.
func (e *Exporter) table(ctx context.Context, view inventory.View, hosts []*inventory.Host) ([]*value.Map, error) {
	rows, err := forEach(ctx, e, hosts, func(h host) (*value.Map, error) {
		names := e.Fields
		if names == nil {
			var err error
			if names, err = view.Names(h.Host); err != nil {
				return nil, err
			}
		}
		row := value.NewMap(len(names))
		for _, name := range names {
			if v, err := h.shown(name); err != nil {
				return nil, err
			} else if v != nil {
				row.Set(name, v)
			}
		}
		return row, nil
	})
	if err != nil {
		return nil, err
	}
	return rows, e.checkFields(hosts, rows)
}

// checkFields refuses a field that no host has, which is most likely misspelt.
func (e *Exporter) checkFields(hosts []*inventory.Host, rows []*value.Map) error {
	for _, name := range e.Fields {
		if len(rows) > 0 && !e.withheld[name] && !slices.ContainsFunc(rows, func(row *value.Map) bool { return row.Has(name) }) {
			names, _ := e.View.Names(hosts[0]) // its files have just been read
			return value.Problemf(nil, "No host has '%s'.", name).WithRemedy(value.DidYouMean(name, names))
		}
	}
	return nil
}

// text is a value as one cell or label.
func text(v value.Value) (string, error) {
	switch v.(type) {
	case nil, value.Null:
		return "", nil
	case value.String, value.Date:
		return value.Text(v), nil
	}
	return value.JSON{}.Format(v)
}
