package login

import (
	"bytes"
	"context"
	"strings"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
)

// runShell is sh and bash.
func runShell(ctx context.Context, p machine.Process, o progutil.Options) int {
	script := machine.Script{Name: p.Args[0], Params: o.Operands, Finite: o.Has('c') || len(o.Operands) > 0}
	switch {
	case o.Has('c') && len(o.Operands) == 0:
		return p.Failf(2, "-c requires an argument")
	case o.Has('c'):
		script.Command = o.Operands[0]
		script.Text = strings.NewReader(script.Command)
		script.Params = o.Operands[1:]
		if len(o.Operands) > 1 {
			script.Name = o.Operands[1]
			script.Params = o.Operands[2:]
		}
	case len(o.Operands) > 0 && !o.Has('s'):
		script.Name = o.Operands[0]
		script.Params = o.Operands[1:]
		data, err := p.FS.ReadFile(script.Name)
		if err != nil {
			return p.Failf(2, "cannot open %s: %v", script.Name, err)
		}
		script.Text = bytes.NewReader(data)
	}
	if o.Has('l') {
		doubtProfile(p)
	}
	for _, letter := range "eux" {
		if o.Has(letter) {
			script.Options = append(script.Options, "-"+string(letter))
		}
	}
	for _, option := range o.Set['o'] {
		script.Options = append(script.Options, "-o", option)
	}
	return p.Interpret(ctx, script)
}
