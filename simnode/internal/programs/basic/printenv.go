package basic

import (
	"context"
	"errors"

	"shevek/core/python"
	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
)

func runPrintenv(_ context.Context, p machine.Process, o progutil.Options) int {
	if len(o.Operands) == 0 {
		return p.Print(simutil.JoinLines(p.Env))
	}
	return printEach(p, o.Operands, func(name string) (string, error) {
		text, set := python.LookupEnv(p.Env, name)
		if !set {
			return "", errors.New("not set")
		}
		return text, nil
	})
}
