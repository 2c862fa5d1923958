package action

import (
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"shevek/core/module"
	"shevek/core/python/ospath"
	"shevek/core/system"
	"shevek/core/value"
	"shevek/vault"
)

func textUpload(text string, secret bool) *module.Upload {
	up := module.BytesUpload([]byte(text))
	up.Secret = secret
	return up
}

// decrypts reports whether the task wants vaulted sources opened.
func (c *Call) decrypts() bool {
	o := options{c.Args}
	return o.given("decrypt") == nil || o.flag("decrypt")
}

// fileUpload streams the file at path. Only a vaulted file, and what can be read only once, is held in memory.
func (c *Call) fileUpload(path string) (*module.Upload, error) {
	if info, err := os.Stat(path); err == nil && info.Mode()&(fs.ModeNamedPipe|fs.ModeCharDevice) != 0 {
		if c.BeforeTurn {
			return nil, errors.New(path + " can be read only once")
		}
		data, err := value.ReadFile(path)
		up := module.BytesUpload(data)
		up.Name = filepath.Base(path)
		up.Label = path
		return up, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	up := &module.Upload{Open: func() (io.ReadCloser, error) { return os.Open(path) }}
	head := make([]byte, 32)
	if n, _ := file.ReadAt(head, 0); c.decrypts() && vault.IsVaulted(head[:n]) {
		plain, err := c.Reader.Content(path)
		if err != nil {
			return nil, value.Because(err, nil, "Cannot decrypt "+path+".")
		}
		up = textUpload(plain.Text, true)
	} else {
		sum := sha1.New()
		if up.Size, err = io.Copy(sum, file); err != nil {
			return nil, err
		}
		up.SHA1 = hex.EncodeToString(sum.Sum(nil))
	}
	up.Name = filepath.Base(path)
	up.Label = path
	return up, nil
}

func permOf(mode fs.FileMode) system.Perm {
	perm := system.Perm(mode.Perm())
	for flag, bit := range map[fs.FileMode]system.Perm{fs.ModeSetuid: 0o4000, fs.ModeSetgid: 0o2000, fs.ModeSticky: 0o1000} {
		if mode&flag != 0 {
			perm |= bit
		}
	}
	return perm
}

// treeWalk gathers a folder for upload.
type treeWalk struct {
	*Call
	follow  bool
	size    int64
	entries []module.TreeEntry
	files   []*module.Upload // parallel to entries; nil for all but files
}

// treeUpload is the upload of all that is in a folder. With follow, a link is replaced
// by what it leads to, unless that is nothing or a folder that the link is in.
func (c *Call) treeUpload(dir string, info fs.FileInfo, follow bool) (*module.Upload, error) {
	w := &treeWalk{Call: c, follow: follow}
	if err := w.add(dir, "", ospath.NewTrail(ospath.IDOf(info))); err != nil {
		return nil, err
	}
	secret := slices.ContainsFunc(w.files, func(file *module.Upload) bool { return file != nil && file.Secret })
	return &module.Upload{Size: w.size, Secret: secret, Tree: &module.Tree{Entries: w.entries, Open: w.open}}, nil
}

func (w *treeWalk) add(dir, prefix string, trail *ospath.Trail) error {
	listed, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, item := range listed {
		path := dir + "/" + item.Name()
		info, err := item.Info()
		if err != nil {
			return err
		}
		target := info
		if w.follow && info.Mode()&fs.ModeSymlink != 0 {
			if followed, err := os.Stat(path); err == nil {
				target = followed
			}
		}
		inner, err := trail.Enter(path, ospath.IDOf(target))
		if err != nil {
			return err
		}
		if !trail.Has(ospath.IDOf(target)) {
			info = target
		}
		e := module.TreeEntry{Name: prefix + item.Name(), Perm: permOf(info.Mode())}
		var file *module.Upload
		switch info.Mode().Type() {
		case fs.ModeDir:
			e.Kind = system.KindDir
		case fs.ModeSymlink:
			e.Kind = system.KindLink
			e.Link, err = os.Readlink(path)
		case 0:
			if file, err = w.fileUpload(path); err == nil {
				e.Size = file.Size
				e.SHA1 = file.SHA1
				w.size += file.Size
			}
		default:
			err = value.Problemf(nil, "Cannot copy %s, which is not a file, a folder or a link.", path)
		}
		w.entries = append(w.entries, e)
		w.files = append(w.files, file)
		if err == nil && info.IsDir() {
			err = w.add(path, e.Name+"/", inner)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *treeWalk) open(entries []int) (io.ReadCloser, error) {
	files := &fileSequence{}
	for _, i := range entries {
		if w.files[i] == nil {
			return nil, errors.New(w.entries[i].Name + " is not a file")
		}
		files.rest = append(files.rest, w.files[i])
	}
	return files, nil
}

// fileSequence reads files one after the other, and has one open at a time.
type fileSequence struct {
	rest    []*module.Upload
	current io.ReadCloser
}

func (s *fileSequence) Read(p []byte) (n int, err error) {
	for n == 0 && err == nil && len(p) > 0 {
		if s.current == nil {
			if len(s.rest) == 0 {
				return 0, io.EOF
			}
			next, err := s.rest[0].Open()
			if err != nil {
				return 0, err
			}
			s.current = next
			s.rest = s.rest[1:]
		}
		if n, err = s.current.Read(p); errors.Is(err, io.EOF) {
			err = s.Close()
		}
	}
	return n, err
}

func (s *fileSequence) Close() error {
	if s.current == nil {
		return nil
	}
	defer func() { s.current = nil }()
	return s.current.Close()
}
