package files

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"

	"shevek/core/module"
	"shevek/core/python/ospath"
	"shevek/core/system"
	"shevek/core/value"
)

// treeCopy is one copy of a folder from the controller.
type treeCopy struct {
	*copyTask
	top     string
	paths   []system.PathQuery // parallel to the entries, as is present
	present []system.File
	node    system.Answer // the umask, the user and whether SELinux is enabled
	changed bool
}

// A batch of files is written, then synced at once, then renamed into place.
const (
	batchFiles = 2000
	batchBytes = 64 << 20
	minBatch   = 4 // fewer files are synced one by one, which spares the rest of the disk
)

func (c *copyTask) fromTree() (module.Result, error) {
	dest := strings.TrimSuffix(c.Dest, "/") + "/"
	tc := &treeCopy{copyTask: c, top: ospath.Join(dest, c.up.Name)}
	entries := c.up.Tree.Entries
	var files []int
	for i, e := range entries {
		q := system.PathQuery{Path: ospath.Join(tc.top, e.Name)}
		if e.Kind == system.KindFile {
			q = module.ChecksumOf(q.Path)
			files = append(files, i)
		}
		tc.paths = append(tc.paths, q)
	}
	var err error
	q := system.Query{Paths: slices.Concat(tc.paths, []system.PathQuery{{Path: tc.top}, {Path: dest}}, module.TopQueries(dest)), Process: true, Host: true, Globs: system.SELinuxMarkers()}
	if tc.node, err = c.Read(q); err != nil {
		return module.Result{}, err
	}
	tc.present = tc.node.Paths
	if err := tc.checkLinks(); err != nil {
		return module.Result{}, err
	}
	if err := tc.placeFolders(); err != nil {
		return module.Result{}, err
	}
	res := module.Result{Data: module.Fields("dest", dest, "src", c.up.Label)}
	if len(files) == 1 { // Ansible then reports on the file
		res, err = tc.placeAlone(files[0])
	} else {
		err = tc.placeFiles(files)
		c.OmitPathAttrs = err == nil
	}
	if err == nil {
		err = tc.placeLinks()
	}
	res.Changed = tc.changed
	return res, err
}

// checkLinks refuses a copy that would write through a link that another user made.
func (tc *treeCopy) checkLinks() error {
	entries := tc.up.Tree.Entries
	followed := []module.WalkEntry{{Path: tc.top, File: &tc.present[len(entries)]}}
	for i, e := range entries {
		if e.Kind == system.KindDir || e.Kind == system.KindFile && tc.Follow {
			followed = append(followed, module.WalkEntry{Path: tc.paths[i].Path, File: &tc.present[i]})
		}
	}
	return tc.CheckFollowed(tc.Dest, followed)
}

// placeFolders makes the folders, and gives all but the top one their attributes.
func (tc *treeCopy) placeFolders() error {
	entries := tc.up.Tree.Entries
	attrs := tc.FileAttrs
	attrs.Mode = tc.DirMode
	if len(entries) > 0 && tc.present[len(entries)].Err != nil && !tc.Check {
		if err := tc.MakeDirs(tc.top, attrs, nil); err != nil {
			return crashOn(err)
		}
	}
	var changes []system.Change
	var folders []string
	for i, e := range entries {
		if e.Kind != system.KindDir {
			continue
		}
		path := cmp.Or(tc.present[i].Real, tc.paths[i].Path)
		info := tc.present[i].Followed()
		switch {
		case info == nil && tc.Check:
			tc.changed = true
			continue
		case info == nil:
			info = &system.Info{Kind: system.KindDir, Perm: 0o777 &^ tc.node.Process.Umask, UID: -1, GID: -1}
			changes = append(changes, system.Mkdir{Path: path})
			if attrs.Mode != nil { // drops a set-group-id bit that it inherited
				changes = append(changes, system.Chmod{Path: path, Perm: info.Perm})
			}
		case info.Kind != system.KindDir:
			return module.Failf("%s already exists as a %s", path, module.StateOf(&tc.present[i])).With("path", path)
		}
		planned, f := tc.PlanAttrs(path, *info, attrs, nil)
		if f != nil {
			return module.AtPath(path, f)
		}
		changes = append(changes, planned...)
		folders = append(folders, path)
	}
	return tc.apply(changes, folders, attrs)
}

// crashOn words a node's refusal as an exception in a module.
func crashOn(err error) error {
	if _, refused := errors.AsType[*system.Error](err); refused {
		return module.Crashf("%s", module.OSErrorText(err))
	}
	return err
}

// apply makes changes, and gives paths the attributes that take a command.
func (tc *treeCopy) apply(changes []system.Change, paths []string, attrs module.FileAttrs) error {
	tc.changed = tc.changed || len(changes) > 0
	if err := tc.ApplyAttrs(changes); err != nil {
		return err
	}
	for _, path := range paths {
		labelled, err := tc.SetLabels(path, attrs, nil)
		tc.changed = tc.changed || labelled
		if err != nil {
			return err
		}
	}
	return nil
}

func (tc *treeCopy) attrsOf(e module.TreeEntry) module.FileAttrs {
	attrs := tc.FileAttrs
	if text, ok := attrs.Mode.(value.String); ok && text.Text == "preserve" {
		attrs.Mode = value.Str(module.Octal(e.Perm))
	}
	return attrs
}

