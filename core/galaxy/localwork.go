package galaxy

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// This file keeps an install that is not forced from replacing what somebody has worked on.
// To replace a link loses nothing, since what it leads to stays.

// compiledFolder is where Python leaves files of its own.
const compiledFolder = "__pycache__"

func isWorkingCopy(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, ".git"))
	return err == nil
}

// mayHaveLocalWork is false if the role in dir, which a lock is to replace with next, is known to be
// as it was installed.
func (r *roleInstall) mayHaveLocalWork(dir string, next Pin) bool {
	if isLink(dir) {
		return false
	}
	known := []string{next.Content, text(readInstallInfo(dir), "content")}
	if former := r.Lock.formerRoles.find(next.Name); former != nil {
		known = append(known, former.Content)
	}
	sum, err := digest(dir, compiledFolder)
	return err != nil || isWorkingCopy(dir) || !slices.Contains(known, sum)
}

// forced reports whether the flags ask for a collection to be replaced, whatever is installed.
func (c *collectionInstall) forced(name string) bool {
	return c.ForceDeps || c.Force && c.requested[name]
}

// checkReplaceable fails if the place of a collection holds more than an install has put there.
func (c *collectionInstall) checkReplaceable(name string) error {
	dir := collectionDir(c.folders[0], name)
	if c.forced(name) || isLink(dir) || !isDir(dir) {
		return nil
	}
	err := checkUntouched(dir)
	if err == nil {
		return nil
	}
	flag := "--force-with-deps"
	if c.requested[name] {
		flag = "--force"
	}
	return fmt.Errorf("%s has local work, which replacing it would lose: %w. Move it away, or use %s.", dir, err, flag)
}

// checkUntouched holds an installed collection to its list of files. One that is gone is no loss.
func checkUntouched(dir string) error {
	if isWorkingCopy(dir) {
		return errors.New("it is a git working copy")
	}
	var list fileList
	_ = readJSON(filepath.Join(dir, filesFile), &list) // without a list, no file was installed
	listed := map[string]listedFile{manifestFile: {}, filesFile: {}}
	for _, file := range list.Files {
		listed[filepath.Clean(file.Name)] = file
	}
	return walk(dir, func(name string, entry fs.DirEntry) error {
		if entry.IsDir() && entry.Name() == compiledFolder {
			return fs.SkipDir
		}
		file, isListed := listed[name]
		if !isListed && !entry.IsDir() {
			return fmt.Errorf("'%s' was added", name)
		}
		if !entry.Type().IsRegular() || file.Checksum == nil {
			return nil
		}
		sum, err := checksum(filepath.Join(dir, name))
		if err == nil && sum != *file.Checksum {
			return fmt.Errorf("'%s' was changed", name)
		}
		return err
	})
}
