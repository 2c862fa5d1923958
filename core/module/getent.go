package module

import (
	"slices"
	"strings"

	"shevek/core/system"
	"shevek/core/value"
)

type getentArgs struct {
	Database string  `arg:"database"`
	Key      *string `arg:"key"`
	Service  *string `arg:"service"`
	Split    string  `arg:"split"`
	FailKey  bool    `arg:"fail_key"`
}

func runGetent(t *task, a getentArgs) (Result, error) {
	if err := refuseOption("database or key", a.Database, orZero(a.Key)); err != nil {
		return Result{}, err
	}
	argv := words{"getent", a.Database}
	argv.addIf(a.Key != nil, orZero(a.Key))
	argv.option("-s", a.Service)
	answer, err := t.prefetch(system.Query{Programs: argv[:1], Commands: []system.Command{admin(argv...)}})
	if err != nil {
		return Result{}, err
	}
	if _, err := t.tool("getent"); err != nil {
		return Result{}, err
	}
	found := func(entries *value.Map) *value.Map {
		return fields("ansible_facts", fields("getent_"+a.Database, entries))
	}
	switch out := answer.Commands[0]; out.Code {
	case 0:
		return Result{Data: found(a.entries(string(out.Stdout)))}, nil
	case 1:
		return Result{}, failf("Missing arguments, or database unknown.")
	case 2:
		const msg = "One or more supplied key could not be found in the database."
		if a.FailKey {
			return Result{}, failf(msg)
		}
		return Result{Data: found(fields(orZero(a.Key), nil)).Set("msg", value.Str(msg))}, nil
	case 3:
		return Result{}, failf("Enumeration not supported on this database.")
	}
	return Result{}, failf("Unexpected failure!")
}

// entries maps each key to its fields, or to a list of those if it comes again.
func (a getentArgs) entries(text string) *value.Map {
	if a.Split == "" && slices.Contains([]string{"passwd", "shadow", "group", "gshadow"}, a.Database) {
		a.Split = ":"
	}
	entries, records := &value.Map{}, map[string][]value.Value{}
	for _, line := range value.SplitLines(text) {
		parts := strings.Fields(line)
		if a.Split != "" {
			parts = strings.Split(line, a.Split)
		}
		if len(parts) == 0 {
			continue
		}
		key := parts[0]
		if records[key] = append(records[key], value.Strs(parts[1:])); len(records[key]) == 1 {
			entries.Set(key, records[key][0])
		} else {
			entries.Set(key, value.NewList(records[key]...))
		}
	}
	return entries
}
