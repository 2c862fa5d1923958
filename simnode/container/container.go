// Package container runs the nodes of a fleet that have an image, by the docker and podman programs.
// docs/containers.md describes what they are given, and package inside is the half that runs in them.
package container

import (
	"cmp"
	"context"
	"crypto/rand"
	"os"
	"strings"

	"golang.org/x/sync/errgroup"

	"shevek/core/delivery/agent"
	"shevek/core/value"
	"shevek/simnode"
)

// Label is on every container and network that a Fleet makes. Its value tells the fleets apart.
const Label = "shevek.fleet"

// Fleet is the containers of one fleet. The zero value has none.
type Fleet struct {
	id      string
	program string // Shevek, on this machine
	builds  agent.Builds
	engines map[string]*engine // by program
	nodes   []*Node
}

// maxStarting bounds the containers that start at once.
const maxStarting = 16

// Start runs the containers, and returns once each is as it was described. program is a build
// of Shevek, or "" for this one. The caller must Close the fleet, also after an error.
func (f *Fleet) Start(ctx context.Context, program string, described []simnode.Described) ([]simnode.Backend, error) {
	f.id = strings.ToLower(rand.Text()[:10])
	own, _ := os.Executable() // without it, FindBuilds says why there is none
	f.program = cmp.Or(program, own)
	f.builds = agent.FindBuilds(f.program)
	f.engines = map[string]*engine{}
	var backends []simnode.Backend
	for i, d := range described {
		e, err := f.engine(d.Container.Engine)
		if err != nil {
			return nil, cannotStart(d.Name, err)
		}
		n := &Node{described: d, fleet: f, engine: e, name: containerName(f.id, i, d.Name)}
		f.nodes = append(f.nodes, n)
		backends = append(backends, n)
	}
	starts, ctx := errgroup.WithContext(ctx)
	starts.SetLimit(maxStarting)
	for _, n := range f.nodes {
		starts.Go(func() error { return cannotStart(n.described.Name, n.start(ctx)) })
	}
	return backends, starts.Wait()
}

func cannotStart(host string, err error) error {
	if err == nil {
		return nil
	}
	return value.Because(err, nil, "Cannot start the container of "+host)
}

func (f *Fleet) engine(name string) (*engine, error) {
	program, err := findEngine(name)
	if err != nil {
		return nil, err
	}
	if f.engines[program] == nil {
		e, err := newEngine(program, f.id)
		if err != nil {
			return nil, err
		}
		f.engines[program] = e
	}
	return f.engines[program], nil
}

// Nodes returns the containers, in the order of the fleet.
func (f *Fleet) Nodes() []*Node { return f.nodes }

// Keep leaves the containers running after Close, and after the program.
func (f *Fleet) Keep() {
	for _, e := range f.engines {
		e.watcher.dismiss()
	}
}

// Close removes the containers, with their volumes and networks, and waits for that.
func (f *Fleet) Close() {
	for _, e := range f.engines {
		e.watcher.release()
	}
	for _, n := range f.nodes {
		n.disconnect()
	}
	for _, e := range f.engines {
		e.watcher.wait()
	}
}
