package py

import (
	"os"
	"slices"

	"shevek/core/nss"
	"shevek/core/python"
	"shevek/core/python/fnmatch"
	"shevek/core/python/ospath"
)

// ExpandUser is Python's os.path.expanduser on the controller.
func ExpandUser(p string, environ python.Environ) string {
	return ospath.ExpandUser(p, nss.Homes(environ.Lookup))
}

// GlobFiles is Python's glob.glob, kept to regular files. As there, they come in
// the order in which the system lists them.
func GlobFiles(pattern string) []string {
	return slices.DeleteFunc(fnmatch.Glob(singleSlashes(pattern), listDir), func(p string) bool {
		info, err := os.Stat(p)
		return err != nil || !info.Mode().IsRegular()
	})
}

// singleSlashes drops the repeated slashes from the first wildcard's folder on, as Python's glob does.
func singleSlashes(pattern string) string {
	if !fnmatch.HasWildcard(pattern) {
		return pattern
	}
	dir, name := ospath.Split(pattern)
	return ospath.Join(singleSlashes(dir), name)
}

// listDir returns the names in a folder, or none if it cannot be read.
func listDir(dir string) []string {
	f, err := os.Open(dir)
	if err != nil {
		return nil
	}
	defer f.Close()
	names, _ := f.Readdirnames(0)
	return names
}
