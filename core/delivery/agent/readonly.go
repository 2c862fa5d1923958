package agent

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"shevek/core/system"
)

// onlyReads reports whether a command is sure to change nothing, and not to wait for anything
// else to. What it does not understand may do either.
func onlyReads(cmd system.Command, env []string) bool {
	if len(cmd.Argv) == 0 || slices.ContainsFunc(slices.Concat(env, cmd.Env), choosesCode) {
		return false
	}
	isShell := slices.Contains([]string{"sh", "bash"}, standardName(cmd.Argv[0]))
	if isShell && len(cmd.Argv) == 3 && cmd.Argv[1] == "-c" {
		return scriptOnlyReads(cmd.Argv[2])
	}
	return cannotWrite(cmd.Argv[0])
}

// choosesCode reports whether a variable decides which code a standard program's name runs.
func choosesCode(setting string) bool {
	return slices.ContainsFunc([]string{"PATH=", "ENV=", "BASH_", "LD_"}, func(start string) bool { return strings.HasPrefix(setting, start) })
}

func standardName(program string) string {
	return strings.TrimPrefix(strings.TrimPrefix(program, "/usr/bin/"), "/bin/")
}

// cannotWrite reports whether a program has no option that changes a file or starts another program.
func cannotWrite(program string) bool {
	switch standardName(program) {
	case "[", "basename", "cat", "cmp", "cut", "df", "dirname", "du", "echo", "egrep", "exit", "false", "fgrep", "free", "getent",
		"grep", "groups", "head", "id", "ls", "md5sum", "nproc", "pgrep", "printenv", "ps", "pwd", "readlink", "realpath",
		"sha1sum", "sha256sum", "sha512sum", "stat", "tail", "test", "tr", "true", "uname", "uptime", "wc", "which", "whoami":
		return true
	}
	return false
}

// scriptOnlyReads takes pipelines and lists of such programs, whose output goes to no file.
func scriptOnlyReads(script string) bool {
	file, err := syntax.NewParser(syntax.Variant(syntax.LangPOSIX)).Parse(strings.NewReader(script), "")
	if err != nil {
		return false
	}
	harmless := true
	syntax.Walk(file, func(node syntax.Node) bool {
		harmless = harmless && nodeOnlyReads(node)
		return harmless
	})
	return harmless
}

func nodeOnlyReads(node syntax.Node) bool {
	switch n := node.(type) {
	case nil, *syntax.File, *syntax.BinaryCmd, *syntax.IfClause, *syntax.CmdSubst, *syntax.Word, *syntax.Lit, *syntax.SglQuoted, *syntax.DblQuoted:
		return true
	case *syntax.Stmt:
		return !n.Background
	case *syntax.ParamExp:
		return n.Exp == nil
	case *syntax.CallExpr:
		return len(n.Assigns) == 0 && cannotWrite(n.Args[0].Lit())
	case *syntax.Redirect:
		target := n.Word.Lit()
		return n.Op == syntax.RdrIn || target == "/dev/null" || n.Op == syntax.DplOut && (target == "1" || target == "2")
	}
	return false
}
