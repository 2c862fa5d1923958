package module

import (
	"shevek/core/module/argspec"
	"shevek/core/system"
)

// Likely returns what system.Context's field of that name is to hold for a call. The arguments
// need not be valid.
func (modules *Table) Likely(call Call) *system.Query {
	m := modules.Of(call)
	given := func(option string) string { return argspec.Text(call.Args, option) }
	if m.Name == "" || m.Spec().Option("seuser") == nil || call.Check || given("state") == "absent" {
		return nil
	}
	var q system.Query
	if owner := given("owner"); owner != "" {
		q.Users = []string{owner}
	}
	if group := given("group"); group != "" {
		q.Groups = []string{group}
	}
	if target := given("src"); target != "" && given("state") == "link" {
		q.Paths = []system.PathQuery{{Path: target}}
	}
	return &q
}
