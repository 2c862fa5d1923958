package module

import (
	"cmp"
	"errors"
	"strings"

	"shevek/core/python/ospath"
	"shevek/core/system"
	"shevek/core/value"
)

type fileArgs struct {
	Path               string      `arg:"path"`
	State              string      `arg:"state"`
	Src                string      `arg:"src"`
	Recurse            bool        `arg:"recurse"`
	Force              bool        `arg:"force"`
	Follow             bool        `arg:"follow"`
	AccessTime         string      `arg:"access_time"`
	AccessFormat       string      `arg:"access_time_format"`
	ModificationTime   string      `arg:"modification_time"`
	ModificationFormat string      `arg:"modification_time_format"`
	BaseName           string      `arg:"_original_basename"`
	DiffPeek           value.Value `arg:"_diff_peek"`
	fileAttrs
}

// fileTask is one run of the file module.
type fileTask struct {
	*task
	fileArgs
	file  *system.File // what is at Path
	times fileTimes
	diff  stateDiff
}

// stateOf names what is at a path, in the words of the state option.
func stateOf(f *system.File) string {
	switch {
	case f.Err != nil:
		return "absent"
	case f.Info.Kind == system.KindLink:
		return "link"
	case f.Info.Kind == system.KindDir:
		return "directory"
	case f.Info.Links > 1:
		return "hard"
	}
	return "file"
}

func runFile(t *task, a fileArgs) (Result, error) {
	if a.State == "directory" || a.Recurse {
		a.policyPath = a.Path
	}
	ft := &fileTask{task: t, fileArgs: a}
	if err := ft.prepare(); err != nil {
		return Result{}, err
	}
	ft.diff.note("path", ft.Path, ft.Path)
	if was := stateOf(ft.file); was != ft.State {
		ft.diff.note("state", was, ft.State)
	}
	var res Result
	var err error
	switch ft.State {
	case "absent":
		return ft.remove()
	case "file":
		res, err = ft.existingFile()
	case "directory":
		res, err = ft.directory()
	case "touch":
		if t.Check && ft.file.Err != nil {
			return Result{Changed: true, Data: fields("dest", ft.Path)}, nil
		}
		res, err = ft.touch()
	case "link":
		res, err = ft.symlink()
	case "hard":
		res, err = ft.hardLink()
	}
	if err == nil && t.Diff {
		res.Data.Set("diff", ft.diff.value())
	}
	return res, err
}

// prepare reads the node, and settles the path, the state and the times.
func (ft *fileTask) prepare() (err error) {
	if ft.DiffPeek != nil {
		return failf("Shevek does not support the internal option _diff_peek")
	}
	if ft.State == "hard" && ft.Src != "" {
		if _, err := ft.read(system.Query{Paths: []system.PathQuery{{Path: ft.Path}, {Path: ft.Src}}}); err != nil {
			return err
		}
	}
	if ft.Recurse {
		if _, err := ft.read(system.Query{Paths: append(topQueries(ft.Path), system.PathQuery{Path: ft.Path})}); err != nil {
			return err
		}
		if err := ft.checkTop(ft.Path); err != nil {
			return err
		}
	}
	if err := ft.moveTo(ft.Path); err != nil {
		return err
	}
	if name := cmp.Or(ft.BaseName, ospath.Base(ft.Src)); name != "" && isDir(ft.file) && ft.State != "link" && ft.State != "absent" {
		if err := ft.moveTo(ospath.Join(ft.Path, name)); err != nil {
			return err
		}
	}
	switch {
	case ft.State != "":
	case ft.file.Err == nil:
		ft.State = stateOf(ft.file)
	case ft.Recurse:
		ft.State = "directory"
	default:
		ft.State = "file"
	}
	if ft.Recurse && ft.State != "directory" {
		return ft.failf("recurse option requires state to be 'directory'")
	}
	if ft.Src != "" && ft.State != "link" && ft.State != "hard" {
		return ft.failf("src option requires state to be 'link' or 'hard'")
	}
	if ft.Follow && isLink(ft.file) && (ft.State == "file" || ft.State == "directory") {
		target, err := ft.realPath(ft.Path, ft.file)
		if err != nil {
			return err
		}
		if err := ft.moveTo(target); err != nil {
			return err
		}
	}
	return ft.readTimes()
}

func (ft *fileTask) moveTo(path string) (err error) {
	ft.Path = path
	ft.file, err = ft.lstat(path)
	return err
}

func (ft *fileTask) readTimes() (err error) {
	unset := "preserve"
	if ft.State == "touch" {
		unset = "now"
	}
	if ft.times.modification, err = ft.stamp(cmp.Or(ft.ModificationTime, unset), ft.ModificationFormat); err != nil {
		return err
	}
	ft.times.access, err = ft.stamp(cmp.Or(ft.AccessTime, unset), ft.AccessFormat)
	return err
}

