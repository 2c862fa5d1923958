package host

import (
	"context"
	"strings"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
)

func runHostname(_ context.Context, p machine.Process, o progutil.Options) int {
	name, _ := o.Verb()
	if o.Has('F') {
		name = strings.TrimSpace(p.Machine.FileText(o.Value('F')))
	}
	if name != "" && p.FS.UID != 0 {
		return p.Failf(1, "you must be root to change the host name")
	} else if name != "" {
		return p.Save(machine.HostnameFile, name+"\n")
	}
	name = p.Machine.Uname().Nodename
	short, _, _ := strings.Cut(name, ".")
	return p.Println(simutil.Pick(o.Has('s'), short, name))
}
