package packages

import (
	"cmp"
	"context"

	"shevek/core/python/shlex"
	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
)

func runVirtualenv(_ context.Context, p machine.Process, o progutil.Options) int {
	if o.Flag("help") {
		return p.Println("usage: virtualenv [-p PYTHON] [--system-site-packages] DEST")
	}
	return p.Each(o.Operands, func(dir string) error {
		return cmp.Or(p.FS.MakeAll(dir+"/bin", 0o777&^p.Umask), p.FS.WriteFile(dir+"/bin/pip", []byte(machine.ProgramMark+"pip"), 0o755), p.Relink("/usr/bin/python3", dir+"/bin/python"),
			p.FS.WriteFile(dir+"/bin/activate", []byte("export PATH="+shlex.Quote(p.Real(dir)+"/bin")+":$PATH\n"), 0o644))
	})
}
