package machine

import (
	"context"
	"io"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// successor is a program that runs in place of the shells that led to it, as after exec. An
// agent lasts as long as its connection, and those shells would be half of a node's memory.
// A Process has one only while all that started it would do no more than pass on its status.
type successor struct {
	stdout io.Writer // of the login
	run    func(context.Context) int
}

// passesStatusOn is true for the programs that may hand on a successor.
func passesStatusOn(program string) bool {
	return program == "sh" || program == "bash" || program == "dash" || program == "sudo"
}

// outlast runs a program, after those that started it have ended if it can.
func (p Process) outlast(ctx context.Context, run func(context.Context) int) int {
	if p.successor == nil || p.Stdout != p.successor.stdout {
		return run(ctx)
	}
	p.successor.run = run
	return 0
}

// lastMark leads the words of a command after which its shell does nothing.
const lastMark = "\x00last"

// markLast marks the commands of a statement that end the shell: those of exec, and a
// program that is the whole script.
func markLast(statement *syntax.Stmt, alone bool) {
	mark := func(call *syntax.CallExpr, at int) {
		call.Args = slices.Insert(call.Args, at, &syntax.Word{Parts: []syntax.WordPart{&syntax.SglQuoted{Left: call.Pos(), Value: lastMark}}})
	}
	syntax.Walk(statement, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Subshell, *syntax.CmdSubst, *syntax.FuncDecl:
			return false
		case *syntax.BinaryCmd:
			return node.Op == syntax.AndStmt || node.Op == syntax.OrStmt
		case *syntax.Stmt:
			return !node.Background && !node.Negated && len(node.Redirs) == 0
		case *syntax.CallExpr:
			if len(node.Args) > 1 && node.Args[0].Lit() == "exec" && !strings.HasPrefix(node.Args[1].Lit(), "-") {
				mark(node, 1)
			} else if alone && statement.Cmd == node && len(node.Args) > 0 && strings.HasPrefix(node.Args[0].Lit(), "/") {
				mark(node, 0)
			}
		}
		return true
	})
}
