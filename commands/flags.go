package commands

import (
	"path/filepath"
	"slices"

	"github.com/urfave/cli/v2"

	"shevek/core/config"
	"shevek/core/value"
)

func textFlag(usage, name string, aliases ...string) cli.Flag {
	return &cli.StringFlag{Name: name, Aliases: aliases, Usage: usage}
}

// given returns a flag's value, or nil if it was not given.
func (inv *invocation) given(name string) value.Value {
	if !inv.IsSet(name) {
		return nil
	}
	return value.Str(inv.String(name))
}

func listFlag(usage, name string, aliases ...string) cli.Flag {
	return &cli.StringSliceFlag{Name: name, Aliases: aliases, Usage: usage, KeepSpace: true}
}

func switchFlag(usage, name string, aliases ...string) cli.Flag {
	return &cli.BoolFlag{Name: name, Aliases: aliases, Usage: usage, DisableDefaultText: true}
}

// foldersOf returns the paths of a flag that may be repeated, the last one's first.
func (inv *invocation) foldersOf(cfg *config.Config, flag string) (paths []string) {
	for _, list := range slices.Backward(inv.StringSlice(flag)) {
		for _, path := range filepath.SplitList(list) {
			paths = append(paths, cfg.ExpandPath(path, cfg.Dir()))
		}
	}
	return paths
}

// fileOf returns the path that a flag gives, with ~ and variables expanded. "" and - stay as they are.
func (inv *invocation) fileOf(cfg *config.Config, flag string) string {
	path := inv.String(flag)
	if path == "" || path == standardStream {
		return path
	}
	return cfg.ExpandPath(path, cfg.Dir())
}
