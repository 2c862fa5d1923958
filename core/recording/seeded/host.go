// Package seeded is a host that is made of what a recording knows of it. It answers from that
// alone, and otherwise fails with what is unknown: it assumes nothing of a usual machine.
//
// A host's recorded calls are cut into epochs by all whose effects are not known, such as a
// command. In an epoch, a read that comes before any write to a path tells its first state. "Theirs"
// is the first state with the recorded writes up to some point, and "mine" is the first state with
// the replay's writes. The replay gets into the next epoch only by doing what ended this one, when
// mine is the same as theirs.
package seeded

import (
	"fmt"
	"slices"

	"shevek/core/system/observe"
)

// Call is a recorded call, as far as it bears on its host.
type Call struct {
	Login string // the same for calls that meet the same rights and environment
	Env   string // tells apart the variables that calls add
	Task  string // for messages
	// Log returns nil if the call was not observed, or if its log does not tell all that happened.
	Log func() *observe.Log
	// Quiet says that a call with no log changed nothing, and depended on no path but Reads.
	Quiet bool
	Reads []string
	// Late says that the host was given time to change by itself before the call.
	Late bool
	// Shallow reports whether the call is one that IsShallow.
	Shallow func() bool
}

// Host follows a replay through the recorded calls of one host. It is not safe for concurrent use.
type Host struct {
	calls []Call
	taken []bool

	// While mine has no layer, it is theirs before the call next, and no log has been needed.
	next int
	mine view

	epochs  []*epoch
	starts  []view // theirs before each call, and after the last
	differs bool
}

// NewHost returns a host as it was before the first of its calls.
func NewHost(calls []Call) *Host { return &Host{calls: calls, taken: make([]bool, len(calls))} }

// Differs reports whether the replay is known to have left the host otherwise than the recording did.
func (h *Host) Differs() bool { return h.differs }

// Follows reports whether a call is the next, and all before it has gone as recorded.
func (h *Host) Follows(call int) bool { return h.mine.layer == nil && call == h.next }

// Repeat makes a recorded call again. It fails, and changes nothing, unless the same result is sure.
func (h *Host) Repeat(call int) error {
	if h.Follows(call) {
		h.follow(call)
		return nil
	}
	mine := h.state()
	theirs := h.starts[call]
	switch {
	case theirs.number > mine.number:
		return fmt.Errorf("the recording has it only after %s, which the replay has not repeated", mine.end)
	case theirs.number < mine.number:
		return fmt.Errorf("the recording has it only before %s", theirs.end)
	}
	differing := mine.differences(theirs)
	if len(differing) == 0 {
		h.follow(call)
		return nil
	}
	if err := h.checkIndependent(call, mine, differing); err != nil {
		return err
	}
	after := h.starts[call+1]
	for _, path := range theirs.layer.paths[theirs.at:after.at] {
		mine.set(path, after.changed(path))
	}
	h.mine = mine
	h.taken[call] = true
	h.differs = true
	return nil
}

func (h *Host) follow(call int) {
	h.taken[call] = true
	h.next = call + 1
	h.mine = view{}
	h.differs = false
}

// state returns a copy of mine.
func (h *Host) state() view {
	if h.epochs == nil {
		h.learn()
	}
	if h.mine.layer == nil {
		return h.starts[h.next].fork()
	}
	return h.mine.fork()
}

// learn reads all the logs.
func (h *Host) learn() {
	l := &learner{host: h}
	l.begin()
	for i, c := range h.calls {
		h.starts = append(h.starts, l.theirs)
		l.call(i, c)
	}
	h.starts = append(h.starts, l.theirs)
	l.retry(0)
}

// MayChange reports whether a call may have changed its host.
func (c Call) MayChange() bool {
	log := c.Log()
	if log == nil {
		return !c.Quiet
	}
	return slices.ContainsFunc(log.Steps, func(s observe.Step) bool {
		return s.Change != nil || s.Dial != "" || s.Command != nil && !s.Command.ReadOnly
	})
}
