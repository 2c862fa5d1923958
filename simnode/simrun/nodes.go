package simrun

import (
	"context"
	"os"
	"path/filepath"
	"sync/atomic"

	"shevek/simnode"
	"shevek/simnode/container"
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

	containers container.Fleet
	real       map[string]*realHost // by name

	standIn        atomic.Pointer[simnode.Host] // for the controller, with its folders
	standInChanged atomic.Bool
	standInDir     string // of the playbook; set before standIn
}

// Up starts the nodes of a fleet that has no mocks. ctx bounds only the start, and the caller must Close them.
func Up(ctx context.Context, fleet simnode.Fleet, o Options) (_ *Nodes, err error) {
	n := &Nodes{opts: o}
	if err := n.boot(ctx, fleet); err != nil {
		n.containers.Close()
		return nil, err
	}
	if n.dir, err = os.MkdirTemp("", "shevek-sim"); err == nil {
		err = os.WriteFile(n.keyFile(), n.server.ClientKey, 0o600)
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
func (n *Nodes) Keep() (kept []Kept) {
	n.containers.Keep()
	for _, node := range n.containers.Nodes() {
		kept = append(kept, Kept{Host: node.Host(), Login: node.Login(), Remove: node.Remove()})
	}
	return kept
}

func (n *Nodes) keyFile() string { return filepath.Join(n.dir, simnode.KeyFile) }

// Containers returns the nodes that have an image.
func (n *Nodes) Containers() []*container.Node { return n.containers.Nodes() }

// Server returns the fleet's SSH servers, and its simulated nodes.
func (n *Nodes) Server() *simnode.Server { return n.server }

// Close stops the nodes, and removes the containers.
func (n *Nodes) Close() {
	n.containers.Close()
	n.server.Close()
	if n.dir != "" {
		_ = os.RemoveAll(n.dir)
	}
}
