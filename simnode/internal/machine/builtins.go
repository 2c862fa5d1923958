package machine

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"

	"shevek/core/python/shlex"
	"shevek/core/system"
	"shevek/simnode/internal/simutil"
)

// nowhere is a path under which no real machine has anything. Where the interpreter
// searches the real one and cannot be told otherwise, it is sent there.
const nowhere = "/dev/null"

// adapt rewrites what the interpreter lacks: $0 outside a file, and some redirections.
func (s *shell) adapt(statement *syntax.Stmt) {
	syntax.Walk(statement, func(node syntax.Node) bool {
		s.doubtSyntax(node)
		switch node := node.(type) {
		case *syntax.ParamExp:
			if node.Param != nil && node.Param.Value == "0" {
				node.Param.Value = nameVariable
			}
		case *syntax.Stmt:
			s.hasJobs = s.hasJobs || node.Background
			s.adaptRedirections(node)
		case *syntax.Lit:
			s.hasJobs = s.hasJobs || node.Value == "eval" || node.Value == "source" || node.Value == "."
		}
		return true
	})
}

// adaptBuiltin rewrites the builtins that would consult the real machine, or that
// the interpreter lacks.
func (p Process) adaptBuiltin(ctx context.Context, given []string) ([]string, error) {
	if p.Life.Err() == nil {
		p.Machine.world.admit()
	}
	if p.Life.Err() != nil {
		return nil, context.Cause(p.Life)
	}
	p = p.child(ctx)
	args := withoutPrefixes(given)
	name := args[0]
	last := args[len(args)-1]
	switch {
	case given[0] == "umask" && len(args) == 2:
		return []string{"eval", "command umask " + shlex.Quote(last) + " && " + umaskVariable + "=$(command umask)"}, nil
	case name == "trap" && len(args) > 2: // no signal ever comes
		if slices.Contains(args[2:], "EXIT") || slices.Contains(args[2:], "0") {
			return []string{"trap", args[1], "EXIT"}, nil
		} else if !slices.Contains(args[2:], "ERR") {
			return []string{":"}, nil
		}
	case name == "cd" && len(args) == 3 && args[1] == "-P":
		return []string{"cd", p.Real(last)}, nil
	case name == "pwd" && slices.Contains(args, "-P"):
		return []string{"printf", `%s\n`, p.Real(".")}, nil
	case (name == "[" || name == "test") && len(args) > 2 && args[1] == "-t" && p.isTerminal(args[2]):
		return slices.Concat(args[:1], []string{"-n", "terminal"}, args[3:]), nil
	case (name == "[" || name == "test") && len(args) > 3 && args[1] == "!" && args[2] == "-t" && p.isTerminal(args[3]):
		return slices.Concat(args[:2], []string{"-n", "terminal"}, args[4:]), nil
	case (name == "[" && len(args) == 5 || name == "test" && len(args) == 4) && simutil.OneOf(args[2], "= == !="): // it takes -e for an operator here
		return slices.Concat([]string{name, "x" + args[1], args[2], "x" + args[3]}, args[4:]), nil
	case (name == "." || name == "source") && len(args) > 1:
		p.SpoilLogin()
		return slices.Concat([]string{name, nowhere + "/source" + p.sourced(ctx, args[1])}, args[2:]), nil
	case name == "type" || name == "hash" || name == "command" && len(args) > 1 && strings.HasPrefix(args[1], "-"):
		return p.describe(ctx, args), nil
	case name == "_program" && len(args) == 5 && last == "_loadable": // how shell delivery looks for a task's command
		if _, err := p.Find(args[1], args[2]+":"+args[3]); errors.Is(err, system.ENOENT) {
			p.Missing(args[1])
		}
	case simutil.OneOf(name, "bind caller compgen complete compopt fc history logout newgrp suspend ulimit") && !isDelivery(ctx):
		p.Doubt("the shell's " + name + " is not modelled")
	case name == "_exec" && len(args) > 1 && isDelivery(ctx): // and how it starts one
		p.doubtOperands(withoutLaunchers(args[1:]))
	}
	return given, nil
}

// withoutPrefixes returns the command that "command" and "builtin" lead to.
func withoutPrefixes(args []string) []string {
	for len(args) > 1 && (args[0] == "command" || args[0] == "builtin") {
		rest := args[1:]
		if rest[0] == "--" && len(rest) > 1 {
			rest = rest[1:]
		} else if strings.IndexAny(rest[0], "-+") == 0 {
			break
		}
		args = rest
	}
	return args
}

// withoutLaunchers returns the command that shell delivery starts by way of setsid and env.
func withoutLaunchers(args []string) []string {
	for len(args) > 1 && (simutil.OneOf(path.Base(args[0]), "setsid env") || strings.HasPrefix(args[0], "-") || strings.Contains(args[0], "=")) {
		args = args[1:]
	}
	return args
}

func searchPath(ctx context.Context) string { return interp.HandlerCtx(ctx).Env.Get("PATH").String() }

// sourced returns the absolute path of the file that "." reads.
func (p Process) sourced(ctx context.Context, name string) string {
	for dir := range strings.SplitSeq(searchPath(ctx), ":") {
		if info, err := p.FS.Stat(dir+"/"+name, true); err == nil && info.Kind == system.KindFile && path.IsAbs(dir) && !strings.Contains(name, "/") {
			return path.Join(dir, name)
		}
	}
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join(p.FS.Dir, name)
}

// describe answers type, hash and command -v. The interpreter is asked only about its own
// functions and builtins.
func (p Process) describe(ctx context.Context, args []string) []string {
	lead := 1
	for lead < len(args) && strings.HasPrefix(args[lead], "-") {
		lead++
	}
	flags := strings.Join(args[1:lead], " ")
	names := args[lead:]
	hasSlash := func(name string) bool { return strings.Contains(name, "/") }
	if searchPath(ctx) == nowhere && !slices.ContainsFunc(names, hasSlash) {
		return args
	}
	script := []string{":"}
	for _, name := range names {
		if !interp.IsBuiltin(name) && !isDelivery(ctx) {
			p.doubtProgram(name, searchPath(ctx))
		}
		file, err := p.Find(name, searchPath(ctx))
		switch found := err == nil && (!interp.IsBuiltin(name) || flags == "-P"); {
		case args[0] == "hash" && err == nil:
		case found && args[0] == "type" && flags == "":
			script = append(script, "echo "+shlex.Quote(name+" is "+file))
		case found && flags == "-t":
			script = append(script, "echo file")
		case found:
			script = append(script, "printf '%s\\n' "+shlex.Quote(file))
		case hasSlash(name) || args[0] == "hash":
			script = append(script, "false")
		default:
			script = append(script, "PATH="+nowhere+" "+args[0]+" "+cmp.Or(map[string]string{"-v": "-v", "-V": "-v", "-t": "-t", "-p": "-p", "-P": "-P"}[flags], "--")+" "+shlex.Quote(name))
		}
	}
	return []string{"eval", strings.Join(script, " && ")}
}
