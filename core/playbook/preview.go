package playbook

import (
	"errors"
	"os"

	"shevek/core/value"
)

// Preview returns a Loader for includes whose turn may never come. It says nothing, opens no vault, reads
// only regular files, and makes no folder known to the plugins. static must have no side effects.
func (l *Loader) Preview(static func(v value.Value, play *Play, c *Context) (value.Value, error)) *Loader {
	silent := func(*value.Problem) {}
	return &Loader{
		Reader: value.Reader{Marks: l.Reader.Marks, Warn: silent}, Actions: l.Actions, RolesPath: l.RolesPath, Plugins: fixedPlugins{l.Plugins},
		PrivateRoles: l.PrivateRoles, PublicIncludes: l.PublicIncludes, MergeMaps: l.MergeMaps, LenientKeywords: l.LenientKeywords,
		Rejected: l.Rejected, Static: static, Warn: silent, Deprecated: silent, Mocked: l.Mocked, previews: true,
	}
}

type fixedPlugins struct{ Plugins }

func (fixedPlugins) AddDir(string) {}

var errNotRegular = errors.New("it may be readable only once")

// readFile is Reader.File, within the limits of a preview.
func (l *Loader) readFile(path string) (value.Value, error) {
	if l.previews {
		if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
			return nil, errNotRegular
		}
	}
	return l.Reader.File(path)
}
