package module

import "shevek/core/system"

type pingArgs struct {
	Data string `arg:"data"`
}

func runPing(t *task, a pingArgs) (Result, error) {
	// An empty question proves that the node answers.
	if _, err := t.read(system.Query{}); err != nil {
		return Result{}, err
	}
	if a.Data == "crash" {
		return Result{}, crashf("boom")
	}
	return Result{Data: fields("ping", a.Data)}, nil
}
