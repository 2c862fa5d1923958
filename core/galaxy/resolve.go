package galaxy

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"shevek/core/value"
)

// need is one demand on a collection's version.
type need struct {
	name     string
	versions Range
	by       *candidate // nil for the user's own
}

// candidate is a version of a collection that could be chosen. One of the last three is set.
type candidate struct {
	identity
	installed *Installed
	server    *Server
	local     *artifact
}

// catalogue is where candidates come from.
type catalogue interface {
	// offer gives each candidate that meets all the needs, which are of one collection, to try, best
	// first and with its own needs filled in, until try returns true.
	offer(needs []need, try func(*candidate) bool) error
	// expect says that offer is likely to be asked about a collection.
	expect(name string)
}

// resolver picks one version of each collection. When it runs out of versions it goes straight
// back to the latest choice that had a part in that, so unrelated choices are not tried again.
type resolver struct {
	catalogue catalogue
	chosen    []*candidate
	unmet     []need // the first needs that could not be met together
	err       error
}

// culprits is the collections for which another version might end a conflict.
type culprits map[string]bool

func resolve(c catalogue, needs []need) ([]*candidate, error) {
	r := resolver{catalogue: c}
	if _, solved := r.solve(needs); solved || r.err != nil {
		return r.chosen, r.err
	}
	var lines strings.Builder
	for _, n := range r.unmet {
		reason := "direct request"
		if n.by != nil {
			reason = "dependency of " + n.by.String()
		}
		fmt.Fprintf(&lines, "\n* %s:%s (%s)", n.name, n.versions, reason)
	}
	return nil, value.Problemf(nil, "Failed to resolve the requested dependencies map. Could not satisfy the following requirements:%s", lines.String()).
		WithRemedy("Check the names and versions. A pre-release counts only with --pre, or when it is asked for exactly.")
}

func (r *resolver) choice(name string) *candidate {
	if i := slices.IndexFunc(r.chosen, func(c *candidate) bool { return c.name == name }); i >= 0 {
		return r.chosen[i]
	}
	return nil
}

// conflict notes that the needs of one collection cannot be met, and returns who made them.
func (r *resolver) conflict(needs []need) culprits {
	if r.unmet == nil {
		r.unmet = needs
	}
	blamed := culprits{}
	for _, n := range needs {
		if n.by != nil {
			blamed[n.by.name] = true
		}
	}
	return blamed
}

func needsOf(name string, needs []need) []need {
	return slices.DeleteFunc(slices.Clone(needs), func(n need) bool { return n.name != name })
}

func (r *resolver) solve(needs []need) (culprits, bool) {
	next := ""
	for _, n := range needs {
		if c := r.choice(n.name); c == nil {
			r.catalogue.expect(n.name)
			if next == "" {
				next = n.name
			}
		} else if !n.versions.allows(c.version) {
			blamed := r.conflict(needsOf(n.name, needs))
			blamed[n.name] = true
			return blamed, false
		}
	}
	if next == "" {
		return nil, true
	}
	blamed := culprits{}
	solved := false
	unrelated := false
	err := r.catalogue.offer(needsOf(next, needs), func(c *candidate) bool {
		more := slices.Clone(needs)
		for _, name := range slices.Sorted(maps.Keys(c.needs)) {
			more = append(more, need{name, c.needs[name], c})
		}
		r.chosen = append(r.chosen, c)
		var deeper culprits
		deeper, solved = r.solve(more)
		if solved {
			return true
		}
		r.chosen = r.chosen[:len(r.chosen)-1]
		unrelated = !deeper[next]
		if unrelated {
			clear(blamed)
		}
		maps.Copy(blamed, deeper)
		return unrelated || r.err != nil
	})
	if err != nil {
		r.err = err
	}
	if !solved && !unrelated {
		maps.Copy(blamed, r.conflict(needsOf(next, needs)))
	}
	delete(blamed, next)
	return blamed, solved
}
