package archives

import (
	"archive/zip"
	"cmp"
	_ "embed"
	"io"
	"path"
	"slices"
	"strings"

	"shevek/core/module"
	"shevek/core/python/fnmatch"
	"shevek/core/python/ospath"
	"shevek/core/system"
	"shevek/core/value"
)

//go:embed archive.yml
var archiveDoc string

// Archive is the archive module.
func Archive() module.Definition { return module.Define(archiveDoc, runArchive) }

type archiveArgs struct {
	Paths        []string `arg:"path"`
	Dest         string   `arg:"dest"`
	Format       string   `arg:"format"`
	ExcludePaths []string `arg:"exclude_path"`
	Exclusions   []string `arg:"exclusion_patterns"`
	ForceArchive bool     `arg:"force_archive"`
	Remove       bool     `arg:"remove"`
	module.FileAttrs
}

// packing is one run of the archive module.
type packing struct {
	*module.Context
	archiveArgs
	sources  []module.WalkEntry // the paths that exist
	found    []module.WalkEntry // the sources that are no folders, and all that is under those that are
	root     string             // what member names are relative to
	lone     bool               // one file is to be compressed, with no archive around it
	dir      string             // the working folder
	excluded []string           // absolute
	missing  []string
	archived []string
	data     *value.Map
}

func runArchive(t *module.Context, a archiveArgs) (module.Result, error) {
	p := &packing{Context: t, archiveArgs: a}
	if err := p.findSources(); err != nil {
		return module.Result{}, err
	}
	old, err := t.Inspect(module.ChecksumOf(p.Dest))
	if err != nil {
		return module.Result{}, err
	}
	var changed bool
	state := "absent"
	switch {
	case len(p.sources) == 0 && old.Followed() != nil:
		state = "compress"
		if slices.ContainsFunc([]string{".tar", ".tar.gz", ".tar.bz2", ".tar.xz", ".tgz", ".tbz2", ".zip"},
			func(suffix string) bool { return strings.HasSuffix(strings.ToLower(p.Dest), suffix) }) {
			state = "archive"
		}
	case len(p.sources) == 0:
	case t.Check:
		changed = !p.lone || old.Followed() == nil
	default:
		if changed, err = p.pack(old); err != nil {
			return module.Result{}, err
		}
		state = "archive"
		if len(p.missing) > 0 {
			state = "incomplete"
		} else if p.lone && a.Format != "zip" && a.Format != "tar" {
			state = "compress"
		}
	}
	if state != "absent" || old.Followed() != nil {
		labelled, err := t.SetAttrs(p.Dest, a.FileAttrs, nil)
		changed = changed || labelled
		if err != nil {
			return module.Result{}, err
		}
	}
	return module.Result{Changed: changed, Data: module.Fields("archived", p.archived, "dest", p.Dest, "dest_state", state, "arcroot", p.root, "missing", p.missing).Update(p.data)}, nil
}

// expandGlobs keeps a path with no * or ? as it is, whether or not it exists.
func expandGlobs(t *module.Context, patterns []string) (paths []string, globbed bool, err error) {
	a, err := t.Read(system.Query{Globs: patterns})
	for i, matches := range a.Globs {
		if strings.ContainsAny(patterns[i], "*?") {
			paths = append(paths, matches...)
			globbed = true
		} else {
			paths = append(paths, patterns[i])
		}
	}
	return paths, globbed, err
}

func (p *packing) findSources() error {
	expanded, globbed, err := expandGlobs(p.Context, p.Paths)
	if err != nil {
		return err
	}
	excluded, _, err := expandGlobs(p.Context, p.ExcludePaths)
	if err != nil {
		return err
	}
	p.data = module.Fields("expanded_paths", expanded, "expanded_exclude_paths", excluded)
	paths := slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(expanded))), func(path string) bool { return slices.Contains(excluded, path) })
	given := strings.Join(p.Paths, ", ")
	if len(paths) == 0 {
		return module.Failf("Error, no source paths were found").With("path", given, "expanded_paths", strings.Join(expanded, ", "), "expanded_exclude_paths", strings.Join(excluded, ", "))
	}
	q := system.Query{Process: true}
	p.root = ospath.Join(ospath.Dir(paths[0]), "")
	for _, path := range paths {
		for q.Paths = append(q.Paths, system.PathQuery{Path: path}); !strings.HasPrefix(path, p.root); {
			p.root = p.root[:strings.LastIndexByte(p.root[:len(p.root)-1], '/')+1]
		}
	}
	a, err := p.Read(q)
	if err != nil {
		return err
	}
	p.dir = a.Process.Dir
	for _, path := range excluded {
		p.excluded = append(p.excluded, p.absolute(path))
	}
	for i, path := range paths {
		if a.Paths[i].Err != nil {
			p.missing = append(p.missing, path)
		} else if !slices.Contains(p.excluded, p.absolute(path)) {
			p.sources = append(p.sources, module.WalkEntry{Path: path, File: &a.Paths[i]})
		}
	}
	p.lone = !p.ForceArchive && !globbed && len(paths) == 1 && !module.IsDir(&a.Paths[0])
	if p.lone {
		p.Dest = cmp.Or(p.Dest, paths[0]+"."+p.Format)
	} else if p.Dest == "" {
		return module.Failf(`Error, must specify "dest" when archiving multiple files or trees`).With("dest", "None", "path", given)
	}
	if !p.Remove {
		return nil
	}
	return p.checkRemovable(given)
}