func (ft *fileTask) failf(format string, args ...any) *failure {
	return failf(format, args...).with("path", ft.Path)
}

// settle gives a path its attributes and times.
func (ft *fileTask) settle(path string) (bool, error) {
	changed, err := ft.setAttrs(path, ft.fileAttrs, &ft.diff)
	if err != nil || ft.times == (fileTimes{}) {
		return changed, err
	}
	f, err := ft.lstat(path)
	if err != nil || f.Followed() == nil {
		return changed, err
	}
	changes := ft.times.plan(path, f.Followed(), &ft.diff)
	if !ft.Check {
		if err := ft.write(changes...); err != nil {
			return false, ft.failf("Error while updating modification or access time: %s", osErrorText(err))
		}
	}
	return changed || len(changes) > 0, nil
}

// followed returns the path that attributes go to.
func (ft *fileTask) followed() string {
	if ft.Follow && ft.file.Target != nil {
		return ft.file.Real
	}
	return ft.Path
}

func (ft *fileTask) existingFile() (Result, error) {
	if was := stateOf(ft.file); was != "file" && was != "hard" {
		return Result{}, ft.failf("file (%s) is %s, cannot continue", ft.Path, was).with("state", was)
	}
	changed, err := ft.settle(ft.Path)
	return Result{Changed: changed, Data: fields("path", ft.Path)}, err
}

func (ft *fileTask) directory() (Result, error) {
	res := Result{Data: fields("path", ft.Path), Changed: ft.file.Err != nil}
	switch was := stateOf(ft.file); {
	case was == "absent" && ft.Check:
		return res, nil
	case was == "absent":
		if ft.Path == "" {
			return Result{}, ft.failf("There was an issue creating  as requested: the path is empty")
		}
		err := ft.makeDirs(ft.Path, ft.fileAttrs, &ft.diff)
		if e, ok := errors.AsType[*system.Error](err); ok {
			return Result{}, ft.failf("There was an issue creating %s as requested: %s", e.Path, osErrorText(e))
		}
		if err != nil {
			return Result{}, err
		}
		ft.fileAttrs, ft.Recurse = fileAttrs{}, false // only the times are left to set
	case was != "directory":
		return Result{}, ft.failf("%s already exists as a %s", ft.Path, was)
	}
	changed, err := ft.settle(ft.Path)
	res.Changed = res.Changed || changed
	if err == nil && ft.Recurse {
		changed, err = ft.setTreeAttrs(ft.Path, ft.fileAttrs, ft.times, ft.Follow)
	}
	res.Changed = res.Changed || changed
	return res, err
}

func (ft *fileTask) touch() (Result, error) {
	missing := ft.file.Err != nil
	if missing {
		if err := ft.write(system.Create{Path: ft.Path}); err != nil && !errors.Is(err, system.EEXIST) {
			return Result{}, ft.failf("Error, could not touch target.").because(err)
		}
	}
	changed, err := ft.settle(ft.followed())
	if f, ok := errors.AsType[*failure](err); ok && missing {
		ft.describePath(f.data)
		_ = ft.write(system.Remove{Path: ft.Path}) // the first error is the one to report
	}
	return Result{Changed: changed || missing, Data: fields("dest", ft.Path)}, err
}

func (ft *fileTask) remove() (Result, error) {
	res := Result{Changed: ft.file.Err == nil, Data: fields("path", ft.Path)}
	if res.Changed && ft.Diff {
		if err := ft.listContent(); err != nil {
			return Result{}, err
		}
		res.Data.Set("diff", ft.diff.value())
	}
	res.Data.Set("state", value.Str("absent"))
	if !res.Changed || ft.Check {
		return res, nil
	}
	// With a slash, a link to a folder looks like the folder, which must survive.
	if trimmed := strings.TrimRight(ft.Path, "/"); trimmed != ft.Path {
		if f, err := ft.lstat(trimmed); err != nil || trimmed == "" || isLink(f) {
			return Result{}, ft.failf("rmtree failed: %s is a symbolic link or the root", ft.Path)
		}
	}
	if err := ft.write(system.Remove{Path: ft.Path}); err != nil {
		if ft.file.Info.Kind == system.KindDir {
			return Result{}, failf("rmtree failed: %s", osErrorText(err))
		}
		return Result{}, ft.failf("Unlinking failed.").because(err)
	}
	return res, nil
}

// listContent adds what a folder holds to the diff of its removal.
func (ft *fileTask) listContent() error {
	if ft.file.Info.Kind != system.KindDir {
		return nil
	}
	entries, err := ft.walk(ft.Path, system.PathQuery{}, false)
	var dirs, files []string
	for _, e := range entries {
		if isDir(e.File) {
			dirs = append(dirs, e.path)
		} else {
			files = append(files, e.path)
		}
	}
	ft.diff.before.Set("path_content", fields("directories", dirs, "files", files))
	return err
}
