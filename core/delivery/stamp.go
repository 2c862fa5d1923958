package delivery

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"shevek/core/system"
)

// A stamp is text that changes when the groups, limits or environment that sudo
// gives to a new process may have changed. The agent's stamps and a shell's differ
// in form, so a change made through one kind of session retires those of the other.

// stampLead parts the stamp from the rest of a greeting.
const stampLead = " stamp:"

// stampedFiles returns patterns. Sessions of all users must come to the same stamp, so they
// match nothing inside sudoers.d, which only root may list.
func stampedFiles() []string {
	return []string{"/etc/group", "/etc/passwd", "/etc/environment", "/etc/default/locale",
		"/etc/security/limits.conf", "/etc/security/limits.d", "/etc/security/limits.d/*", "/etc/sudoers", "/etc/sudoers.d", "/etc/doas.conf"}
}

// A stamper returns "" if it cannot reach the node. The task is done by then, so a
// connection that it broke is the next task's concern.
type stamper func(context.Context, system.Node) string

// agentStamp starts no process.
func agentStamp(ctx context.Context, node system.Node) string {
	sys := node.System(system.Context{})
	matched, _ := sys.Read(ctx, system.Query{Globs: stampedFiles()})
	var q system.Query
	for _, path := range slices.Concat(matched.Globs...) {
		q.Paths = append(q.Paths, system.PathQuery{Path: path})
	}
	answer, _ := sys.Read(ctx, q)
	var stamp strings.Builder
	for _, file := range answer.Paths {
		fmt.Fprintf(&stamp, "%x.%x,", file.Info.Inode, file.Info.Ctime.UnixNano())
	}
	return stamp.String()
}

// stampCommand leaves the order of the matches to no user's locale.
func stampCommand() string {
	return "LC_ALL=C; exec stat -c %i.%z " + strings.Join(stampedFiles(), " ")
}

// shellStamp starts one, and gives what the session's bootstrap did.
func shellStamp(ctx context.Context, node system.Node) string {
	answer, err := node.System(system.Context{}).Read(ctx, system.Query{Commands: []system.Command{{Argv: []string{"/bin/sh", "-c", stampCommand()}}}})
	if err != nil {
		return ""
	}
	return strings.Join(strings.Fields(string(answer.Commands[0].Stdout)), " ")
}
