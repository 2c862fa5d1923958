package progutil

import (
	"cmp"
	"errors"

	"shevek/core/system"
	"shevek/simnode/internal/machine"
)

// Move renames a path, or copies it from one mount to another.
func Move(p machine.Process, source, target string) error {
	if err := p.FS.Rename(source, target); !errors.Is(err, system.EXDEV) {
		return err
	} else if err := p.Relink("", target); err != nil {
		return err
	} else if err := CopyTree(p, source, target, Copying{Keep: true}); err != nil {
		return err
	}
	return p.FS.RemoveAll(source)
}

// Copying says whether a copy keeps owners, modes and times, and spares files that are there.
type Copying struct{ Keep, Spare bool }

// CopyTree copies a path and all that is in it.
func CopyTree(p machine.Process, source, target string, how Copying) error {
	info, err := p.FS.Stat(source, false)
	if _, missing := p.FS.Stat(target, false); err != nil || how.Spare && missing == nil && info.Kind != system.KindDir {
		return err
	}
	switch info.Kind {
	case system.KindLink:
		to, _ := p.FS.Readlink(source)
		return p.Relink(to, target)
	case system.KindDir:
		var names []string
		if names, err = p.FS.List(source); err == nil && !p.IsDir(target) {
			err = p.FS.Make(target, system.KindDir, info.Perm&^p.Umask|0o700)
		}
		for i := 0; err == nil && i < len(names); i++ {
			err = CopyTree(p, source+"/"+names[i], target+"/"+names[i], how)
		}
	default:
		var data []byte
		if data, err = p.FS.ReadFile(source); err == nil {
			err = p.FS.WriteFile(target, data, info.Perm&0o777&^p.Umask)
		}
	}
	if err != nil || !how.Keep {
		return err
	}
	_ = p.FS.Chown(target, info.UID, info.GID) // as far as the user may
	return cmp.Or(p.FS.Chmod(target, info.Perm), p.FS.Chtimes(target, system.Stamp{Time: info.Atime}, system.Stamp{Time: info.Mtime}))
}
