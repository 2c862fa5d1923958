package services

import (
	"cmp"
	"context"
	"strings"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
)

func runHostnamectl(_ context.Context, p machine.Process, o progutil.Options) int {
	verb, names := o.Verb()
	static := strings.TrimSpace(p.Machine.FileText("/etc/hostname"))
	switch {
	case len(names) == 1 && simutil.OneOf(verb, "set-hostname hostname"):
		if p.FS.UID != 0 {
			return p.Complain(1, "Could not set static hostname: %s", needsRoot)
		} else if o.Flag("transient") {
			return p.Save(machine.HostnameFile, names[0]+"\n")
		}
		return p.Save("/etc/hostname", names[0]+"\n") | p.Save(machine.HostnameFile, names[0]+"\n")
	case len(names) > 0 || !simutil.OneOf(cmp.Or(verb, "status"), "status hostname"):
		return p.NotModelled()
	case len(o.Long) > 0 || verb == "hostname":
		return p.Println(simutil.Pick(o.Flag("static"), static, p.Machine.Uname().Nodename))
	}
	return p.Println(" Static hostname: " + static)
}
