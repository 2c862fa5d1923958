package galaxy

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"
)

// FirstWritable returns the first of paths that can be installed in, or else the first of all.
func FirstWritable(paths []string) string {
	return paths[max(slices.IndexFunc(paths, canCreateIn), 0)]
}

// canCreateIn looks at the nearest folder of dir's path that exists.
func canCreateIn(dir string) bool {
	err := unix.Access(dir, unix.W_OK)
	return err == nil || errors.Is(err, fs.ErrNotExist) && dir != filepath.Dir(dir) && canCreateIn(filepath.Dir(dir))
}
