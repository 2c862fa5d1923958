package files

import (
	"cmp"
	_ "embed"
	"errors"
	"strings"

	"shevek/core/module"
	"shevek/core/python/ospath"
	"shevek/core/system"
	"shevek/core/value"
)

//go:embed file.yml
var fileDoc string

// File is the file module.
func File() module.Definition { return module.Define(fileDoc, runFile) }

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
	module.FileAttrs
}

// fileTask is one run of the file module.
type fileTask struct {
	*module.Context
	fileArgs
	file  *system.File // what is at Path
	times module.FileTimes
	diff  module.StateDiff
}

func runFile(t *module.Context, a fileArgs) (module.Result, error) {
	if a.State == "directory" || a.Recurse {
		a.PolicyPath = a.Path
	}
	ft := &fileTask{Context: t, fileArgs: a}
	if err := ft.prepare(); err != nil {
		return module.Result{}, err
	}
	if ft.file.Err != nil && ft.State != "absent" {
		t.WarnOfMissingAccounts(a.FileAttrs)
	}
	ft.diff.Note("path", ft.Path, ft.Path)
	if was := module.StateOf(ft.file); was != ft.State {
		ft.diff.Note("state", was, ft.State)
	}
	var res module.Result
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
			return module.Result{Changed: true, Data: module.Fields("dest", ft.Path)}, nil
		}
		res, err = ft.touch()
	case "link":
		res, err = ft.symlink()
	case "hard":
		res, err = ft.hardLink()
	}
	if err == nil && t.Diff {
		res.Data.Set("diff", ft.diff.Value())
	}
	return res, err
}

