package simnode

import "shevek/core/module"

// OnDoubt has tell called each time that a node gives an answer that is assumed, not modelled
// or only partly checked. text is a clause that says which. tell must be safe for concurrent
// use, and must not call the node, whose command waits for it.
func (s *Server) OnDoubt(tell func(host, text string)) { s.world.OnDoubt(tell) }

// Follow is for a caller that is about to make one of Shevek's module calls on the node. end
// takes the result, and returns why a real host might have given another. isJob says that the
// call goes on after its result.
func (h *Host) Follow(call module.Call, isJob bool) (end func(module.Result) []string) {
	return h.machine.Follow(call, isJob)
}

// PutInDoubt notes that the node's state rests on an answer that was in doubt.
func (h *Host) PutInDoubt() { h.machine.InDoubt.Store(true) }

// InDoubt reports whether PutInDoubt has been called.
func (h *Host) InDoubt() bool { return h.machine.InDoubt.Load() }
