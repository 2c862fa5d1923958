package basic

import (
	"context"
	"strings"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
)

func runUname(_ context.Context, p machine.Process, o progutil.Options) int {
	host := p.Machine.Uname()
	var words []string
	for i, word := range []string{host.Sysname, host.Nodename, host.Release, host.Version, host.Machine} {
		if o.Has(rune("snrvm"[i])) || o.Has('a') || i == 0 && len(o.Set) == 0 {
			words = append(words, word)
		}
	}
	if o.Has('a') {
		words = append(words, "GNU/Linux")
	}
	p.Printf("%s\n", strings.Join(words, " "))
	return 0
}
