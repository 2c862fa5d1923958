package bridge

import (
	"context"
	"maps"
	"slices"

	"shevek/core/config"
	"shevek/core/value"
)

// OwnNames returns the names of the user's plugins of a kind, outside any collection.
func (b *Bridge) OwnNames(kind Kind) (names []string) {
	for _, folder := range b.OwnFolders(kind) {
		names = slices.AppendSeq(names, maps.Keys(b.PluginsIn(kind, folder)))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// PluginOptions returns those that a plugin documents, or none if there is no such plugin.
func (b *Bridge) PluginOptions(ctx context.Context, kind Kind, name string) ([]config.PluginOption, error) {
	if b.Find(kind, name, nil, NoneNative).Path == "" {
		return nil, nil
	}
	args := value.NewMap(2).Set("kind", value.Str(string(kind))).Set("name", value.Str(name))
	found, err := b.call(ctx, request{op: "settings.options", held: name, what: "The " + string(kind) + " plugin '" + name + "'", args: args})
	if err != nil {
		return nil, value.Because(err, nil, "Cannot read the options of the "+string(kind)+" plugin '"+name+"'.")
	}
	var options []config.PluginOption
	for _, item := range value.Items(found) {
		option, _ := item.(*value.Map)
		resolved, _ := option.Get("value")
		setting := config.DocumentedSetting(string(kind), name, text(option, "name"), value.Field[*value.Map](option, "definition"))
		options = append(options, config.PluginOption{Setting: setting, Value: resolved, Origin: text(option, "origin")})
	}
	return options, nil
}
