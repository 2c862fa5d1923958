package config

import (
	"strings"

	"shevek/core/secret"
	"shevek/core/value"
)

// PluginOption is an option of a plugin in Python, as ansible-core has resolved it.
type PluginOption struct {
	Setting *Setting
	Value   value.Value
	Origin  string // as Origin.String gives one
}

var secretName = value.LazyRegexp(`(?i)` + secret.Words)

// DocumentedSetting returns the setting that an entry under a plugin's DOCUMENTATION describes. It is not in the table.
func DocumentedSetting(pluginType, plugin, name string, definition *value.Map) *Setting {
	items := func(key string) []value.Value {
		if list := value.Field[*value.List](definition, key); list != nil {
			return list.Items
		}
		return nil
	}
	names := func(key string) string {
		var found []string
		for _, item := range items(key) {
			source, _ := item.(*value.Map)
			word := value.Field[value.String](source, "name").Text
			if key == "ini" {
				word = value.Field[value.String](source, "section").Text + "." + value.Field[value.String](source, "key").Text
			}
			found = append(found, word)
		}
		return strings.Join(found, " ")
	}
	s := &Setting{
		PluginType: pluginType, Plugin: plugin, Name: name, Kind: Kind(value.Field[value.String](definition, "type").Text), Honoured: true,
		Secret: bool(value.Field[value.Bool](definition, "secret")) || secretName().MatchString(name),
		ini:    names("ini"), env: names("env"), vars: names("vars"), choices: strings.Join(value.Texts(value.NewList(items("choices")...)), " "),
	}
	s.Default, _ = definition.Get("default")
	if description, ok := definition.Get("description"); ok {
		s.Doc = strings.Join(strings.Fields(strings.Join(value.Texts(description), " ")), " ")
	}
	return s
}
