package doc

import (
	_ "embed"
	"strings"

	"shevek/core/value"
)

// keywordTable has a line for each keyword: its name, the initials of what it applies
// to, its type, how it is templated, and its description.
//
//go:embed keywords.txt
var keywordTable string

// Keywords returns the page of each playbook keyword, by name.
func Keywords() *value.Map {
	parts := map[rune]string{'P': "Play", 'R': "Role", 'B': "Block", 'T': "Task", 'H': "Handler"}
	// Of a play's keywords, those of a higher priority are read first.
	priorities := map[string]int{
		"collections": 100, "vars": 100, "vars_files": 99, "roles": 90, "handlers": -1, "pre_tasks": -1, "tasks": -1, "post_tasks": -1, "hosts": -2,
	}
	pages := &value.Map{}
	for line := range strings.Lines(keywordTable) {
		words := strings.Fields(line)
		var places []string
		for _, initial := range words[1] {
			places = append(places, parts[initial])
		}
		pages.Set(words[0], value.NewMap(5).Set("applies_to", value.Strs(places)).Set("description", value.Str(strings.Join(words[4:], " "))).
			Set("priority", value.NewInt(priorities[words[0]])).Set("template", value.Str(words[3])).Set("type", value.Str(words[2])))
	}
	return pages
}
