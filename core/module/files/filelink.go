package files

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"shevek/core/module"
	"shevek/core/python/ospath"
	"shevek/core/system"
	"shevek/core/value"
)

func (ft *fileTask) symlink() (module.Result, error) {
	was := module.StateOf(ft.file)
	if ft.Src == "" {
		if was != "link" {
			return module.Result{}, module.Failf("src is required for creating new symlinks")
		}
		ft.Src = ft.file.Link
	}
	res := module.Result{Changed: was != "link" || ft.file.Link != ft.Src, Data: module.Fields("dest", ft.Path, "src", ft.Src)}
	if err := ft.checkSymlink(was, res.Changed); err != nil {
		return module.Result{}, err
	}
	if res.Changed && (was != "absent" || ft.Force) {
		if err := ft.refuseLoop(ft.Src); err != nil {
			return module.Result{}, err
		}
	}
	if res.Changed && was == "link" {
		ft.diff.Note("src", ft.file.Link, ft.Src)
	}
	if res.Changed && !ft.Check {
		if err := ft.placeLink(func(path string) system.Change { return system.Symlink{Path: path, To: ft.Src} }); err != nil {
			return module.Result{}, err
		}
	}
	if ft.Check && ft.file.Followed() == nil {
		return res, nil
	}
	if ft.Follow && ft.file.Followed() == nil {
		ft.Warnf("Cannot set fs attributes on a non-existent symlink target. follow should be set to False to avoid this.")
		return res, nil
	}
	changed, err := ft.settle(ft.followed())
	res.Changed = res.Changed || changed
	return res, err
}

// checkSymlink refuses what takes force, or would lose a folder's content.
func (ft *fileTask) checkSymlink(was string, differs bool) error {
	source := ospath.Join(ospath.Dir(ft.Path), ft.Src)
	if was == "directory" {
		source = ospath.Join(ft.Path, ft.Src)
	}
	if !ft.Force && (differs || ft.file.Target == nil) {
		f, err := ft.Lstat(source)
		if err != nil {
			return err
		}
		if f.Followed() == nil {
			return ft.failf("src file does not exist, use 'force=yes' if you really want to create the link: %s", source).With("src", ft.Src)
		}
	}
	if was != "link" && was != "absent" && !ft.Force {
		return ft.failf("refusing to convert from %s to symlink for %s", was, ft.Path)
	}
	if was != "directory" {
		return nil
	}
	f, err := ft.Inspect(system.PathQuery{Path: ft.Path, List: true})
	if err == nil && (len(f.Names) > 0 || f.ReadErr != nil) {
		return ft.failf("the directory %s is not empty, refusing to convert it", ft.Path)
	}
	return err
}

// refuseLoop fails if a link at the path that holds text would lead through the path itself.
func (ft *fileTask) refuseLoop(text string) error {
	link := strings.TrimRight(ft.Path, "/")
	dir, err := ft.RealDir(ospath.Dir(link))
	if err != nil || dir == "" {
		return err
	}
	steps, err := ft.Trace(dir, text)
	if slices.ContainsFunc(steps, func(step module.WalkEntry) bool { return step.Path == ospath.Join(dir, ospath.Base(link)) }) {
		return ft.failf("refusing to make %s a link to %s, which leads back to it", ft.Path, ft.Src).With("src", ft.Src)
	}
	return err
}

// placeLink puts a link at the path, atomically unless an empty folder is there.
func (ft *fileTask) placeLink(link func(path string) system.Change) error {
	if ft.file.Err != nil {
		if err := ft.Write(link(ft.Path)); err != nil {
			return ft.failf("Error while linking: %s", linkErrorText(err, ft.Src))
		}
		return ft.moveTo(ft.Path)
	}
	temp := ft.TempName(ft.Path)
	changes := []system.Change{link(temp)}
	if ft.file.Info.Kind == system.KindDir {
		changes = append(changes, system.Rmdir{Path: ft.Path})
	}
	if err := ft.Write(append(changes, system.Rename{From: temp, Path: ft.Path})...); err != nil {
		_ = ft.Write(system.Remove{Path: temp}) // the first error is the one to report
		return ft.failf("Error while replacing: %s", linkErrorText(err, ft.Src))
	}
	return ft.moveTo(ft.Path)
}

func (ft *fileTask) hardLink() (module.Result, error) {
	was := module.StateOf(ft.file)
	res := module.Result{Data: module.Fields("dest", ft.Path, "src", nil)}
	if ft.Src == "" && was != "hard" {
		return module.Result{}, module.Failf("src is required for creating new hardlinks")
	}
	if ft.Src != "" {
		res.Data.Set("src", value.Str(ft.Src))
		source, err := ft.Lstat(ft.Src)
		if err != nil {
			return module.Result{}, err
		}
		if source.Followed() == nil {
			return module.Result{}, module.Failf("src does not exist").With("dest", ft.Path, "src", ft.Src)
		}
		if was == "link" && module.IsLink(source) { // the path would become a link that holds the same text
			if err := ft.refuseLoop(source.Link); err != nil {
				return module.Result{}, err
			}
		}
		res.Changed = was == "absent" || source.Followed().Inode != ft.file.Info.Inode || source.Followed().Dev != ft.file.Info.Dev
	}
	if res.Changed {
		if err := ft.makeHardLink(was); err != nil {
			return module.Result{}, err
		}
	}
	if ft.file.Followed() == nil {
		return res, nil
	}
	changed, err := ft.settle(ft.followed())
	res.Changed = res.Changed || changed
	return res, err
}

func (ft *fileTask) makeHardLink(was string) error {
	switch {
	case was == "link":
		ft.diff.Note("src", ft.file.Link, ft.Src)
	case was == "hard" && !ft.Force:
		return module.Failf("Cannot link, different hard link exists at destination").With("dest", ft.Path, "src", ft.Src)
	case was == "directory" || was == "file" && !ft.Force:
		return module.Failf("Cannot link, %s exists at destination", was).With("dest", ft.Path, "src", ft.Src)
	}
	if ft.Check {
		return nil
	}
	return ft.placeLink(func(path string) system.Change { return system.Link{Path: path, To: ft.Src} })
}

// linkErrorText words a failure to make a link as Python does.
func linkErrorText(err error, to string) string {
	e, ok := errors.AsType[*system.Error](err)
	if !ok || e.Errno == 0 {
		return err.Error()
	}
	return fmt.Sprintf("[Errno %d] %s: %s -> %s", int(e.Errno), e.Errno, value.Repr(value.Bytes(to)), value.Repr(value.Bytes(e.Path)))
}
