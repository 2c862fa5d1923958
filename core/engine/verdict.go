package engine

import (
	"errors"

	"shevek/core/engine/task"
)

// Doubt has d follow the calls of a simulated run. It must be called before Run.
func (e *Engine) Doubt(d task.Doubter) {
	e.tasks.Doubter = d
	e.tasks.Early = nil
}

// noteDoubts keeps what verdict needs of a result.
func (e *Engine) noteDoubts(r *hostResult) {
	inDoubt := len(r.Doubts) > 0
	e.inDoubt = e.inDoubt || inDoubt
	e.changedFirmly = e.changedFirmly || r.Result.Changed && !inDoubt
	if (r.Result.Failed || r.Result.Unreachable) && !r.Ignored && !r.host.downFirmly {
		r.host.downFirmly = !inDoubt
	}
}

// verdict makes a run that has had a doubt inconclusive, unless it has failed for a cause that
// rests on none.
func (e *Engine) verdict(status Status, err error) Status {
	if !e.inDoubt || errors.Is(err, ErrChanged) && e.changedFirmly {
		return status
	}
	status = e.statusOf(func(h *host) bool { return h.downFirmly })
	if status == OK {
		return Inconclusive
	}
	return status
}
