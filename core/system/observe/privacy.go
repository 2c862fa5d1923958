package observe

import (
	"bytes"
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"shevek/core/system"
)

// isAlwaysOpen reports whether a folder is one that no working system closes to its users.
func isAlwaysOpen(folder string) bool {
	return slices.Contains([]string{"/", "/etc", "/home", "/run", "/tmp", "/usr", "/usr/lib", "/usr/share", "/var", "/var/lib"}, folder) || IsKernels(folder)
}

// shadowEntry matches a name, a password's hash and the seven fields that follow them.
var shadowEntry = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^[^:\s]+:[^:\s]*(?::-?\d*){7}$`) })

// HoldsCredentials reports whether data has a private key, or the hash of a password.
func HoldsCredentials(data []byte) bool {
	return bytes.Contains(data, []byte("PRIVATE KEY")) || bytes.Contains(data, []byte(":$")) && hashStart().Match(data) ||
		bytes.Contains(data, []byte("::")) && shadowEntry().Match(data)
}

var hashStart = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`:\$\w{1,6}\$`) })

func namesShadow(word string) bool {
	return slices.Contains([]string{"shadow", "gshadow"}, strings.TrimSuffix(path.Base(word), "-"))
}

// summed returns c with only its sum.
func (c Content) summed() Content {
	if c.Withheld || c.Len() == 0 {
		return c
	}
	return Content{Withheld: true, Size: c.Len(), Sums: map[string]string{"sha1": c.SHA1()}}
}

// modes is the permissions of the paths that a call has met, through any link.
type modes struct {
	perms map[string]system.Perm
	real  map[string]string
}

// mayEnter reports whether everybody is known to get into a folder.
func (m modes) mayEnter(folder string) bool {
	const maxDepth = 100
	for range maxDepth {
		switch real := m.real[folder]; {
		case isAlwaysOpen(folder):
			return true
		case m.perms[folder]&0o1 == 0 || !path.IsAbs(folder):
			return false
		case real != "" && real != folder:
			folder = path.Dir(real)
		default:
			folder = path.Dir(folder)
		}
	}
	return false
}

func (m modes) mayRead(file string) bool {
	file = path.Clean(file)
	return m.perms[file]&0o4 != 0 && m.mayEnter(path.Dir(file)) && (m.real[file] == "" || m.mayEnter(path.Dir(m.real[file])))
}

func (m modes) note(f *File) {
	file := path.Clean(f.Path)
	switch {
	case f.Target != nil:
		m.perms[file] = f.Target.Perm
		m.perms[f.Real] = f.Target.Perm
	case f.Err == nil && f.Info.Kind != Symlink:
		m.perms[file] = f.Info.Perm
	}
	if f.Real != "" {
		m.real[file] = f.Real
	}
}

// isOverLimit reports whether a module may have read more of a file than a log keeps, or could tell the size of.
func (f *File) isOverLimit() bool {
	info := cmp.Or(f.Target, &f.Info)
	return info.Kind == Regular && (info.Size > MaxContent || IsKernels(f.Path))
}

// withhold takes from the log the content that it may not keep.
func (o *Observer) withhold() {
	room := int64(1 << 20)
	limit := func(c *Content, public bool) {
		room -= c.Len() - c.Size
		if !public && !o.options.Private || room < 0 || HoldsCredentials(c.Bytes()) {
			*c = c.summed()
		}
	}
	limitAndMark := func(c *Content, public bool) {
		if c.Len() > 0 && (!public || HoldsCredentials(c.Bytes())) {
			o.log.Private = true
		}
		limit(c, public)
	}
	m := modes{map[string]system.Perm{}, map[string]string{}}
	var changes []*Change
	for _, step := range o.log.Steps {
		switch f, c := step.File, step.Command; {
		case f != nil:
			m.note(f)
			public := m.mayRead(f.Path) && !namesShadow(f.Path)
			if f.Content != nil {
				limitAndMark(f.Content, public)
			} else if !public && f.isOverLimit() {
				o.log.Private = true
			}
		case c != nil:
			limit(&c.Stdin, false)
			limitAndMark(&c.Stdout, !slices.ContainsFunc(c.Argv, namesShadow))
			limit(&c.Stderr, true)
		case step.Change != nil:
			changes = append(changes, step.Change)
		}
	}
	ends := o.endsOf(append(changes, o.untried...), m)
	for _, c := range changes {
		limitAndMark(&c.Content, m.mayRead(ends[c]) && !namesShadow(ends[c]))
	}
}

// endsOf returns the path that each change's content was meant to end at, and leaves in m the mode that it was to have.
func (o *Observer) endsOf(changes []*Change, m modes) map[*Change]string {
	umask := system.Perm(0o077)
	if o.log.Self != nil {
		umask = o.log.Self.Umask
	}
	at := map[string][]*Change{}
	for _, c := range changes {
		file := path.Clean(c.Path)
		_, existed := m.perms[file]
		switch c.Op {
		case Create, Overwrite, Append, Mkdir:
			at[file] = append(at[file], c)
			switch {
			case c.Op != Create && existed:
			case c.Private || c.Op == Overwrite || c.Op == Append:
				m.perms[file] = 0
			default:
				m.perms[file] = 0o777 &^ umask
			}
		case Chmod:
			m.perms[file] = c.Perm
		case Rename:
			from := path.Clean(c.From)
			m.perms[file] = m.perms[from]
			delete(m.real, file)
			at[file] = append(at[file], at[from]...)
			delete(at, from)
		default:
		}
	}
	ends := map[*Change]string{}
	for file, written := range at {
		for _, c := range written {
			ends[c] = file
		}
	}
	return ends
}
