package commands

import (
	_ "embed"

	"shevek/core/module"
	"shevek/core/system"
)

//go:embed ping.yml
var pingDoc string

// Ping is the ping module.
func Ping() module.Definition { return module.Define(pingDoc, runPing) }

type pingArgs struct {
	Data string `arg:"data"`
}

func runPing(t *module.Context, a pingArgs) (module.Result, error) {
	// An empty question proves that the node answers.
	if _, err := t.Read(system.Query{}); err != nil {
		return module.Result{}, err
	}
	if a.Data == "crash" {
		return module.Result{}, module.Crashf("boom")
	}
	return module.Result{Data: module.Fields("ping", a.Data)}, nil
}
