package simrun

import (
	"context"
	"os"
	"path/filepath"
	"sync/atomic"

	"shevek/simnode"
)

// Options describe where a fleet comes from.
type Options struct {
	File string // of the fleet; "" if the inventory is simulated
	Home string // the user's, which the controller's stand-in gets too
}

// Nodes is a fleet that is up. Runs are attached to it one at a time, and each finds the nodes as
// the last one left them.
type Nodes struct {
	opts   Options
	server *simnode.Server
	dir    string // holds the key, and each node's known_hosts

	standIn    atomic.Pointer[simnode.Host] // for the controller, with its folders
	standInDir string                       // of the playbook; set before standIn
}

// Up starts the nodes of a fleet that has no mocks. ctx bounds only the start, and the caller must Close them.
func Up(_ context.Context, fleet simnode.Fleet, o Options) (_ *Nodes, err error) {
	n := &Nodes{opts: o}
	if n.server, err = simnode.Boot(fleet); err != nil {
		return nil, err
	}
	if n.dir, err = os.MkdirTemp("", "shevek-sim"); err == nil {
		err = os.WriteFile(filepath.Join(n.dir, simnode.KeyFile), n.server.ClientKey, 0o600)
	}
	if err != nil {
		n.Close()
		return nil, err
	}
	return n, nil
}

// Kept is a container that outlives the program.
type Kept struct {
	Host   string
	Login  []string // the command that opens a shell there
	Remove []string // and the one that removes it
}

// Keep leaves the fleet's containers running after Close, and after the program.
func (n *Nodes) Keep() []Kept { return nil }

// Server returns the fleet's simulated nodes.
func (n *Nodes) Server() *simnode.Server { return n.server }

// Close stops the nodes.
func (n *Nodes) Close() {
	n.server.Close()
	if n.dir != "" {
		_ = os.RemoveAll(n.dir)
	}
}
