// Package confine keeps a project's own programs on the controller within bounds. For a command
// that must change nothing, such as a run under --check or --sim, they can read, and the
// kernel refuses them the rest. It guards against mistakes, and not against an attacker.
package confine

import (
	"fmt"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
	"sync"

	"shevek/core/value"
)

// Guard is safe for concurrent use. One that is nil, or has no Why, holds nothing back.
type Guard struct {
	// Why names what promises to change nothing, such as "--check".
	Why string
	// Allowed has patterns for the names of the lookups and plugins that run freely.
	Allowed []string
	// RunsNothing refuses to start what is held back.
	RunsNothing bool

	mu      sync.Mutex
	scratch string // the one folder that programs may write to
}

// Holds reports whether a lookup or plugin is held back.
func (g *Guard) Holds(name string) bool {
	return g != nil && g.Why != "" && !slices.ContainsFunc(g.Allowed, func(pattern string) bool {
		matches, _ := path.Match(pattern, name) // a bad pattern allows nothing
		return matches
	})
}

// For returns the Guard of a lookup or plugin, which is nil if that runs freely.
func (g *Guard) For(name string) *Guard {
	if g.Holds(name) {
		return g
	}
	return nil
}

// Start is cmd.Start. The program can write only under $TMPDIR, which is its own, and has no network.
func (g *Guard) Start(cmd *exec.Cmd) error {
	if g == nil {
		return cmd.Start()
	}
	if g.RunsNothing {
		return fmt.Errorf("%s runs no program", g.Why)
	}
	scratch, err := g.scratchDir()
	if err != nil {
		return err
	}
	cmd.Env = append(cmd.Environ(), "TMPDIR="+scratch, "ANSIBLE_LOCAL_TEMP="+scratch)
	return start(cmd, scratch)
}

func (g *Guard) scratchDir() (string, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	var err error
	if g.scratch == "" {
		g.scratch, err = os.MkdirTemp("", "shevek-dry")
	}
	return g.scratch, err
}

// Remedy says why a lookup or plugin may have failed, or is "" if it runs freely.
func (g *Guard) Remedy(name string) string {
	if !g.Holds(name) {
		return ""
	}
	return fmt.Sprintf("Under %s, '%s' cannot change files or use the network. If it must, and does no harm, add it to dry_run_allow under [shevek].", g.Why, name)
}

// Refused reports whether what a program has printed to standard error tells of a refusal.
// A pipeline hides that from its exit status, and its output is then not to be believed.
func Refused(stderr string) bool {
	return strings.Contains(stderr, "Operation not permitted") || strings.Contains(stderr, "Permission denied")
}

// Explain adds Remedy to a failure.
func (g *Guard) Explain(name string, err error) error {
	if err == nil || !g.Holds(name) {
		return err
	}
	p := *value.AsProblem(err)
	if p.Remedy == "" {
		p.Remedy = g.Remedy(name)
	}
	return &p
}

// Close removes what the programs have written.
func (g *Guard) Close() {
	if g == nil {
		return
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.scratch != "" {
		_ = os.RemoveAll(g.scratch) // it is in a temporary folder
	}
}
