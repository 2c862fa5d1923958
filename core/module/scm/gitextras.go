package scm

import (
	"path"
	"slices"
	"strings"

	"shevek/core/module"
	"shevek/core/module/argspec"
	"shevek/core/module/internal/strs"
	"shevek/core/system"
	"shevek/core/value"
)

// updateSubmodules brings each submodule to the commit that the repository names, or
// with track_submodules to the newest of its branch.
func (g *gitTask) updateSubmodules() error {
	if list, err := g.Lstat(g.Dest + "/.gitmodules"); err != nil || list.Err != nil {
		return err
	}
	before, err := g.must("submodule", "status", "--recursive")
	if err != nil {
		return err
	}
	behind := slices.ContainsFunc(strs.Lines(before), func(line string) bool { return !strings.HasPrefix(line, " ") })
	if !behind && !g.TrackSubmodules {
		return nil
	}
	args := module.Argv{"submodule", "update", "--init", "--recursive"}
	args.AddIf(g.TrackSubmodules, "--remote")
	args.AddIf(g.Force, "--force")
	if _, err := g.must("submodule", "sync"); err != nil {
		return err
	}
	if out, err := g.git(args...); err != nil {
		return err
	} else if !out.OK() {
		return module.Failf("Failed to init/update submodules: %s%s", out.Stdout, out.Stderr)
	}
	after, err := g.must("submodule", "status", "--recursive")
	if after != before {
		g.res.Changed = true
		g.res.Data.Set("submodules_changed", value.Bool(true))
	}
	return err
}

// verify checks the signature of the version: of the tag itself, if it is an annotated one.
func (g *gitTask) verify() error {
	kind, err := g.git("cat-file", "-t", "refs/tags/"+g.Version)
	if err != nil {
		return err
	}
	args := module.Argv{"verify-commit"}
	if strings.TrimSpace(string(kind.Stdout)) == "tag" {
		args = module.Argv{"verify-tag"}
	}
	args.AddIf(len(g.Signers) > 0, "--raw")
	out, err := g.git(append(args, g.Version)...)
	if err != nil {
		return err
	}
	about := module.Fields("stdout", out.Stdout, "stderr", out.Stderr, "rc", out.Code)
	if !out.OK() {
		return module.Failf(`Failed to verify GPG signature of commit/tag "%s"`, g.Version).WithAll(about)
	}
	var signer string
	for _, line := range strs.Lines(string(out.Stderr)) {
		if columns := strings.Fields(line); len(columns) > 2 && columns[0] == "[GNUPG:]" && columns[1] == "VALIDSIG" {
			signer = columns[2]
			if len(columns) == 12 { // the last is the primary key, of which this may be a subkey
				signer = columns[11]
			}
		}
	}
	if len(g.Signers) > 0 && (signer == "" || !slices.Contains(g.Signers, signer)) {
		return module.Failf(`The gpg_allowlist does not include the public key "%s" for this commit`, signer).WithAll(about)
	}
	return nil
}

func (g *gitTask) archive() error {
	if g.Archive == "" {
		return nil
	}
	format, known := map[string]string{".zip": "zip", ".gz": "tar.gz", ".tar": "tar", ".tgz": "tgz"}[path.Ext(g.Archive)]
	switch {
	case g.Check:
		g.res.Changed = true
		return nil
	case !known:
		return module.Failf("Unable to get file extension from archive file name : %s", argspec.Text(g.Invocation, "archive")).With("details",
			"Please specify archive as filename with extension. File extension can be one of ['tar', 'tar.gz', 'zip', 'tgz']")
	}
	dir, err := g.Scratch()
	if err != nil {
		return err
	}
	args := module.Argv{"archive", "--format", format, "--output", dir + "/archive"}
	args.AddIf(g.ArchivePrefix != "", "--prefix", g.ArchivePrefix)
	if err := g.mustOr("Failed to perform archive operation", append(args, g.Version)...); err != nil {
		return err
	}
	a, err := g.Read(system.Query{Paths: []system.PathQuery{module.ChecksumOf(dir + "/archive"), module.ChecksumOf(g.Archive)}})
	if err != nil || a.Paths[0].Sum == a.Paths[1].Sum {
		return err
	}
	g.res.Changed = true
	return g.ReplaceFile(&module.Replacement{Dest: g.Archive, Old: a.Paths[1].Followed(), From: dir + "/archive", Attrs: module.WithMode(a.Paths[0].Info.Perm)})
}
