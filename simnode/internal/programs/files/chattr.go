package files

import (
	"context"
	"strings"

	"shevek/core/system"
	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/vfs"
)

// runChattr models the flags that every ext4 file system takes.
func runChattr(_ context.Context, p machine.Process) int {
	const modelled = "aAdisSu"
	var set, unset vfs.Flags
	deep := false
	args := p.Args[1:]
	for ; len(args) > 0 && strings.IndexAny(args[0], "+-=") == 0; args = args[1:] {
		letters := args[0][1:]
		if args[0][0] != '-' {
			letters = strings.ReplaceAll(letters, "e", "") // every file has it
		}
		flags, _ := vfs.ParseFlags(letters)
		switch operator := args[0][0]; {
		case args[0] == "-R":
			deep = true
		case strings.Trim(letters, modelled) != "":
			return p.NotModelled()
		case operator == '-':
			unset |= flags
		case operator == '=':
			unset = ^vfs.Extents
			set = flags
		default:
			set |= flags
		}
	}
	if len(args) == 0 || set|unset == 0 {
		return p.NotModelled()
	}
	status := 0
	for _, top := range args {
		err := p.Walk(top, deep, func(name string, _ system.Info) error {
			if old, err := p.FS.Flags(name); err != nil {
				status = p.Failf(1, "%v while reading flags on %s", err, name)
			} else if err := p.FS.SetFlags(name, old&^unset|set); err != nil {
				status = p.Failf(1, "%v while setting flags on %s", err, name)
			}
			return nil
		})
		if err != nil {
			status = p.Failf(1, "%v while trying to stat %s", err, top)
		}
	}
	return status
}
