package payload

import (
	"context"
	"slices"
	"time"

	"shevek/core/python/fnmatch"
	"shevek/core/system"
)

// loanTime is how long a script may wait for its start, once the session that brought it has closed.
const loanTime = 10 * time.Minute

// noted is a system.Note on a node, with the temporary files that it stands for.
type noted struct {
	system.Note
	file  string
	uid   int  // of file
	live  bool // a run may still need the files
	paths []string
}

// readNotes returns the user's notes, or for everyone those of all users.
func readNotes(ctx context.Context, sys system.System, everyone bool) ([]noted, error) {
	listed, err := sys.Read(ctx, system.Query{Globs: []string{system.NotesPattern}})
	if err != nil || len(listed.Globs[0]) == 0 {
		return nil, err
	}
	q := system.Query{Host: true}
	for _, file := range listed.Globs[0] {
		q.Paths = append(q.Paths, system.PathQuery{Path: file})
	}
	links, err := sys.Read(ctx, q)
	if err != nil {
		return nil, err
	}
	var notes []noted
	for i, link := range links.Paths {
		note, ok := system.ParseNote(q.Paths[i].Path, link.Link)
		if ok && (everyone || link.Info.UID == links.Host.User.UID) {
			awaited := note.Lent() && links.Host.Now.Sub(link.Info.Mtime) < loanTime
			notes = append(notes, noted{Note: note, file: q.Paths[i].Path, uid: link.Info.UID, live: awaited})
		}
	}
	return notes, followNotes(ctx, sys, notes)
}

// followNotes finds each note's files, and whether its process is running.
func followNotes(ctx context.Context, sys system.System, notes []noted) error {
	var q system.Query
	for _, n := range notes {
		q.Texts = append(q.Texts, n.StatusFile())
		q.Globs = append(q.Globs, fnmatch.Escape(n.Prefix)+"*")
	}
	found, err := sys.Read(ctx, q)
	if err != nil {
		return err
	}
	for i := range notes {
		n := &notes[i]
		n.paths = found.Globs[i]
		n.live = n.live || slices.ContainsFunc(found.Texts[i], func(status system.Text) bool { return n.Alive(status.Data) })
	}
	return nil
}

// Sweep removes the temporary files that the user's dead sessions left. What cannot be
// removed keeps its note, for a later run and for Scan.
func Sweep(ctx context.Context, sys system.System) error {
	notes, err := readNotes(ctx, sys, false)
	notes = slices.DeleteFunc(notes, func(n noted) bool { return n.live })
	if err != nil || len(notes) == 0 {
		return err
	}
	running, err := readCommandLines(ctx, sys)
	if err != nil {
		return err
	}
	for _, n := range notes {
		if running.mention(n.Prefix) { // a command that was left to finish
			continue
		}
		var removals []system.Change
		for _, path := range append(n.paths, n.file) {
			removals = append(removals, system.Remove{Path: path})
		}
		_ = sys.Write(ctx, removals...)
	}
	return nil
}