func (p *packing) absolute(given string) string { return path.Clean(ospath.Join(p.dir, given)) }

// checkRemovable refuses to remove the archive along with its sources.
func (p *packing) checkRemovable(given string) error {
	q := system.Query{Paths: []system.PathQuery{{Path: ospath.Join(ospath.Dir(p.Dest), "."), Resolve: true}}}
	for _, source := range p.sources {
		q.Paths = append(q.Paths, system.PathQuery{Path: source.Path, Resolve: true})
	}
	a, err := p.Read(q)
	if err != nil {
		return err
	}
	dest := path.Join(a.Paths[0].Real, ospath.Base(p.Dest))
	if slices.ContainsFunc(a.Paths[1:], func(f system.File) bool { return f.Real != "" && module.IsUnder(f.Real, dest) }) {
		return module.Failf("Error, created archive can not be contained in source paths when remove=true").With("path", given)
	}
	return nil
}

// members returns what goes in the archive: each source, or what is under one that is a folder.
func (p *packing) members(old *system.File) (members []module.WalkEntry, err error) {
	for _, source := range p.sources {
		found := []module.WalkEntry{source}
		if module.IsDir(source.File) {
			if found, err = p.Walk(source.Path, system.PathQuery{}, false); err != nil {
				return nil, err
			}
			if listed := p.Seen[source.Path]; listed.ReadErr != nil { // it would pass for an empty folder
				return nil, listed.ReadErr
			}
		}
		p.found = append(p.found, found...)
		top := p.absolute(source.Path)
		for _, e := range found {
			at := p.absolute(e.Path)
			if slices.ContainsFunc(p.excluded, func(dir string) bool { return module.IsUnder(top, dir) && module.IsUnder(dir, at) }) {
				continue
			}
			if e.ReadErr != nil {
				return nil, e.ReadErr
			}
			e.Name = strings.TrimPrefix(e.Path, p.root)
			matched := e.Name
			if p.Format == "zip" {
				matched = e.Path
			}
			isDest := old.Err == nil && e.Info.Dev == old.Info.Dev && e.Info.Inode == old.Info.Inode
			if !fnmatch.MatchAny(p.Exclusions, matched) && !isDest && e.Info.Kind != system.KindSocket {
				members = append(members, e)
			}
		}
	}
	return members, nil
}

func (p *packing) pack(old *system.File) (changed bool, err error) {
	members, err := p.members(old)
	if err == nil && len(members) == 0 && !p.Remove {
		return false, module.Failf("There is nothing to archive in %s, so %s is not written.", strings.Join(p.Paths, ", "), p.Dest)
	}
	var removals []system.Change
	if err == nil && p.Remove {
		removals, err = p.planRemovals(members)
		if err == nil && len(removals) == 0 && old.Sum != "" { // an earlier run has moved all that it could
			return false, nil
		}
	}
	var staged string
	if err == nil {
		staged, err = p.writeArchive(members, old)
	}
	if err != nil {
		return false, module.Failf("Error when writing %s archive at %s: %s", p.Format, p.Dest, module.TextErrorText(err))
	}
	for _, e := range members {
		if p.Format != "zip" || !module.IsDir(e.File) {
			p.archived = append(p.archived, e.Path)
		}
	}
	made, err := p.Inspect(module.ChecksumOf(staged))
	if err != nil {
		return false, err
	}
	changed = made.Sum != old.Sum
	if changed && p.Format == "zip" && old.Sum != "" {
		changed = !slices.Equal(zipContents(p.Open(staged, made)), zipContents(p.Open(p.Dest, old)))
	}
	if made.Sum != old.Sum {
		if err := p.ReplaceFile(&module.Replacement{Dest: cmp.Or(old.Real, p.Dest), Old: old.Followed(), From: staged, Attrs: p.FileAttrs}); err != nil {
			return false, err
		}
	}
	if !p.Remove {
		return changed, nil
	}
	return true, p.removeSaved(members, removals)
}

type zipMember struct {
	name     string
	checksum uint32
}

// zipContents returns all that makes a zip archive differ from another, or nil for a damaged one.
func zipContents(content *io.SectionReader) (members []zipMember) {
	if reader, _ := zip.NewReader(content, content.Size()); reader != nil {
		for _, f := range reader.File {
			members = append(members, zipMember{f.Name, f.CRC32})
		}
	}
	slices.SortFunc(members, func(a, b zipMember) int { return strings.Compare(a.name, b.name) })
	return members
}
