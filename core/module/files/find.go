package files

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"shevek/core/module"
	"shevek/core/python/fnmatch"
	"shevek/core/python/ospath"
	"shevek/core/system"
	"shevek/core/value"
)

//go:embed find.yml
var findDoc string

// Find is the find module.
func Find() module.Definition { return module.Define(findDoc, runFind) }

type findArgs struct {
	Paths     []string `arg:"paths"`
	Recurse   bool     `arg:"recurse"`
	Follow    bool     `arg:"follow"`
	Depth     int      `arg:"depth"`
	Limit     *int     `arg:"limit"`
	Checksum  bool     `arg:"get_checksum"`
	Algorithm string   `arg:"checksum_algorithm"`
	findFilter
}

// finder is one run of the find module.
type finder struct {
	*module.Context
	findArgs
	files    []value.Value
	examined int
	skipped  *value.Map
	warned   bool
}

// folder is a listed folder, and the listed ones in it.
type folder struct {
	path    string
	tooDeep bool // it is counted, but nothing in it is wanted
	listing *system.File
	dirs    []string // the names that lead to folders
	below   []*folder
	trail   *ospath.Trail // with follow
}

func runFind(t *module.Context, a findArgs) (module.Result, error) {
	if err := a.prepare(t); err != nil {
		return module.Result{}, err
	}
	if a.Limit != nil && *a.Limit <= 0 {
		return module.Result{}, module.Failf("limit cannot be %d (use None for unlimited)", *a.Limit)
	}
	f := &finder{Context: t, findArgs: a, skipped: &value.Map{}}
	msg := "All paths examined"
	for _, top := range a.Paths {
		err := f.search(top)
		if t.Fatal != nil {
			return module.Result{}, t.Fatal
		}
		if errors.Is(err, ospath.ErrLoop) || errors.Is(err, errTooLongToSearch) {
			return module.Result{}, module.Failf("Cannot search %s: %v", top, err)
		}
		if err != nil {
			f.skip(top, err, "Skipped '%s' path due to this access issue: %s\n")
		}
		if f.isFull() {
			msg = "Limit of matches reached"
			break
		}
	}
	if f.warned {
		msg = "Not all paths examined, check warnings for details"
	}
	return module.Result{Data: module.Fields("files", value.NewList(f.files...), "msg", msg, "matched", len(f.files), "examined", f.examined, "skipped_paths", f.skipped)}, nil
}

func (f *finder) skip(path string, cause error, warning string) {
	f.skipped.Set(path, value.Str(cause.Error()))
	f.Warnf(warning, path, cause)
	f.warned = true
}

func (f *finder) isFull() bool { return f.Limit != nil && len(f.files) == *f.Limit }

func (f *finder) search(top string) error {
	root, err := f.listTree(top)
	if err != nil {
		return err
	}
	if !module.IsDir(root.listing) {
		return fmt.Errorf("'%s' is not a directory", top)
	}
	// Only the paths whose names suit are looked at, since a shell starts a process for each.
	folders := root.flatten()
	var q system.Query
	ends := make([]int, len(folders))
	for i, dir := range folders {
		names, err := f.candidates(dir)
		if err != nil {
			return err
		}
		for _, name := range names {
			q.Paths = append(q.Paths, system.PathQuery{Path: path.Clean(ospath.Join(dir.path, name))})
		}
		ends[i] = len(q.Paths)
	}
	a, err := f.Read(q)
	if err != nil {
		return err
	}
	found := []module.WalkEntry{}
	at := 0
	for i, dir := range folders {
		if e := dir.listing.ReadErr; e != nil {
			f.skipped.Set(dir.path, value.Str(module.TextErrorText(e)))
		}
		f.examined += len(dir.listing.Names)
		for ; at < ends[i] && err == nil; at++ {
			e := module.WalkEntry{Path: q.Paths[at].Path, File: &a.Paths[at]}
			var wanted bool
			if e.Err != nil {
				f.skip(e.Path, errors.New(module.TextErrorText(e.Err)), "Skipped entry '%s' due to this access issue: %s\n")
			} else {
				wanted, err = f.admits(f.Context, e)
			}
			if wanted {
				found = append(found, e)
			}
			if f.Limit != nil && len(f.files)+len(found) == *f.Limit {
				return f.report(found)
			}
		}
		if err != nil {
			break
		}
	}
	return cmp.Or(f.report(found), err)
}

