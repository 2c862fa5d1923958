// Package text has the simulated programs that read and filter text.
package text

import (
	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
)

// Programs returns the family by name.
func Programs() machine.Toolbox {
	return machine.Toolbox{
		"base64":    {Run: progutil.GNU("dw: decode=d", runBase64)},
		"cat":       {Run: progutil.GNU("", runCat)},
		"cmp":       {Run: progutil.GNU("s", runDiff)},
		"cut":       {Run: progutil.GNU("d:f:c:s", runCut)},
		"dd":        {Run: runDd},
		"diff":      {Run: progutil.GNU("qu", runDiff)},
		"grep":      {Run: progutil.GNU("cqFEPivwxolLhHnrse:m: quiet=q count=c fixed-strings=F extended-regexp=E perl-regexp=P ignore-case=i invert-match=v only-matching=o recursive=r regexp=e", runGrep)},
		"head":      {Run: counting(runHead)},
		"md5sum":    {Run: sumProgram("md5")},
		"sed":       {Run: progutil.GNU("ne:Eri quiet=n in-place=i", runSed)},
		"sha1sum":   {Run: sumProgram("sha1")},
		"sha224sum": {Run: sumProgram("sha224")},
		"sha256sum": {Run: sumProgram("sha256")},
		"sha384sum": {Run: sumProgram("sha384")},
		"sha512sum": {Run: sumProgram("sha512")},
		"sort":      {Run: progutil.GNU("rnuk:t:", runSort)},
		"tail":      {Run: counting(runHead)},
		"tee":       {Run: progutil.GNU("a", runTee)},
		"tr":        {Run: progutil.WithOptions("ds", runTr)},
		"uniq":      {Run: progutil.GNU("cd", runUniq)},
		"wc":        {Run: progutil.GNU("lwc", runWc)},
	}
}
