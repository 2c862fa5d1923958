package playbook

import (
	"shevek/core/value"
)

// Title is a task's name as lists show it, with no template evaluated.
func (t *Task) Title() string {
	if value.Truth(t.Name) {
		return t.WithRole(value.Text(t.Name))
	}
	return t.Written
}

// FullTitle is Title with the role of a task that has no name.
func (t *Task) FullTitle() string {
	if value.Truth(t.Name) {
		return t.Title()
	}
	return t.WithRole(t.Written)
}

// WithRole puts the name of a task's role before name.
func (t *Task) WithRole(name string) string {
	if t.Role == nil || t.Action == IncludeRole {
		return name
	}
	return t.Role.FullName() + " : " + name
}
