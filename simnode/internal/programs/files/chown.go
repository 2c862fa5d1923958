package files

import (
	"context"
	"path"
	"strconv"
	"strings"

	"shevek/core/system"
	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
)

func runChown(_ context.Context, p machine.Process, o progutil.Options) int {
	if len(o.Operands) < 2 {
		return p.NotModelled()
	}
	ids := [2]int{-1, -1}
	if name, bare := strings.CutSuffix(o.Operands[0], ":"); bare && p.Machine.User(name) != nil { // the user's own group
		ids[1] = p.Machine.User(name).GID
	} else if name, _, dotted := strings.Cut(o.Operands[0], "."); dotted && p.Machine.User(name) != nil && p.Machine.User(o.Operands[0]) == nil {
		o.Operands[0] = strings.Replace(o.Operands[0], ".", ":", 1)
	}
	for i, key := range strings.SplitN(simutil.Pick(path.Base(p.Args[0]) == "chgrp", ":", "")+o.Operands[0], ":", 2) {
		if fields := p.Machine.Entry([]string{"passwd", "group"}[i], key); fields != nil {
			key = fields[2]
		}
		if id, err := strconv.Atoi(key); err == nil {
			ids[i] = id
		} else if key != "" {
			return p.Failf(1, "invalid user or group: '%s'", key)
		}
	}
	return p.Each(o.Operands[1:], func(name string) error {
		if real, err := p.FS.Real(name); err == nil && !o.Has('h') {
			name = real
		}
		return p.Walk(name, o.Has('R'), func(name string, _ system.Info) error { return p.FS.Chown(name, ids[0], ids[1]) })
	})
}
