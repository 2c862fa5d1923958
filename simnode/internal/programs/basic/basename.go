package basic

import (
	"cmp"
	"context"
	"path"
	"strings"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
)

func runBasename(_ context.Context, p machine.Process, o progutil.Options) int {
	name, suffix := o.Verb()
	return p.Println(cmp.Or(strings.TrimSuffix(path.Base(name), strings.Join(suffix, "")), path.Base(name)))
}
