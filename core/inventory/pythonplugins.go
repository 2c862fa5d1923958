package inventory

import (
	"context"
	"errors"

	"shevek/core/value"
)

// PythonPlugins runs the inventory and vars plugins that are not Shevek's own. It must be safe for
// concurrent use.
type PythonPlugins interface {
	// CorePython returns the interpreter of the installed ansible-core, or "".
	CorePython() string
	HasInventory(plugin string) bool
	// ReadInventory returns what the plugin adds to known. Both are in the format of a script, with
	// _meta. The result is nil if the plugin does not take the source. An error that matches
	// errors.ErrUnsupported means that the plugin could not be tried.
	ReadInventory(ctx context.Context, plugin, source string, known *value.Map) (*value.Map, error)
	// VarsPlugins returns the vars plugins to run, in order. FilesPlugin may be among them.
	VarsPlugins() ([]string, error)
	// Vars returns what a vars plugin gives for a folder and some groups, or for one host, which
	// is in those groups and has the variables own.
	Vars(plugin, dir string, groups []string, host string, own *value.Map) (*value.Map, error)
}

// FilesPlugin is the vars plugin that reads group_vars and host_vars.
const FilesPlugin = "host_group_vars"

func (inv *Inventory) hasPythonPlugin(plugin string) bool {
	return inv.PythonPlugins != nil && inv.PythonPlugins.HasInventory(plugin)
}

func (f *file) readWithPython(plugin string) error {
	f.reading.Plugin = plugin
	f.reading.InPython = true
	source := f.name
	if f.info != nil {
		source = f.absolute(f.name)
	}
	listing, err := f.PythonPlugins.ReadInventory(f.ctx, plugin, source, f.listingSoFar())
	switch {
	case errors.Is(err, errors.ErrUnsupported):
		return err
	case err != nil:
		return lastWord{value.Because(err, nil, "Failed to parse inventory with '"+plugin+"' plugin")}
	case listing == nil:
		return otherFormat{value.Problemf(f.pos(), "The inventory plugin '%s' does not take this source. It may need a certain ending of the name.", plugin)}
	}
	return f.readListing(listing, nil)
}

// listingSoFar describes what earlier sources have given.
func (f *file) listingSoFar() *value.Map {
	listing := &value.Map{}
	hostvars := &value.Map{}
	for _, g := range f.groups {
		hosts := &value.List{}
		children := &value.List{}
		for _, h := range g.hosts {
			hosts.Items = append(hosts.Items, value.Str(h.Name))
		}
		for _, child := range g.children {
			children.Items = append(children.Items, value.Str(child.name))
		}
		listing.Set(g.name, value.NewMap(3).Set("hosts", hosts).Set("children", children).Set("vars", f.Merge(g.vars)))
	}
	for _, h := range f.hosts {
		hostvars.Set(h.Name, f.Merge(h.vars))
	}
	return listing.Set("_meta", value.NewMap(1).Set("hostvars", hostvars))
}

// plugins adds what each vars plugin gives for a folder and some groups, or one host. files adds what
// FilesPlugin does.
func (s *stack) plugins(dir string, groups []*group, host *Host, files func()) {
	if s.inv.PythonPlugins == nil || s.err != nil {
		files()
		return
	}
	var plugins []string
	plugins, s.err = s.inv.PythonPlugins.VarsPlugins()
	for _, plugin := range plugins {
		if plugin == FilesPlugin {
			files()
		} else if s.err == nil && (host != nil || len(groups) > 0) {
			names := []string(nil)
			name := ""
			own := &value.Map{}
			if host != nil {
				groups = host.byPrecedence()
				name = host.Name
				own = s.inv.Merge(host.vars)
			}
			for _, g := range groups {
				names = append(names, g.name)
			}
			var layer *value.Map
			layer, s.err = s.inv.PythonPlugins.Vars(plugin, dir, names, name, own)
			if layer.Len() > 0 {
				s.push(owner{"vars plugin", plugin}, layer)
			}
		}
	}
}
