package bridge

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"shevek/core/template"
	"shevek/core/value"
)

// Mentioned returns a file in which the user's own filters or tests may define a name, or "". Only
// Python can tell whether it does.
func (b *Bridge) Mentioned(kind Kind, name string) string {
	return b.ownFileWith(kind, "'"+name+"'", `"`+name+`"`, name+"=")
}

// ownFileWith returns a file of the user's own plugins that has one of some texts, or "".
func (b *Bridge) ownFileWith(kind Kind, texts ...string) string {
	for _, folder := range b.OwnFolders(kind) {
		for _, path := range b.PluginsIn(kind, folder) {
			if source := b.source(path); slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(source, text) }) {
				return path
			}
		}
	}
	return ""
}

func (b *Bridge) source(path string) string {
	text, _ := b.sources.Get(path, func(path string) (string, error) { // loading it says what is wrong
		data, err := value.ReadFile(path)
		return string(data), err
	})
	return text
}

// Has implements template.PythonPlugins. A plugin that is there, but cannot run, is one that it has.
func (b *Bridge) Has(plugin, name string, native bool) bool {
	kind := Kind(plugin)
	collection, short := splitName(name)
	if native && collection != "" && collection != legacy || collection == "ansible._protomatter" { // its tags do not cross the bridge
		return false
	} else if kind == Lookups {
		return native && b.Own(kind, short) != "" || !native && b.Find(kind, name, nil, NoneNative).Path != ""
	}
	likely := b.Mentioned(kind, short) != ""
	if collection != "" && collection != legacy {
		likely = b.CollectionDir(collection) != ""
	}
	if !likely && (b.Core() == nil || native && b.ownFileWith(kind, short) == "") {
		return false
	}
	return b.exists.get([3]string{plugin, name, strings.Join(b.addedDirs(), ":")}, func() bool {
		args := value.NewMap(3).Set("kind", value.Str(plugin)).Set("name", value.Str(name)).Set("own", value.Bool(native))
		found, err := b.call(context.Background(), request{op: "templating.exists", held: name, what: "The " + plugin + " plugin '" + name + "'", args: args})
		return err != nil && likely && !native || err == nil && value.Truth(found)
	})
}

// Run implements template.PythonPlugins.
func (b *Bridge) Run(ctx context.Context, c template.PluginCall) (value.Value, error) {
	args := value.NewMap(6).Set("kind", value.Str(c.Kind)).Set("name", value.Str(c.Name)).Set("args", value.NewList(c.Args...)).
		Set("keywords", c.Keywords).Set("basedir", value.Str(c.Paths.Base)).Set("search", value.Strs(c.Paths.Search))
	what := "The " + c.Kind + " plugin '" + c.Name + "'"
	held := c.Name
	if c.Free {
		held = ""
	}
	result, err := b.call(ctx, request{op: "templating.run", held: held, forTask: true, what: what, args: args, answer: Variables(c.Vars), quiet: c.Secret})
	if failure, ok := errors.AsType[*Failure](err); ok {
		failure.Message = strings.TrimPrefix(failure.Message, what+" failed: ") // the caller says that too
	}
	return result, explained(err)
}

// Variables answers a plugin's questions about the variables of a task, and of other hosts. They are
// given as they were written: Ansible's own templating evaluates those that the plugin uses.
func Variables(own template.Vars) Answerer {
	return func(_ context.Context, ask string, args *value.Map) (value.Value, error) {
		vars := own
		if ask == "hosts" || args.Has("host") {
			all, _ := own.Lookup("hostvars")
			hosts := template.HostsOf(all)
			if hosts == nil {
				return nil, nil
			} else if ask == "hosts" {
				return value.Strs(hosts.Names()), nil
			}
			var err error
			vars, err = hosts.Vars(text(args, "host"))
			if vars == nil {
				return nil, err
			}
		}
		if ask != "variables" {
			return nil, fmt.Errorf("a plugin cannot ask for %s here", ask)
		}
		all := &value.Map{}
		for _, name := range vars.Names() {
			if v, ok := vars.Lookup(name); ok && name != "vars" {
				all.Set(name, v)
			}
		}
		return all, nil
	}
}
