package login

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"shevek/simnode/internal/machine"
)

func runStty(_ context.Context, p machine.Process) int {
	if !p.ReadsTerminal() {
		return p.Failf(1, "'standard input': Inappropriate ioctl for device")
	}
	const lineEditing = machine.Cooked &^ machine.Echo
	flags := map[string]machine.TerminalMode{"echo": machine.Echo, "icanon": machine.ICanon, "icrnl": machine.ICRNL, "isig": machine.ISig, "opost": machine.OPost, "onlcr": machine.OPost, "cooked": lineEditing, "sane": machine.Cooked}
	mode := p.TTY.Mode()
	if slices.Equal(p.Args[1:], []string{"-g"}) {
		p.Printf("%x:0\n", mode)
		return 0
	}
	for args := p.Args[1:]; len(args) > 0; args = args[1:] {
		name, off := strings.CutPrefix(args[0], "-")
		if name == "raw" {
			name = "cooked"
			off = !off
		}
		saved, err := strconv.ParseUint(strings.TrimSuffix(name, ":0"), 16, 8)
		switch flag, known := flags[name]; {
		case known && off:
			mode &^= flag
		case known:
			mode |= flag
		case err == nil && strings.HasSuffix(name, ":0"):
			mode = machine.TerminalMode(saved)
		case len(args) > 1 && (name == "rows" || name == "cols"): // no program here draws
			args = args[1:]
		default:
			return p.NotModelled()
		}
	}
	p.TTY.SetMode(mode)
	return 0
}
