package ospath

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"
)

// FolderID tells a folder from every other on its machine.
type FolderID struct{ Device, Inode uint64 }

// IDOf returns the identity of a folder on this machine.
func IDOf(info fs.FileInfo) FolderID {
	stat := info.Sys().(*syscall.Stat_t)
	return FolderID{uint64(stat.Dev), stat.Ino} //nolint:unconvert // narrower on darwin
}

// Trail is the folders that a walk which follows links has come through. The system ends a simple
// loop of links within 40 rounds, but one that forks has more paths than can ever be listed.
// A nil *Trail is that of a walk that has not begun.
type Trail struct {
	folder FolderID
	above  *Trail
	rounds map[[2]FolderID]int // how often the whole walk has gone from one folder back to another
}

const mostRounds = 64

// ErrLoop is the refusal of a loop.
var ErrLoop = errors.New("links between folders form a loop without end")

// NewTrail returns the trail of a walk that starts in a folder.
func NewTrail(top FolderID) *Trail { return &Trail{folder: top, rounds: map[[2]FolderID]int{}} }

// Enter returns the trail into the folder at path, or refuses a loop that would not end.
func (t *Trail) Enter(path string, folder FolderID) (*Trail, error) {
	if t == nil {
		return NewTrail(folder), nil
	}
	if t.Has(folder) {
		step := [2]FolderID{t.folder, folder}
		t.rounds[step]++
		if t.rounds[step] > mostRounds {
			return nil, fmt.Errorf("%w, through %s; remove the link that leads back", ErrLoop, path)
		}
	}
	return &Trail{folder, t, t.rounds}, nil
}

// EnterLocal is Enter for a folder on this machine.
func (t *Trail) EnterLocal(path string) (*Trail, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	return t.Enter(path, IDOf(info))
}

// Has reports whether the walk is within a folder.
func (t *Trail) Has(folder FolderID) bool {
	for ; t != nil; t = t.above {
		if t.folder == folder {
			return true
		}
	}
	return false
}
