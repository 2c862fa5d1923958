package simnode

import (
	"io/fs"

	"shevek/core/system"
	"shevek/simnode/internal/vfs"
)

// Changes is how a node differs from what it was. Accounts, packages and which services
// are enabled show as the files that record them.
type Changes struct {
	Paths []PathChange `json:"paths,omitempty"`
	// Services says of each that has been started or stopped whether it runs now.
	Services map[string]bool `json:"services,omitempty"`
}

// PathChange is a path that was made, removed or changed. Before is nil for the first,
// and After for the second.
type PathChange struct {
	Path   string     `json:"path"`
	Before *PathState `json:"before"`
	After  *PathState `json:"after"`
}

// PathState is what is at a path.
type PathState struct {
	Directory bool        `json:"directory,omitempty"`
	Link      string      `json:"link,omitempty"`
	Owner     string      `json:"owner"`
	Group     string      `json:"group"`
	Mode      fs.FileMode `json:"mode"` // as chmod takes it
	Size      int64       `json:"size"`
	Content   []byte      `json:"content,omitempty"` // at most the first 256 KB
}

// Changes returns what has changed on the node since it started, or since MarkUnchanged,
// in the order of the paths. A new time of modification is no change.
func (h *Host) Changes() Changes {
	paths, services := h.machine.Changes()
	changes := Changes{Services: services}
	for _, d := range paths {
		changes.Paths = append(changes.Paths, PathChange{Path: d.Path, Before: stateOf(d.Before), After: stateOf(d.After)})
	}
	return changes
}

// MarkUnchanged makes Changes start from the node as it is now.
func (h *Host) MarkUnchanged() { h.machine.MarkUnchanged() }

func stateOf(e *vfs.Entry) *PathState {
	if e == nil {
		return nil
	}
	return &PathState{Directory: e.Kind == system.KindDir, Link: e.Target, Owner: e.Owner, Group: e.Group, Mode: fs.FileMode(e.Perm), Size: e.Size, Content: e.Data}
}
