package galaxy

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"shevek/core/value"
)

const (
	lockFormat   = "1"
	updateRemedy = "If the change is meant, install with --update-lock."
)

// Lock records an install, so that it can be repeated exactly.
type Lock struct {
	File               string
	Roles, Collections *Pins // nil if none has been recorded
	Changed            bool  // an install has filled in a section

	formerRoles *Pins
}

// UnlockRoles lets the roles be chosen afresh.
func (l *Lock) UnlockRoles() {
	l.formerRoles = l.Roles
	l.Roles = nil
}

// Pins is one section of a lock.
type Pins []Pin

// Pin is what was installed under one name.
type Pin struct {
	Name    string `json:"name"`
	Version string `json:"version,omitempty"`
	Source  string `json:"source"`
	Commit  string `json:"commit,omitempty"`
	Content string `json:"content"` // see digest
}

// ReadLock returns an empty lock if the file does not exist.
func ReadLock(file string) (*Lock, error) {
	lock := &Lock{File: file}
	if _, err := os.Stat(file); errors.Is(err, fs.ErrNotExist) {
		return lock, nil
	}
	data, err := value.Reader{RefuseDuplicates: true}.File(file)
	if err != nil {
		return nil, err
	}
	top, _ := data.(*value.Map)
	if !top.Has("format") {
		return nil, value.Problemf(nil, "%s is not a lock file: it lacks the key 'format'.", file)
	} else if format := text(top, "format"); format != lockFormat {
		return nil, value.Problemf(top.KeyPos("format"), "This lock file has format %s, and this Shevek reads format %s.", format, lockFormat).WithRemedy("Use a newer Shevek.")
	}
	for key, section := range top.All() {
		list, isList := section.(*value.List)
		switch {
		case key == "roles" && isList:
			lock.Roles, err = readPins(list)
		case key == "collections" && isList:
			lock.Collections, err = readPins(list)
		case key != "format":
			err = value.Problemf(top.KeyPos(key), "Beside 'format', a lock file has only the lists 'roles' and 'collections'.")
		}
		if err != nil {
			return nil, err
		}
	}
	return lock, nil
}

func readPins(list *value.List) (*Pins, error) {
	pins := &Pins{}
	for _, entry := range list.Items {
		m, _ := entry.(*value.Map)
		pin := Pin{text(m, "name"), text(m, "version"), text(m, "source"), text(m, "commit"), text(m, "content")}
		if pin.Name == "" || pin.Source == "" || pin.Content == "" || pins.find(pin.Name) != nil {
			return nil, value.Problemf(value.PosOf(entry), "Each entry of a lock file needs a name of its own, a source and a content.").
				WithRemedy("Restore the file, or remove it and install again.")
		}
		*pins = append(*pins, pin)
	}
	return pins, nil
}

// Text returns the content of the lock's file.
func (l *Lock) Text() (string, error) {
	top := value.NewMap(3).Set("format", value.NewInt(1))
	for i, pins := range []*Pins{l.Collections, l.Roles} {
		if pins != nil {
			sorted := append(Pins{}, *pins...)
			slices.SortFunc(sorted, func(a, b Pin) int { return cmp.Compare(a.Name, b.Name) })
			top.Set([]string{"collections", "roles"}[i], plain(sorted))
		}
	}
	body, err := value.YAML{Width: -1}.Format(top)
	return "# Written by 'shevek galaxy install --lock'. Change it with --update-lock.\n" + body, err
}

func (l *Lock) lacks(what string) error {
	return value.Problemf(nil, "The lock file %s does not have %s. %s", l.File, what, updateRemedy)
}

// check sets the content of a pin from the staged tree, and holds it to the old pin, if there is one.
func (l *Lock) check(pin, old *Pin, dir string) (err error) {
	if pin.Content, err = digest(dir, ""); err == nil && old != nil && old.Content != pin.Content {
		err = value.Problemf(nil, "The content of %s is not what the lock file %s recorded. %s", pin.Name, l.File, updateRemedy)
	}
	return err
}

func (p *Pins) first(match func(Pin) bool) *Pin {
	if p != nil {
		if i := slices.IndexFunc(*p, match); i >= 0 {
			return &(*p)[i]
		}
	}
	return nil
}

func (p *Pins) find(name string) *Pin {
	return p.first(func(pin Pin) bool { return pin.Name == name })
}

func (p *Pins) commitOf(source string) string {
	return cmp.Or(p.first(func(pin Pin) bool { return pin.Source == source }), &Pin{}).Commit
}

// matches reports whether what is installed in dir is what was pinned. Python may have compiled some of it since.
func (p *Pin) matches(dir string) bool {
	if p == nil {
		return false
	}
	sum, err := digest(dir, compiledFolder)
	return err == nil && sum == p.Content
}

// digest is a checksum of a tree: its names, its content, its links and which files may be run.
// Unlike an archive's, it does not change when a server packs the same files again.
func digest(dir, skippedFolder string) (string, error) {
	hash := sha256.New()
	err := walk(dir, func(name string, entry fs.DirEntry) error {
		info, err := entry.Info()
		path := filepath.Join(dir, name)
		content := ""
		switch {
		case err != nil || name == installInfo:
			return err
		case entry.IsDir() && (name == ".git" || entry.Name() == skippedFolder):
			return fs.SkipDir
		case entry.Type() == fs.ModeSymlink:
			content, err = os.Readlink(path)
			content = "link " + content
		case entry.Type().IsRegular():
			content, err = checksum(path)
			content = fmt.Sprintf("%o %s", plainMode(info), content)
		}
		fmt.Fprintf(hash, "%s\x00%s\x00", name, content)
		return err
	})
	return "sha256:" + hex.EncodeToString(hash.Sum(nil)), err
}
