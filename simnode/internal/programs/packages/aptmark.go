package packages

import (
	"context"
	"errors"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
)

func setSelection(p machine.Process, name, selection string) error {
	if p.FS.UID != 0 {
		return errors.New("requested operation requires superuser privilege")
	}
	r := p.Machine.Record(name)
	r.Selection = selection
	return p.Machine.PutRecord(r)
}

func runAptMark(_ context.Context, p machine.Process, o progutil.Options) int {
	switch verb, names := o.Verb(); verb {
	case "hold", "unhold":
		return aptFailure * p.Each(names, func(name string) error {
			p.Printf(simutil.Pick(verb == "hold", "%s set on hold.\n", "Canceled hold on %s.\n"), name)
			return setSelection(p, name, simutil.Pick(verb == "hold", verb, "install"))
		})
	case "showhold":
		for _, r := range p.Machine.Matching(names) {
			p.Print(simutil.Pick(r.Selection == "hold", r.Name+"\n", ""))
		}
		return 0
	}
	return p.NotModelled()
}