// placeAlone copies one file as if the task had named it.
func (tc *treeCopy) placeAlone(index int) (module.Result, error) {
	e := tc.up.Tree.Entries[index]
	tree := tc.up.Tree
	c := &copyTask{Context: tc.Context, copyArgs: tc.copyArgs, up: &module.Upload{
		Size: e.Size, SHA1: e.SHA1, Name: ospath.Base(e.Name), Label: ospath.Join(tc.up.Label, e.Name),
		Open: func() (io.ReadCloser, error) { return tree.Open([]int{index}) },
	}}
	c.Dest = ospath.Join(ospath.Dir(tc.paths[index].Path), "")
	c.FileAttrs = tc.attrsOf(e)
	res, err := c.fromController()
	tc.changed = tc.changed || res.Changed
	return res, err
}

// isPlain reports whether a file can be written in a batch, with nothing done between its steps.
func (tc *treeCopy) isPlain(old *system.File) bool {
	me := tc.node.Host
	switch {
	case tc.Validate != "" || tc.Checksum != "" || tc.UnsafeWrites:
		return false
	case old.Err != nil:
		return old.Err.Errno == system.ENOENT
	}
	mayOwn := me.User.UID == 0 || old.Info.UID == me.User.UID && old.Info.GID == me.GID
	return old.Info.Kind == system.KindFile && !tc.Backup && mayOwn
}

func (tc *treeCopy) placeFiles(files []int) error {
	var changes []system.Change
	var settled []string
	var batch []int
	var size int64
	for _, i := range files {
		e := tc.up.Tree.Entries[i]
		path := tc.paths[i].Path
		old := &tc.present[i]
		var err error
		switch {
		case !tc.Force && old.Followed() != nil:
		case old.Sum == e.SHA1 && !module.IsLink(old):
			planned, f := tc.PlanAttrs(path, old.Info, tc.attrsOf(e), nil)
			if f != nil {
				return module.AtPath(path, f)
			}
			changes = append(changes, planned...)
			settled = append(settled, path)
		case !tc.isPlain(old):
			_, err = tc.placeAlone(i)
		case tc.Check:
			tc.changed = true
		default:
			batch = append(batch, i)
			size += e.Size
			settled = append(settled, path)
		}
		if len(batch) == batchFiles || size >= batchBytes {
			err = tc.writeBatch(batch)
			batch = nil
			size = 0
		}
		if err != nil {
			return err
		}
	}
	if err := tc.writeBatch(batch); err != nil {
		return err
	}
	return tc.apply(changes, settled, tc.FileAttrs)
}

func (tc *treeCopy) writeBatch(batch []int) error {
	if len(batch) == 0 {
		return nil
	}
	stream, err := tc.up.Tree.Open(batch)
	if err != nil {
		return tc.NoteFatal(err)
	}
	defer stream.Close()
	var steps, renames, removals []system.Change
	var fresh []string
	byTemp := map[string]*module.Replacement{}
	for _, i := range batch {
		e := tc.up.Tree.Entries[i]
		r := &module.Replacement{Dest: tc.paths[i].Path, Temp: tc.TempName(tc.paths[i].Path), Old: tc.present[i].Followed()}
		base := *cmp.Or(r.Old, &system.Info{Perm: 0o666 &^ tc.node.Process.Umask, UID: -1, GID: -1})
		wanted, f := tc.PlanAttrs(r.Temp, base, tc.attrsOf(e), nil)
		if f != nil {
			return module.AtPath(r.Dest, f)
		}
		content := module.NewCheckedReader(io.NopCloser(io.LimitReader(stream, e.Size)), e.SHA1, &module.Sums{})
		create := system.Create{Path: r.Temp, Content: content, Private: r.Old != nil || len(wanted) > 0, Unsynced: len(batch) >= minBatch}
		steps = append(steps, create)
		if create.Private {
			steps = append(steps, module.TempFileAttrs(r, base, wanted)...)
		}
		renames = append(renames, system.Rename{From: r.Temp, Path: r.Dest})
		removals = append(removals, system.Remove{Path: r.Temp})
		byTemp[r.Temp] = r
		byTemp[r.Dest] = r
		if r.Old == nil {
			fresh = append(fresh, r.Dest)
		}
	}
	if len(batch) >= minBatch {
		steps = append(steps, system.Sync{Path: tc.top})
	}
	if err := tc.WriteSteps(append(steps, renames...), false); err != nil {
		_ = tc.Write(removals...) // the first error is the one to report
		if step, ok := errors.AsType[*module.StepError](err); ok && byTemp[step.Change.Target()] != nil {
			return step.Failure(byTemp[step.Change.Target()])
		}
		return err
	}
	tc.changed = true
	if !module.SELinuxEnabled(tc.node.Globs) {
		return nil
	}
	for _, i := range batch {
		if old := tc.present[i].Followed(); old != nil {
			if err := tc.KeepContext(tc.paths[i].Path, old); err != nil {
				return err
			}
		}
	}
	return tc.RestoreContexts(fresh...)
}

func (tc *treeCopy) placeLinks() error {
	attrs := tc.FileAttrs
	attrs.Mode = nil
	for i, e := range tc.up.Tree.Entries {
		if e.Kind != system.KindLink {
			continue
		}
		path := tc.paths[i].Path
		if tc.Check && tc.present[i].Err != nil {
			tc.changed = true
			continue
		}
		if tc.Seen == nil {
			tc.Seen = map[string]*system.File{}
		}
		tc.Seen[path] = &tc.present[i] // nothing done so far has touched it
		res, err := runFile(tc.Context, fileArgs{Path: path, Src: e.Link, State: "link", Force: true, FileAttrs: attrs})
		tc.changed = tc.changed || res.Changed
		if err != nil {
			return err
		}
	}
	return nil
}
