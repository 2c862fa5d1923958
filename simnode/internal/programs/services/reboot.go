package services

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"path"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
)

// runReboot is over at once, and drops no connection. Just the enabled services run afterwards.
func runReboot(ctx context.Context, p machine.Process, o progutil.Options) int {
	if path.Base(p.Args[0]) == "shutdown" && !o.Has('r') {
		return p.NotModelled()
	} else if p.FS.UID != 0 {
		return p.Failf(1, "must be superuser.")
	}
	p.Stdout = io.Discard
	p.Stderr = io.Discard
	for _, u := range allUnits(p) {
		p.Machine.SetRunning(u.key, false)
		if u.fileState() == "enabled" {
			u.control(ctx, "start")
		}
	}
	id := machine.Checksum("md5", []byte(rand.Text()))
	return p.Save(machine.HostnameFile, p.Machine.FileText("/etc/hostname")) | p.Save(machine.BootIDFile, fmt.Sprintf("%s-%s-%s-%s-%s\n", id[:8], id[8:12], id[12:16], id[16:20], id[20:]))
}
