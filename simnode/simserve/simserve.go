// Package simserve keeps the folder from which a fleet is served to other programs, and tells them what has changed on it.
package simserve

import (
	"os"
	"path/filepath"

	"shevek/core/value"
	"shevek/simnode"
)

// DefaultDir is where a fleet is served from unless the user names a folder.
const DefaultDir = ".shevek-sim"

func simFiles() []string {
	return []string{simnode.InventoryFile, simnode.KeyFile, simnode.KnownHostsFile, simnode.SSHConfigFile, controlFile}
}

// ClaimDir refuses a folder in which a fleet is being served, or where the user has a file
// that serving would replace.
func ClaimDir(dir string) error {
	if _, _, ours := readControl(dir); ours {
		if _, err := askControl(dir, controlRequest{Hosts: []string{}}); err == nil {
			return value.Problemf(nil, "A fleet is being served from %s already.", dir).WithRemedy("Stop it, or choose another folder with --dir.")
		}
		return nil // its server was killed
	}
	for _, name := range simFiles() {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			return value.Problemf(nil, "Serving would replace %s.", filepath.Join(dir, name)).WithRemedy("Choose another folder with --dir.")
		}
	}
	return nil
}

// ReleaseDir leaves no inventory that names ports which others may get.
func ReleaseDir(dir string) {
	for _, name := range simFiles() {
		_ = os.Remove(filepath.Join(dir, name))
	}
	if dir == DefaultDir {
		_ = os.Remove(dir) // unless the user has put something there
	}
}