// listTree lists top and the folders to be searched below it, at one round trip a level.
func (f *finder) listTree(top string) (*folder, error) {
	root := &folder{path: top}
	for level := []*folder{root}; len(level) > 0; {
		var q system.Query
		for _, dir := range level {
			q.Paths = append(q.Paths, system.PathQuery{Path: dir.path, List: true})
			q.Globs = append(q.Globs, ospath.Join(fnmatch.Escape(dir.path), "*/"), ospath.Join(fnmatch.Escape(dir.path), ".*/"))
		}
		a, err := f.Read(q)
		if err != nil {
			return nil, err
		}
		var next []*folder
		for i, dir := range level {
			dir.listing = &a.Paths[i]
			if dir != root && module.IsLink(dir.listing) && !f.Follow {
				dir.listing = &system.File{}
				continue
			}
			if f.Follow && module.IsDir(dir.listing) {
				info := dir.listing.Followed()
				if dir.trail, err = dir.trail.Enter(dir.path, ospath.FolderID{Device: info.Dev, Inode: info.Inode}); err != nil {
					return nil, err
				}
			}
			for _, match := range slices.Concat(a.Globs[2*i], a.Globs[2*i+1]) {
				dir.dirs = append(dir.dirs, path.Base(match))
			}
			slices.Sort(dir.dirs)
			dir.tooDeep = f.Depth != 0 && depthIn(top, dir.path) > f.Depth
			if f.Recurse && !dir.tooDeep {
				for _, name := range dir.dirs {
					dir.below = append(dir.below, &folder{path: ospath.Join(dir.path, name), trail: dir.trail})
				}
				next = append(next, dir.below...)
			}
		}
		level = next
	}
	return root, nil
}

// depthIn returns the depth of the names in dir. It counts slashes as Ansible does,
// for which a top such as ./a is a level further down.
func depthIn(top, dir string) int {
	return strings.Count(path.Clean(ospath.Join(dir, "name")), "/") - strings.Count(strings.TrimRight(top, "/"), "/")
}

func (d *folder) flatten() []*folder {
	all := []*folder{d}
	for _, below := range d.below {
		all = append(all, below.flatten()...)
	}
	return all
}

// candidates returns the names in a folder that the patterns allow: the files, then the folders.
func (f *finder) candidates(dir *folder) (names []string, err error) {
	if dir.tooDeep {
		return nil, nil
	}
	files := slices.DeleteFunc(slices.Clone(dir.listing.Names), func(name string) bool {
		_, isDir := slices.BinarySearch(dir.dirs, name)
		return isDir
	})
	for _, name := range slices.Concat(files, dir.dirs) {
		if suits, err := f.nameSuits(name); err != nil {
			return nil, err
		} else if suits {
			names = append(names, name)
		}
	}
	return names, nil
}

func (f *finder) report(found []module.WalkEntry) error {
	var sums system.Answer
	if f.Checksum {
		var q system.Query
		for _, e := range found {
			q.Paths = append(q.Paths, system.PathQuery{Path: e.Path, Sum: f.Algorithm})
		}
		var err error
		if sums, err = f.Read(q); err != nil {
			return err
		}
	}
	for i, e := range found {
		file := foundFields(e)
		if f.Checksum && e.Info.Kind == system.KindFile {
			if refusal := sums.Paths[i].ReadErr; refusal != nil {
				return errors.New(module.OSErrorText(refusal))
			}
			file.Set("checksum", value.Str(sums.Paths[i].Sum))
		}
		f.files = append(f.files, file)
	}
	return nil
}

// foundFields is what stat reports, less a few fields and with the owner's names.
func foundFields(e module.WalkEntry) *value.Map {
	file := value.NewMap(32)
	for name, v := range statFields(e.Path, &e.Info).All() {
		if !slices.Contains([]string{"exists", "block_size", "device_type"}, name) {
			file.Set(name, v)
		}
		if name == "ctime" {
			file.Update(module.Fields("gr_name", e.Info.Group, "pw_name", e.Info.Owner))
		}
	}
	return file
}
