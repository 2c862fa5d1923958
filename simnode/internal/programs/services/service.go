package services

import (
	"context"
	"io"
	"path"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/simutil"
)

func runService(ctx context.Context, p machine.Process) int {
	if len(p.Args) == 2 && p.Args[1] == "--status-all" {
		p.Doubt("only some of a real host's services are modelled")
		quiet := p
		quiet.Stdout = io.Discard
		quiet.Stderr = io.Discard
		for _, script := range p.Glob("/etc/init.d/*") {
			p.Printf(" [ %s ]  %s\n", simutil.Pick(quiet.Exec(ctx, script, "status") == 0, "+", "-"), path.Base(script))
		}
		return 0
	} else if len(p.Args) < 3 {
		return p.NotModelled()
	} else if p.Machine.Spec.Systemd && len(p.Args) == 3 {
		return p.Exec(ctx, "/usr/bin/systemctl", p.Args[2], p.Args[1])
	}
	script := "/etc/init.d/" + p.Args[1]
	if _, err := p.Find(script, ""); err != nil {
		doubtAbsent(p, p.Args[1])
		return p.Complain(1, "%s: unrecognized service", p.Args[1])
	}
	return p.Exec(ctx, append([]string{script}, p.Args[2:]...)...)
}
