// Package text has the simulated programs that read and filter text.
package text

import (
	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
)

// Programs returns the family by name.
func Programs() machine.Toolbox {
	tools := machine.Toolbox{
		"cat": {Run: progutil.GNU("", runCat)}, "base64": {Run: progutil.GNU("dw: decode=d", runBase64)}, "dd": {Run: runDd},
		"head": {Run: counting(runHead)}, "tail": {Run: counting(runHead)}, "tee": {Run: progutil.GNU("a", runTee)}, "wc": {Run: progutil.GNU("lwc", runWc)},
		"sed": {Run: progutil.GNU("ne:Eri quiet=n in-place=i", runSed)}, "awk": {Run: progutil.WithOptions("F:", runAwk)},
		"grep": {Run: progutil.GNU("cqFEivwxolhHnrse:m: quiet=q", runGrep)}, "tr": {Run: progutil.WithOptions("ds", runTr)}, "cut": {Run: progutil.GNU("d:f:c:s", runCut)},
		"sort": {Run: progutil.GNU("rnuk:t:", runSort)}, "uniq": {Run: progutil.GNU("cd", runUniq)}, "diff": {Run: progutil.GNU("qu", runDiff)}, "cmp": {Run: progutil.GNU("s", runDiff)},
	}
	for _, algorithm := range []string{"md5", "sha1", "sha224", "sha256", "sha384", "sha512"} {
		tools[algorithm+"sum"] = machine.Tool{Run: sumProgram(algorithm)}
	}
	return tools
}