// prepare reads the node, and settles the path, the state and the times.
func (ft *fileTask) prepare() (err error) {
	if ft.DiffPeek != nil {
		return module.Failf("Shevek does not support the internal option _diff_peek")
	}
	if ft.State == "hard" && ft.Src != "" {
		if _, err := ft.Read(system.Query{Paths: []system.PathQuery{{Path: ft.Path}, {Path: ft.Src}}}); err != nil {
			return err
		}
	}
	if ft.Recurse {
		if _, err := ft.Read(system.Query{Paths: append(module.TopQueries(ft.Path), system.PathQuery{Path: ft.Path})}); err != nil {
			return err
		}
		if err := ft.CheckTop(ft.Path); err != nil {
			return err
		}
	}
	if err := ft.moveTo(ft.Path); err != nil {
		return err
	}
	if name := cmp.Or(ft.BaseName, ospath.Base(ft.Src)); name != "" && module.IsDir(ft.file) && ft.State != "link" && ft.State != "absent" {
		if err := ft.moveTo(ospath.Join(ft.Path, name)); err != nil {
			return err
		}
	}
	switch {
	case ft.State != "":
	case ft.file.Err == nil:
		ft.State = module.StateOf(ft.file)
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
	if ft.Follow && module.IsLink(ft.file) && (ft.State == "file" || ft.State == "directory") {
		target, err := realPath(ft.Context, ft.Path, ft.file)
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
	ft.file, err = ft.Lstat(path)
	return err
}

func (ft *fileTask) readTimes() (err error) {
	unset := "preserve"
	if ft.State == "touch" {
		unset = "now"
	}
	if ft.times.Modification, err = stamp(ft.Context, cmp.Or(ft.ModificationTime, unset), ft.ModificationFormat); err != nil {
		return err
	}
	ft.times.Access, err = stamp(ft.Context, cmp.Or(ft.AccessTime, unset), ft.AccessFormat)
	return err
}

func (ft *fileTask) failf(format string, args ...any) *module.Failure {
	return module.Failf(format, args...).With("path", ft.Path)
}

// settle gives a path its attributes and times.
func (ft *fileTask) settle(path string) (bool, error) {
	changed, err := ft.SetAttrs(path, ft.FileAttrs, &ft.diff)
	if err != nil || ft.times == (module.FileTimes{}) {
		return changed, err
	}
	f, err := ft.Lstat(path)
	if err != nil || f.Followed() == nil {
		return changed, err
	}
	changes := ft.times.Plan(path, f.Followed(), &ft.diff)
	if !ft.Check {
		if err := ft.Write(changes...); err != nil {
			return false, ft.failf("Error while updating modification or access time: %s", module.OSErrorText(err))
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

func (ft *fileTask) existingFile() (module.Result, error) {
	if was := module.StateOf(ft.file); was != "file" && was != "hard" {
		return module.Result{}, ft.failf("file (%s) is %s, cannot continue", ft.Path, was).With("state", was)
	}
	changed, err := ft.settle(ft.Path)
	return module.Result{Changed: changed, Data: module.Fields("path", ft.Path)}, err
}

func (ft *fileTask) directory() (module.Result, error) {
	res := module.Result{Data: module.Fields("path", ft.Path), Changed: ft.file.Err != nil}
	switch was := module.StateOf(ft.file); {
	case was == "absent" && ft.Check:
		return res, nil
	case was == "absent":
		if ft.Path == "" {
			return module.Result{}, ft.failf("There was an issue creating  as requested: the path is empty")
		}
		err := ft.MakeDirs(ft.Path, ft.FileAttrs, &ft.diff)
		if e, ok := errors.AsType[*system.Error](err); ok {
			return module.Result{}, ft.failf("There was an issue creating %s as requested: %s", e.Path, module.OSErrorText(e))
		}
		if err != nil {
			return module.Result{}, err
		}
		ft.FileAttrs = module.FileAttrs{}
		ft.Recurse = false // only the times are left to set
	case was != "directory":
		return module.Result{}, ft.failf("%s already exists as a %s", ft.Path, was)
	}
	changed, err := ft.settle(ft.Path)
	res.Changed = res.Changed || changed
	if err == nil && ft.Recurse {
		changed, err = ft.SetTreeAttrs(ft.Path, ft.FileAttrs, ft.times, ft.Follow)
	}
	res.Changed = res.Changed || changed
	return res, err
}

func (ft *fileTask) touch() (module.Result, error) {
	missing := ft.file.Err != nil
	if missing {
		if err := ft.Write(system.Create{Path: ft.Path}); err != nil && !errors.Is(err, system.EEXIST) {
			return module.Result{}, ft.failf("Error, could not touch target.").Because(err)
		}
	}
	changed, err := ft.settle(ft.followed())
	if f, ok := errors.AsType[*module.Failure](err); ok && missing {
		ft.DescribePath(f.Data)
		_ = ft.Write(system.Remove{Path: ft.Path}) // the first error is the one to report
	}
	return module.Result{Changed: changed || missing, Data: module.Fields("dest", ft.Path)}, err
}

func (ft *fileTask) remove() (module.Result, error) {
	if ft.file.Err != nil && ft.file.Err.Errno == system.EACCES {
		return module.Result{}, ft.failf("Insufficient permissions to see whether %s exists. Use become.", ft.Path)
	}
	res := module.Result{Changed: ft.file.Err == nil, Data: module.Fields("path", ft.Path)}
	if res.Changed && ft.Diff {
		if err := ft.listContent(); err != nil {
			return module.Result{}, err
		}
		res.Data.Set("diff", ft.diff.Value())
	}
	res.Data.Set("state", value.Str("absent"))
	if !res.Changed || ft.Check {
		return res, nil
	}
	// With a slash, a link to a folder looks like the folder, which must survive.
	if trimmed := strings.TrimRight(ft.Path, "/"); trimmed != ft.Path {
		if f, err := ft.Lstat(trimmed); err != nil || trimmed == "" || module.IsLink(f) {
			return module.Result{}, ft.failf("rmtree failed: %s is a symbolic link or the root", ft.Path)
		}
	}
	if err := ft.Write(system.Remove{Path: ft.Path}); err != nil {
		if ft.file.Info.Kind == system.KindDir {
			return module.Result{}, module.Failf("rmtree failed: %s", module.OSErrorText(err))
		}
		return module.Result{}, ft.failf("Unlinking failed.").Because(err)
	}
	return res, nil
}

// listContent adds what a folder holds to the diff of its removal.
func (ft *fileTask) listContent() error {
	if ft.file.Info.Kind != system.KindDir {
		return nil
	}
	entries, err := ft.Walk(ft.Path, system.PathQuery{}, false)
	var dirs, files []string
	for _, e := range entries {
		if module.IsDir(e.File) {
			dirs = append(dirs, e.Path)
		} else {
			files = append(files, e.Path)
		}
	}
	ft.diff.Before.Set("path_content", module.Fields("directories", dirs, "files", files))
	return err
}
