package delivery

import (
	"context"
	"fmt"
	"strings"

	"shevek/core/system"
)

// A stamp is text that changes when the groups, limits or environment that sudo
// gives to a new process may have changed. The agent's stamps and a shell's differ
// in form, so a change made through one kind of session retires those of the other.

// stampLead parts the stamp from the rest of a greeting.
const stampLead = " stamp:"

func stampedFiles() []string {
	return []string{"/etc/group", "/etc/passwd", "/etc/environment", "/etc/default/locale",
		"/etc/security/limits.conf", "/etc/security/limits.d", "/etc/sudoers", "/etc/sudoers.d"}
}

// A stamper returns "" if it cannot reach the node. The task is done by then, so a
// connection that it broke is the next task's concern.
type stamper func(context.Context, system.Node) string

// agentStamp starts no process.
func agentStamp(ctx context.Context, node system.Node) string {
	var q system.Query
	for _, path := range stampedFiles() {
		q.Paths = append(q.Paths, system.PathQuery{Path: path})
	}
	answer, _ := node.System(system.Context{}).Read(ctx, q)
	var stamp strings.Builder
	for _, file := range answer.Paths {
		fmt.Fprintf(&stamp, "%x.%x,", file.Info.Inode, file.Info.Ctime.UnixNano())
	}
	return stamp.String()
}

func stampCommand() []string { return append([]string{"stat", "-c", "%i.%z"}, stampedFiles()...) }

// shellStamp starts one, and gives what the session's bootstrap did.
func shellStamp(ctx context.Context, node system.Node) string {
	answer, err := node.System(system.Context{}).Read(ctx, system.Query{Commands: []system.Command{{Argv: stampCommand()}}})
	if err != nil {
		return ""
	}
	return strings.Join(strings.Fields(string(answer.Commands[0].Stdout)), " ")
}
