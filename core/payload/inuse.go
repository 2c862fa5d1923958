package payload

import (
	"context"
	"path"
	"slices"
	"strings"
	"time"

	"shevek/core/system"
)

// commandLines are those of a node's processes, each with its words run together.
type commandLines []system.Text

func readCommandLines(ctx context.Context, sys system.System) (commandLines, error) {
	found, err := sys.Read(ctx, system.Query{Texts: []string{"/proc/[0-9]*/cmdline"}})
	if err != nil {
		return nil, err
	}
	return found.Texts[0], nil
}

// mention reports whether a process was given a temporary file or folder, or something in it.
func (c commandLines) mention(file string) bool {
	name := path.Base(file)
	return slices.ContainsFunc(c, func(line system.Text) bool { return strings.Contains(line.Data, name) })
}

// use reports whether a process may be using left. A pipelined module of Ansible names no folder
// on its command line, and has only its source in one.
func (c commandLines) use(left Leftover) bool {
	if c.mention(left.Path) {
		return true
	}
	hasPayload := slices.ContainsFunc(left.Files, func(file LeftFile) bool { return isPayloadName(file.Name) })
	return strings.HasPrefix(path.Base(left.Path), ansibleLead) && !hasPayload && slices.ContainsFunc(c, func(line system.Text) bool {
		return strings.Contains(line.Data, "&& sleep 0") && !strings.Contains(line.Data, ansibleLead)
	})
}

// stepPause is more than passes between two of Ansible's steps. Meanwhile no process shows that a folder is in use.
const stepPause = 5 * time.Second

// ScanTwice is Scan for a caller who will remove what is not in use. If something has no note to say
// whether it is, it looks again after a pause, and takes whatever has changed to be in use.
func ScanTwice(ctx context.Context, sys system.System, bases []string, minAge time.Duration) ([]Leftover, error) {
	before, err := Scan(ctx, sys, bases, minAge)
	if err != nil || !slices.ContainsFunc(before, func(left Leftover) bool { return !left.InUse && left.note == "" }) {
		return before, err
	}
	select {
	case <-time.After(stepPause):
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	after, err := Scan(ctx, sys, bases, minAge)
	for i, left := range after {
		still := slices.ContainsFunc(before, func(old Leftover) bool {
			return old.Path == left.Path && !old.InUse && old.changed.Equal(left.changed)
		})
		after[i].InUse = left.InUse || !still
	}
	return after, err
}
