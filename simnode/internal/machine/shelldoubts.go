package machine

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"shevek/simnode/internal/simutil"
)

// doubtSyntax doubts a part of a task's script that the interpreter and a real shell may read differently.
func (s *shell) doubtSyntax(node syntax.Node) {
	if s.servesModules() {
		return
	}
	switch node := node.(type) {
	case *syntax.Stmt:
		if node.Background {
			s.Machine.noteJob()
		}
	case *syntax.CallExpr:
		s.doubtPatterns(node.Args)
	case *syntax.WordIter:
		s.doubtPatterns(node.Items)
	}
	if path.Base(s.Args[0]) != "bash" && s.Machine.Spec.Distribution.Family != RedHat && isBashism(node) {
		s.Doubt("sh was given bash's syntax, which a real sh may not take")
	}
}

// doubtPatterns doubts the words that match names in a folder of which the model has only some.
func (s *shell) doubtPatterns(words []*syntax.Word) {
	for _, word := range words {
		if lead, _, isPattern := strings.Cut(word.Lit(), "*"); isPattern && path.IsAbs(lead) {
			s.DoubtPath(path.Dir(lead+"*"), true)
		}
	}
}

// isBashism reports whether dash would refuse a node, or give it another meaning.
func isBashism(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.TestClause, *syntax.ArrayExpr, *syntax.ArithmCmd, *syntax.CStyleLoop, *syntax.LetClause, *syntax.ExtGlob:
		return true
	case *syntax.DeclClause:
		return simutil.OneOf(node.Variant.Value, "declare typeset")
	case *syntax.FuncDecl:
		return node.RsrvWord
	case *syntax.SglQuoted:
		return node.Dollar
	case *syntax.Assign:
		return node.Append
	case *syntax.Redirect:
		return node.Op == syntax.RdrAll || node.Op == syntax.AppAll || node.Op == syntax.WordHdoc
	case *syntax.ParamExp:
		return node.Repl != nil || node.Slice != nil || node.Index != nil || node.Excl
	case *syntax.CallExpr:
		return isBashCommand(simutil.Collect(node.Args, (*syntax.Word).Lit))
	}
	return false
}

func isBashCommand(words []string) bool {
	if len(words) == 0 {
		return false
	}
	hasBraces := slices.ContainsFunc(words, func(word string) bool { return simutil.Wildcard("*{*,*}*", word) || simutil.Wildcard("*{*..*}*", word) })
	switch words[0] {
	case "echo":
		return hasBraces || slices.Contains(words, "-e")
	case "[", "test":
		return slices.Contains(words, "==")
	case "set":
		return slices.Contains(words, "pipefail")
	}
	return hasBraces || simutil.OneOf(words[0], "source pushd popd shopt mapfile readarray disown")
}
