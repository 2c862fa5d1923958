package login

import (
	"cmp"
	"context"
	"path"
	"strings"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
)

// runVisudo models the check: visudo -c [-f FILE].
func runVisudo(_ context.Context, p machine.Process, o progutil.Options) int {
	if !o.Has('c') {
		return p.NotModelled()
	}
	file := cmp.Or(o.Value('f'), strings.Join(o.Operands, ""), machine.SudoersFile)
	data, err := p.FS.ReadFile(file)
	if err != nil {
		return p.Failf(1, "unable to open %s: %v", file, err)
	} else if err := machine.CheckSudoers(string(data)); err != nil {
		return p.Failf(1, "%s: %v", path.Clean(file), err)
	}
	if !o.Has('q') {
		p.Printf("%s: parsed OK\n", file)
	}
	return 0
}
