package seeded

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"shevek/core/system"
	"shevek/core/system/observe"
)

// node is what is at a real path. One that is in a layer is never changed.
type node struct {
	absent bool
	unsure bool // a write that failed may have left something

	observe.Info
	onlyKind bool // the rest of Info is not known
	link     string
	mounted  bool

	content *observe.Content // nil if it is that of origin, or is not known
	origin  string           // its path in the first state; "" if it was made since
	touched string           // tells apart the times that it was given
}

func (n *node) is(kind observe.Kind) bool {
	return n != nil && !n.absent && !n.unsure && n.Kind == kind
}

func (n *node) isFresh() bool { return n.origin == "" && !n.absent && !n.unsure }

// unknownContext is the SELinux context of a file that has been made, and not looked at.
const unknownContext = "unknown"

// layer is a history of writes.
type layer struct {
	paths    []string // in the order of the writes
	versions map[string][]version
}

type version struct {
	at   int // its place in paths
	node *node
}

func newLayer() *layer { return &layer{versions: map[string][]version{}} }

// view is the first state of an epoch, with the first few writes of a layer.
type view struct {
	*epoch
	layer *layer
	at    int
}

func (v *view) set(path string, n *node) {
	v.layer.versions[path] = append(v.layer.versions[path], version{v.at, n})
	v.layer.paths = append(v.layer.paths, path)
	v.at++
}

// changed returns nil for a path that has not been written.
func (v view) changed(path string) *node {
	for _, version := range slices.Backward(v.layer.versions[path]) {
		if version.at < v.at {
			return version.node
		}
	}
	return nil
}

// written gives each path that has been written, and what is there now.
func (v view) written(yield func(string, *node) bool) {
	for path := range v.layer.versions {
		if n := v.changed(path); n != nil && !yield(path, n) {
			return
		}
	}
}

// fork returns the same state with a layer of its own.
func (v view) fork() view {
	fork := view{epoch: v.epoch, layer: newLayer()}
	for path, n := range v.written {
		if !n.absent || !observe.IsTemporary(path) {
			fork.set(path, n)
		}
	}
	return fork
}

// node returns nil if it is not known what is at a real path.
func (v view) node(file string) *node {
	if n := v.changed(file); n != nil {
		return n
	}
	for above := file; len(above) > 1; {
		above = path.Dir(above)
		if n := v.changed(above); n != nil && n.origin == "" {
			return &node{absent: true}
		}
	}
	if observe.IsTemporary(file) {
		return &node{absent: true}
	}
	return v.first[file]
}

func (v view) contentOf(n *node) *observe.Content {
	if first := v.first[n.origin]; n.content == nil && first != nil {
		return first.content
	}
	return n.content
}

// differences returns, in order, the paths that are not known to be the same in both views.
func (v view) differences(other view) (paths []string) {
	for _, side := range []view{v, other} {
		for path := range side.written {
			if !same(v.node(path), other.node(path)) {
				paths = append(paths, path)
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func same(a, b *node) bool {
	switch {
	case a == b:
		return true
	case a == nil || b == nil || a.unsure || b.unsure:
		return false
	case a.absent || b.absent:
		return a.absent == b.absent
	case a.Kind != b.Kind || a.Perm != b.Perm || a.UID != b.UID || a.GID != b.GID || a.link != b.link || a.origin != b.origin || a.touched != b.touched:
		return false
	case a.Kind != observe.Regular || a.origin != "" && a.touched == "":
		return true
	}
	return a.content != nil && b.content != nil && a.content.SHA1() != "" && a.content.SHA1() == b.content.SHA1()
}

// place is where a path leads.
type place struct {
	real  string       // "" if errno is set
	node  *node        // nil if that is not known
	errno system.Errno // a folder on the way is missing, or is none
	trail []string     // the real paths of the folders and links on the way, or of where it ends early
}

// resolve fails if it is not known where a path leads. A relative one starts at dir.
func (v view) resolve(dir, given string, follow bool) (p place, err error) {
	const maxLinks, maxName, maxPath = 20, 255, 4000
	rest := given
	if !path.IsAbs(given) {
		rest = dir + "/" + given
	}
	if given == "" || !path.IsAbs(dir) && !path.IsAbs(given) || len(rest) > maxPath || strings.Contains(rest, "\x00") {
		return p, notKnown(given)
	}
	p.real = "/"
	for links := 0; rest != ""; {
		name, after, more := strings.Cut(rest, "/")
		rest = after
		if name == "" {
			continue
		}
		p.trail = append(p.trail, p.real)
		next := path.Join(p.real, name)
		n := v.node(next)
		switch {
		case len(name) > maxName || links > maxLinks || observe.IsKernels(next) || v.volatile[next] || more && (n == nil || n.unsure):
			return p, notKnown(given)
		case n.is(observe.Symlink) && (more || follow):
			links++
			p.trail = append(p.trail, next)
			if path.IsAbs(n.link) {
				p.real = "/"
			}
			rest = n.link
			if more {
				rest += "/" + after
			}
		case more && n.absent && strings.Trim(rest, "/") != "":
			return place{errno: system.ENOENT, trail: append(p.trail, next)}, nil
		case more && !n.absent && n.Kind != observe.Folder:
			return place{errno: system.ENOTDIR, trail: append(p.trail, next)}, nil
		default:
			p.real = next
		}
	}
	p.node = v.node(p.real)
	return p, nil
}

func notKnown(path string) error { return fmt.Errorf("it is not known what is at %q", path) }

func isUnder(folder, file string) bool {
	return file != folder && strings.HasPrefix(file, strings.TrimSuffix(folder, "/")+"/")
}
