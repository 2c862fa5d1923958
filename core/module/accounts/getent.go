package accounts

import (
	_ "embed"
	"slices"
	"strings"

	"shevek/core/module"
	"shevek/core/module/internal/opt"
	"shevek/core/system"
	"shevek/core/value"
)

//go:embed getent.yml
var getentDoc string

// Getent is the getent module.
func Getent() module.Definition { return module.Define(getentDoc, runGetent) }

type getentArgs struct {
	Database string  `arg:"database"`
	Key      *string `arg:"key"`
	Service  *string `arg:"service"`
	Split    string  `arg:"split"`
	FailKey  bool    `arg:"fail_key"`
}

func runGetent(t *module.Context, a getentArgs) (module.Result, error) {
	if err := module.RefuseOption("database or key", a.Database, opt.OrZero(a.Key)); err != nil {
		return module.Result{}, err
	}
	argv := module.Argv{"getent", a.Database}
	argv.AddIf(a.Key != nil, opt.OrZero(a.Key))
	argv.AddOption("-s", a.Service)
	answer, err := t.Prefetch(system.Query{Programs: argv[:1], Commands: []system.Command{module.SbinCommand(argv...)}})
	if err != nil {
		return module.Result{}, err
	}
	if _, err := t.FindProgram("getent"); err != nil {
		return module.Result{}, err
	}
	found := func(entries *value.Map) *value.Map {
		return module.Fields("ansible_facts", module.Fields("getent_"+a.Database, entries))
	}
	switch out := answer.Commands[0]; out.Code {
	case 0:
		return module.Result{Data: found(a.entries(string(out.Stdout)))}, nil
	case 1:
		return module.Result{}, module.Failf("Missing arguments, or database unknown.")
	case 2:
		const msg = "One or more supplied key could not be found in the database."
		if a.FailKey {
			return module.Result{}, module.Failf(msg)
		}
		return module.Result{Data: found(module.Fields(opt.OrZero(a.Key), nil)).Set("msg", value.Str(msg))}, nil
	case 3:
		return module.Result{}, module.Failf("Enumeration not supported on this database.")
	}
	return module.Result{}, module.Failf("Unexpected failure!")
}

// entries maps each key to its fields, or to a list of those if it comes again.
func (a getentArgs) entries(text string) *value.Map {
	if a.Split == "" && slices.Contains([]string{"passwd", "shadow", "group", "gshadow"}, a.Database) {
		a.Split = ":"
	}
	entries := &value.Map{}
	records := map[string][]value.Value{}
	for _, line := range value.SplitLines(text) {
		parts := strings.Fields(line)
		if a.Split != "" {
			parts = strings.Split(line, a.Split)
		}
		if len(parts) == 0 {
			continue
		}
		key := parts[0]
		records[key] = append(records[key], value.Strs(parts[1:]))
		if len(records[key]) == 1 {
			entries.Set(key, records[key][0])
		} else {
			entries.Set(key, value.NewList(records[key]...))
		}
	}
	return entries
}
