// Package files has the simulated programs that work on files, folders and archives.
package files

import (
	"context"
	"slices"
	"strings"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
)

// Programs returns the family by name.
func Programs() machine.Toolbox {
	return machine.Merge(aclPrograms(), archivePrograms(), filePrograms())
}

func aclPrograms() machine.Toolbox {
	return machine.Toolbox{
		"setfacl": {Run: progutil.GNU("m:x:bdRP recursive=R physical=P test mask", runSetfacl)},
		"getfacl": {Run: progutil.GNU("cpdRP omit-header=c absolute-names=p recursive=R physical=P", runGetfacl)},
	}
}

func archivePrograms() machine.Toolbox {
	tar := progutil.GNU("cxtdzjvpf:C: create=c extract=x list=t diff=d gzip=z file=f directory=C version strip-components: exclude: owner: group: "+
		"show-transformed-names keep-newer-files no-same-owner", runTar)
	gzip := machine.Tool{Run: progutil.GNU("dckf9", runGzip)}
	return machine.Toolbox{
		"gzip": gzip, "gunzip": gzip, "zcat": gzip, "unzip": {Run: progutil.GNU("oqd:x", runUnzip)},
		"tar": {Run: func(ctx context.Context, p machine.Process) int {
			if len(p.Args) > 1 && !strings.HasPrefix(p.Args[1], "-") {
				p.Args = slices.Concat(p.Args[:1], []string{"-" + p.Args[1]}, p.Args[2:])
			}
			return tar(ctx, p)
		}},
	}
}

func filePrograms() machine.Toolbox {
	return machine.Toolbox{
		"stat": {Run: progutil.GNU("Lfc: format=c", runStat)}, "readlink": {Run: progutil.GNU("f", runReadlink)}, "ls": {Run: progutil.GNU("1Aadlh", runLs)},
		"mkdir": {Run: progutil.GNU("pm: parents=p", runMkdir)}, "ln": {Run: progutil.GNU("sfnT", runLn)}, "mv": {Run: progutil.GNU("fTn", runMv)},
		"rm": {Run: progutil.GNU("rRf recursive=r force=f", runRm)}, "chmod": {Run: progutil.WithOptions("R", runChmod)}, "chown": {Run: progutil.GNU("hR", runChown)},
		"chgrp": {Run: progutil.GNU("hR", runChown)}, "touch": {Run: progutil.GNU("camt:d:", runTouch)}, "cp": {Run: progutil.GNU("rRapfnPT recursive=r attributes-only preserve no-preserve:", runCp)},
		"mktemp": {Run: progutil.GNU("dp:", runMktemp)}, "find": {Run: runFind}, "du": {Run: progutil.GNU("skh", runDu)},
		"rmdir": {Run: progutil.GNU("", func(_ context.Context, p machine.Process, o progutil.Options) int {
			return p.Each(o.Operands, p.RemoveFolder)
		})},
	}
}
