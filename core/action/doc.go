package action

import (
	"slices"
	"strings"

	"shevek/core/module/all"
)

// Documented returns the short name of all that a task can name, includes and meta too.
func Documented() []string {
	names := Catalog{}.Names()
	files, _ := docs.ReadDir("doc") // it is embedded
	for _, file := range files {
		names = append(names, strings.TrimSuffix(file.Name(), ".yml"))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Doc returns the DOCUMENTATION YAML of one of Documented. Under the key borrows it may
// list, by action, options that it shares with that one.
func Doc(name string) string {
	text, err := docs.ReadFile("doc/" + name + ".yml")
	if m, ok := all.Modules().Lookup(name); ok && err != nil {
		return m.Doc()
	}
	return string(text)
}
