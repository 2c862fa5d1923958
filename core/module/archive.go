package module

import (
	"archive/zip"
	"cmp"
	"io"
	"path"
	"slices"
	"strings"

	"shevek/core/python/fnmatch"
	"shevek/core/python/ospath"
	"shevek/core/system"
	"shevek/core/value"
)

type archiveArgs struct {
	Paths        []string `arg:"path"`
	Dest         string   `arg:"dest"`
	Format       string   `arg:"format"`
	ExcludePaths []string `arg:"exclude_path"`
	Exclusions   []string `arg:"exclusion_patterns"`
	ForceArchive bool     `arg:"force_archive"`
	Remove       bool     `arg:"remove"`
	fileAttrs
}

// packing is one run of the archive module.
type packing struct {
	*task
	archiveArgs
	sources  []entry  // the paths that exist
	found    []entry  // the sources that are no folders, and all that is under those that are
	root     string   // what member names are relative to
	lone     bool     // one file is to be compressed, with no archive around it
	dir      string   // the working folder
	excluded []string // absolute
	missing  []string
	archived []string
	data     *value.Map
}

func runArchive(t *task, a archiveArgs) (Result, error) {
	p := &packing{task: t, archiveArgs: a}
	if err := p.findSources(); err != nil {
		return Result{}, err
	}
	old, err := t.inspect(examine(p.Dest))
	if err != nil {
		return Result{}, err
	}
	var changed bool
	state := "absent"
	switch {
	case len(p.sources) == 0 && old.Followed() != nil:
		if state = "compress"; slices.ContainsFunc([]string{".tar", ".tar.gz", ".tar.bz2", ".tar.xz", ".tgz", ".tbz2", ".zip"},
			func(suffix string) bool { return strings.HasSuffix(strings.ToLower(p.Dest), suffix) }) {
			state = "archive"
		}
	case len(p.sources) == 0:
	case t.Check:
		changed = !p.lone || old.Followed() == nil
	default:
		if changed, err = p.pack(old); err != nil {
			return Result{}, err
		}
		if state = "archive"; len(p.missing) > 0 {
			state = "incomplete"
		} else if p.lone && a.Format != "zip" && a.Format != "tar" {
			state = "compress"
		}
	}
	if state != "absent" || old.Followed() != nil {
		labelled, err := t.setAttrs(p.Dest, a.fileAttrs, nil)
		if changed = changed || labelled; err != nil {
			return Result{}, err
		}
	}
	return Result{Changed: changed, Data: fields("archived", p.archived, "dest", p.Dest, "dest_state", state, "arcroot", p.root, "missing", p.missing).Update(p.data)}, nil
}

// expandGlobs keeps a path with no * or ? as it is, whether or not it exists.
func (t *task) expandGlobs(patterns []string) (paths []string, globbed bool, err error) {
	a, err := t.read(system.Query{Globs: patterns})
	for i, matches := range a.Globs {
		if strings.ContainsAny(patterns[i], "*?") {
			paths, globbed = append(paths, matches...), true
		} else {
			paths = append(paths, patterns[i])
		}
	}
	return paths, globbed, err
}

func (p *packing) findSources() error {
	expanded, globbed, err := p.expandGlobs(p.Paths)
	if err != nil {
		return err
	}
	excluded, _, err := p.expandGlobs(p.ExcludePaths)
	if err != nil {
		return err
	}
	p.data = fields("expanded_paths", expanded, "expanded_exclude_paths", excluded)
	paths := slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(expanded))), func(path string) bool { return slices.Contains(excluded, path) })
	given := strings.Join(p.Paths, ", ")
	if len(paths) == 0 {
		return failf("Error, no source paths were found").with("path", given, "expanded_paths", strings.Join(expanded, ", "), "expanded_exclude_paths", strings.Join(excluded, ", "))
	}
	q := system.Query{Process: true}
	p.root = ospath.Join(ospath.Dir(paths[0]), "")
	for _, path := range paths {
		for q.Paths = append(q.Paths, system.PathQuery{Path: path}); !strings.HasPrefix(path, p.root); {
			p.root = p.root[:strings.LastIndexByte(p.root[:len(p.root)-1], '/')+1]
		}
	}
	a, err := p.read(q)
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
			p.sources = append(p.sources, entry{path: path, File: &a.Paths[i]})
		}
	}
	if p.lone = !p.ForceArchive && !globbed && len(paths) == 1 && !isDir(&a.Paths[0]); p.lone {
		p.Dest = cmp.Or(p.Dest, paths[0]+"."+p.Format)
	} else if p.Dest == "" {
		return failf(`Error, must specify "dest" when archiving multiple files or trees`).with("dest", "None", "path", given)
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
		q.Paths = append(q.Paths, system.PathQuery{Path: source.path, Resolve: true})
	}
	a, err := p.read(q)
	if err != nil {
		return err
	}
	dest := path.Join(a.Paths[0].Real, ospath.Base(p.Dest))
	if slices.ContainsFunc(a.Paths[1:], func(f system.File) bool { return f.Real != "" && isUnder(f.Real, dest) }) {
		return failf("Error, created archive can not be contained in source paths when remove=true").with("path", given)
	}
	return nil
}

// members returns what goes in the archive: each source, or what is under one that is a folder.
func (p *packing) members(old *system.File) (members []entry, err error) {
	for _, source := range p.sources {
		found := []entry{source}
		if isDir(source.File) {
			if found, err = p.walk(source.path, system.PathQuery{}, false); err != nil {
				return nil, err
			}
			if listed := p.seen[source.path]; listed.ReadErr != nil { // it would pass for an empty folder
				return nil, listed.ReadErr
			}
		}
		p.found = append(p.found, found...)
		top := p.absolute(source.path)
		for _, e := range found {
			at := p.absolute(e.path)
			if slices.ContainsFunc(p.excluded, func(dir string) bool { return isUnder(top, dir) && isUnder(dir, at) }) {
				continue
			}
			if e.ReadErr != nil {
				return nil, e.ReadErr
			}
			e.name = strings.TrimPrefix(e.path, p.root)
			matched := e.name
			if p.Format == "zip" {
				matched = e.path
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
		return false, failf("There is nothing to archive in %s, so %s is not written.", strings.Join(p.Paths, ", "), p.Dest)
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
		return false, failf("Error when writing %s archive at %s: %s", p.Format, p.Dest, textErrorText(err))
	}
	for _, e := range members {
		if p.Format != "zip" || !isDir(e.File) {
			p.archived = append(p.archived, e.path)
		}
	}
	made, err := p.inspect(examine(staged))
	if err != nil {
		return false, err
	}
	changed = made.Sum != old.Sum
	if changed && p.Format == "zip" && old.Sum != "" {
		changed = !slices.Equal(zipContents(p.open(staged, made)), zipContents(p.open(p.Dest, old)))
	}
	if made.Sum != old.Sum {
		if err := p.replace(&replacement{dest: cmp.Or(old.Real, p.Dest), old: old.Followed(), from: staged, attrs: p.fileAttrs}); err != nil {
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
