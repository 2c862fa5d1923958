package simnode

// OnDoubt has tell called each time that a node gives an answer that is assumed, not modelled
// or only partly checked. text is a clause that says which. tell must be safe for concurrent
// use, and must not call the node, whose command waits for it.
func (s *Server) OnDoubt(tell func(host, text string)) { s.world.OnDoubt(tell) }
