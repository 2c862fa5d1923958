package atomicfile

import (
	"crypto/sha256"
	"encoding/base32"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// FollowLinks returns the file that writing to path would reach, which need not exist.
func FollowLinks(path string) (string, error) {
	const mostLinks = 40
	for range mostLinks {
		folder, name := filepath.Split(path)
		folder, err := filepath.EvalSymlinks(folder + ".")
		if err != nil {
			return "", err
		}
		target, err := os.Readlink(filepath.Join(folder, name))
		if err != nil {
			return filepath.Abs(filepath.Join(folder, name))
		}
		path = target
		if !filepath.IsAbs(target) {
			path = folder + "/" + target
		}
	}
	return "", syscall.ELOOP
}

// createBeside makes a hidden file in the folder of path, and holds its lock. The name
// follows from that of path, so the next writer finds one that a killed process has left.
func createBeside(path string, mode fs.FileMode) (*os.File, error) {
	for try := 0; ; try++ {
		sum := sha256.Sum256(fmt.Appendf(nil, "%s/%d", filepath.Base(path), try))
		name := filepath.Join(filepath.Dir(path), ".shevek-"+base32.StdEncoding.EncodeToString(sum[:])[:12])
		removeAbandoned(name)
		file, err := os.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL, mode)
		if errors.Is(err, fs.ErrExist) {
			continue
		}
		if err != nil {
			return nil, err
		}
		if Claim(file) {
			return file, nil
		}
		file.Close()
	}
}

func removeAbandoned(name string) {
	file, err := os.OpenFile(name, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return
	}
	defer file.Close()
	if Abandoned(file) {
		_ = os.Remove(name) // if it is another user's, the next name will do
	}
}

// Claim marks a file or folder that has just been made as in use, for as long as it is open.
// It reports false if another process has taken it for abandoned in the meantime.
func Claim(file *os.File) bool {
	err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	return !errors.Is(err, syscall.EWOULDBLOCK) && hasItsName(file)
}

// Abandoned reports whether no process has a Claim on a file or folder, and then takes one.
// On a file system without locks, nothing is.
func Abandoned(file *os.File) bool {
	return syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil && hasItsName(file)
}

func hasItsName(file *os.File) bool {
	opened, err := file.Stat()
	if err != nil {
		return false
	}
	named, err := os.Lstat(file.Name())
	return err == nil && os.SameFile(opened, named)
}
