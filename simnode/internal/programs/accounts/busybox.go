package accounts

import (
	"context"
	"slices"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
)

// renaming is a program of BusyBox's that does the work of one of shadow's. pairs has
// each of its options, and then the other's.
func renaming(program, pairs string, always ...string) progutil.OptionProgram {
	return func(ctx context.Context, p machine.Process, o progutil.Options) int {
		if len(o.Operands) == 2 {
			return p.Exec(ctx, machine.Sbin+"/gpasswd", simutil.Pick(program == "groupdel", "-d", "-a"), o.Operands[0], o.Operands[1])
		}
		args := append([]string{machine.Sbin + "/" + program}, always...)
		for pair := range slices.Chunk([]rune(pairs), 2) {
			if o.Has(pair[0]) {
				args = append(args, "-"+string(pair[1])+o.Value(pair[0]))
			}
		}
		return p.Exec(ctx, append(args, o.Operands...)...)
	}
}
