package cmdutil

import (
	"cmp"

	"shevek/core/diagnose"
	"shevek/core/report"
)

// informDigest lets the failures by cause, if they are shown, draw on what the run knows.
func (r *Runner) informDigest() {
	for _, format := range r.output.Formats {
		if digest, ok := format.(*report.Digest); ok {
			digest.Recording = cmp.Or(r.opts.Record.Value, r.opts.Replay.Value)
			digest.Watch.Secrets = r.env.Console.Secrets
			digest.Watch.Reveal = r.env.Console.Secrets == nil
			digest.Watch.Describe = r.describe
		}
	}
}

// describe passes over errors, which the run has reported when it met them.
func (r *Runner) describe(name string) diagnose.Description {
	h := r.Inventory.Host(name)
	view, written, _ := r.Variables(h)
	d := diagnose.Description{Inventory: r.Inventory.Merge(written), Lookup: view.Lookup}
	if h != nil {
		d.Groups = r.Inventory.GroupNames(h)
	}
	return d
}
