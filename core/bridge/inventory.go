package bridge

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"shevek/core/inventory"
	"shevek/core/value"
)

// CorePython implements inventory.PythonPlugins.
func (b *Bridge) CorePython() string {
	if core := b.Core(); core != nil {
		return core.Python
	}
	return ""
}

// HasInventory implements inventory.PythonPlugins.
func (b *Bridge) HasInventory(plugin string) bool {
	return b.Find(Inventories, plugin, nil, NoneNative).Path != ""
}

// ReadInventory implements inventory.PythonPlugins.
func (b *Bridge) ReadInventory(ctx context.Context, plugin, source string, known *value.Map) (*value.Map, error) {
	args := value.NewMap(5).Set("plugin", value.Str(plugin)).Set("source", value.Str(source)).Set("known", known).
		Set("cache", value.Bool(!b.FlushCache)).Set("extra", b.ExtraVars.Clone())
	result, err := b.call(ctx, request{op: "sources.inventory", what: "The inventory plugin '" + plugin + "'", args: args})
	if _, raised := errors.AsType[*Failure](err); err != nil && !raised {
		problem := *value.AsProblem(err)
		problem.Err = errors.ErrUnsupported
		return nil, &problem
	}
	listing, _ := result.(*value.Map)
	return listing, err
}

type outcome[T any] struct {
	value T
	err   error
}

// OwnVarsPlugins returns the files of the vars plugins outside any collection.
func (b *Bridge) OwnVarsPlugins() (paths []string) {
	for _, folder := range b.OwnFolders(Vars) {
		paths = append(paths, slices.Sorted(maps.Values(b.PluginsIn(Vars, folder)))...)
	}
	return paths
}

// VarsPlugins implements inventory.PythonPlugins.
func (b *Bridge) VarsPlugins() ([]string, error) {
	found := b.varsPlugins.get(len(b.addedDirs()), func() outcome[[]string] {
		var enabled []string
		for _, name := range b.VarsEnabled {
			enabled = append(enabled, strings.TrimPrefix(strings.TrimPrefix(name, builtin+"."), legacy+"."))
		}
		own := b.OwnVarsPlugins()
		inPython := slices.DeleteFunc(slices.Clone(enabled), func(name string) bool { return name == inventory.FilesPlugin })
		if len(own)+len(inPython) == 0 {
			return outcome[[]string]{value: enabled}
		}
		names, err := b.call(context.Background(), request{
			op: "sources.vars_plugins", held: slices.Concat(own, inPython)[0],
			what: "The vars plugin " + slices.Concat(own, inPython)[0], args: value.NewMap(1).Set("enabled", value.Strs(enabled)),
		})
		return outcome[[]string]{value.Texts(names), err}
	})
	return found.value, found.err
}

// Vars implements inventory.PythonPlugins. It asks a plugin each question once in a run.
func (b *Bridge) Vars(plugin, dir string, groups []string, host string, own *value.Map) (*value.Map, error) {
	found := b.varsGiven.get([4]string{plugin, dir, strings.Join(groups, "\x00"), host}, func() outcome[*value.Map] {
		args := value.NewMap(4).Set("plugin", value.Str(plugin)).Set("path", value.Str(dir)).Set("groups", value.Strs(groups)).Set("host", value.Str(host)).Set("own", own)
		result, err := b.call(context.Background(), request{op: "sources.variables", held: plugin, what: "The vars plugin '" + plugin + "'", args: args})
		if _, raised := errors.AsType[*Failure](err); raised {
			err = explained(fmt.Errorf("The vars plugin '%s' failed: %w", plugin, err))
		}
		m, _ := result.(*value.Map)
		return outcome[*value.Map]{m, err}
	})
	return found.value, found.err
}
