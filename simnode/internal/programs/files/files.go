// Package files has the simulated programs that work on files, folders and archives.
package files

import (
	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
)

// Programs returns the family by name.
func Programs() machine.Toolbox {
	tar := progutil.GNU("cxtdzjvpf:C: create=c extract=x list=t diff=d gzip=z file=f directory=C version strip-components: exclude: owner: group: "+
		"show-transformed-names keep-newer-files no-same-owner", runTar)
	gzip := machine.Tool{Run: progutil.GNU("dckf9", runGzip)}
	return machine.Toolbox{
		"chattr":   {Run: runChattr},
		"lsattr":   {Run: progutil.GNU("adv", runLsattr)},
		"chgrp":    {Run: progutil.GNU("hR", runChown)},
		"chmod":    {Run: progutil.WithOptions("R", runChmod)},
		"chown":    {Run: progutil.GNU("hR", runChown)},
		"cp":       {Run: progutil.GNU("rRapfnPT recursive=r attributes-only preserve no-preserve:", runCp)},
		"du":       {Run: progutil.GNU("skh", runDu)},
		"find":     {Run: runFind},
		"getfacl":  {Run: progutil.GNU("cpdRP omit-header=c absolute-names=p recursive=R physical=P", progutil.NeedsOperand(runGetfacl))},
		"gunzip":   gzip,
		"gzip":     gzip,
		"ln":       {Run: progutil.GNU("sfnT", runLn)},
		"ls":       {Run: progutil.GNU("1Aadlh", runLs)},
		"mkdir":    {Run: progutil.GNU("pm: parents=p", progutil.NeedsOperand(runMkdir))},
		"mktemp":   {Run: progutil.GNU("dp:", runMktemp)},
		"mv":       {Run: progutil.GNU("fTn", runMv)},
		"readlink": {Run: progutil.GNU("f", progutil.NeedsOperand(runReadlink))},
		"rm":       {Run: progutil.GNU("rRf recursive=r force=f", runRm)},
		"rmdir":    {Run: progutil.GNU("", progutil.NeedsOperand(runRmdir))},
		"setfacl":  {Run: progutil.GNU("m:x:bdRP recursive=R physical=P test mask no-mask", progutil.NeedsOperand(runSetfacl))},
		"stat":     {Run: progutil.GNU("Lfc: format=c", progutil.NeedsOperand(runStat))},
		"tar":      {Run: withOptionalDash(tar)},
		"touch":    {Run: progutil.GNU("camt:d:", progutil.NeedsOperand(runTouch))},
		"unzip":    {Run: progutil.GNU("oqd:x", runUnzip)},
		"zcat":     gzip,
	}
}
