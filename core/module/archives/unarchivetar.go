package archives

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"shevek/core/module"
	"shevek/core/module/internal/opt"
	"shevek/core/module/internal/strs"
	"shevek/core/python/fnmatch"
	"shevek/core/system"
)

// tarArchive is unpacked by the node's GNU tar, which also knows the compressions.
type tarArchive struct {
	*unpacking
	program string
	gzipped bool
	names   []string
}

func (u *unpacking) openTar(gzipped bool) (unpacker, error) {
	found, err := u.Read(system.Query{Programs: []string{"gtar", "tar"}})
	if err != nil {
		return nil, err
	}
	a := &tarArchive{unpacking: u, program: cmp.Or(found.Programs...), gzipped: gzipped}
	if a.program == "" {
		return nil, errors.New("Unable to find required 'gtar' or 'tar' binary in the path")
	}
	answer, err := u.Read(system.Query{Commands: []system.Command{{Argv: []string{a.program, "--version"}}, a.tar("--list")}})
	switch {
	case err != nil:
		return nil, err
	case !strings.Contains(string(answer.Commands[0].Stdout), "GNU tar"):
		return nil, fmt.Errorf(`Command "%s" is not GNU tar. GNU tar required.`, a.program)
	case !answer.Commands[1].OK():
		return nil, fmt.Errorf(`Command "%s" could not handle archive: Unable to list files in the archive: %s`, a.program, answer.Commands[1].Stderr)
	}
	for _, line := range strs.Lines(string(answer.Commands[1].Stdout)) {
		if name := strings.TrimLeft(strs.Unescape(line), "/"); !fnmatch.MatchAny(u.Exclude, name) {
			a.names = append(a.names, name)
		}
	}
	if !slices.ContainsFunc(a.names, func(name string) bool { return name != "" }) {
		return nil, fmt.Errorf(`Command "%s" found no files in archive. Empty archive files are not supported.`, a.program)
	}
	return a, nil
}

func (a *tarArchive) tar(action string) system.Command {
	argv := module.Argv{a.program, action, "-C", a.into}
	argv.AddIf(a.gzipped, "-z")
	argv.AddIf(len(a.ExtraOpts) > 0, append([]string{"--show-transformed-names"}, a.ExtraOpts...)...)
	if action != "--list" {
		argv.AddIf(opt.OrZero(a.Owner) != "", "--owner="+opt.OrZero(a.Owner))
		argv.AddIf(opt.OrZero(a.Group) != "", "--group="+opt.OrZero(a.Group))
		argv.AddIf(a.KeepNewer, "--keep-newer-files")
	}
	for _, pattern := range a.Exclude {
		argv.Add("--exclude=" + strings.TrimRight(pattern, "/"))
	}
	argv.Add("-f", a.archive)
	argv.AddIf(module.RefuseOption("member", a.Include...) != nil, "--")
	argv.Add(a.Include...)
	return system.Command{Argv: argv, Env: []string{"LANGUAGE=C", "LC_ALL=C.UTF-8"}}
}

func (a *tarArchive) handler() string {
	if a.gzipped {
		return "TgzArchive"
	}
	return "TarArchive"
}

func (a *tarArchive) members() []string { return a.names }

func (a *tarArchive) command() system.Command { return a.tar("--extract") }

// compare passes over the attributes that the task sets, or that only root would restore.
func (a *tarArchive) compare() (bool, string, error) {
	out, err := a.Probe(a.tar("--diff"))
	isRoot := a.node.Host.User.UID == 0
	signs := module.Argv{": Mod time differs", ": Size differs", ": Contents differ", ": Symlink differs", ": File type differs",
		": Cannot stat: ", ": Invalid owner", ": Invalid group"}
	signs.AddIf(isRoot && a.Owner == nil, ": Uid differs")
	signs.AddIf(isRoot && a.Group == nil, ": Gid differs")
	signs.AddIf(a.Mode == nil, ": Mode differs")
	// What --strip-components leaves of a folder has no name, and is never found.
	report := strings.ReplaceAll(string(out.Stdout)+string(out.Stderr), ": : Warning: Cannot stat", "")
	return strs.ContainsAny(report, signs...), "", err
}
