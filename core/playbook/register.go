package playbook

import (
	"cmp"

	"shevek/core/value"
	"shevek/core/vars"
)

// readRegister reads the keyword register, which is a name, or a mapping of names to expressions.
func readRegister(f *fields, t *Task) {
	written := f.take("register")
	if written == nil {
		return
	}
	names := []value.Value{written}
	if projections, isMap := written.(*value.Map); isMap {
		t.Projections = projections
		names = nil
		for _, entry := range projections.Entries() {
			names = append(names, entry.Key)
		}
	} else {
		t.Register = value.Text(written)
	}
	for _, name := range names {
		problem := vars.CheckName(name)
		if problem != nil && f.err == nil {
			problem.Pos = cmp.Or(problem.Pos, f.m.KeyPos("register"))
			f.err = problem
		}
	}
}

// Registered returns the names of the variables that the keyword register defines.
func (t *Task) Registered() []string {
	if t.Register != "" {
		return []string{t.Register}
	}
	return t.Projections.Names()
}
