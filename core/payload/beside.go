package payload

import (
	"crypto/sha1"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"

	"shevek/core/module"
	"shevek/core/system"
	"shevek/core/value"
)

// SourcePath returns where the file that the task sent lay on its node. sends is true if there was
// one, even if the node had no need of its content and so there is no path.
func (p *Payload) SourcePath() (file string, sends bool) {
	if p.Source != nil {
		return p.Source.Path, true
	}
	src := value.Field[value.String](p.Args, "src").Text
	if p.Format == AnsiballZ && strings.HasPrefix(path.Base(path.Dir(src)), "ansible-tmp-") {
		return src, true
	}
	return "", false
}

// SourceIn returns the upload of the file that the task sent, from the copy of it in a folder of
// this machine. A Wrapper says what that must hold, so it cannot have some other file sent.
func (p *Payload) SourceIn(dir string) (*module.Upload, error) {
	onNode, _ := p.SourcePath()
	if onNode == "" {
		return nil, value.Problemf(nil, "The payload's task has a file to send, which was not kept.").
			WithRemedy("Run the task with ANSIBLE_KEEP_REMOTE_FILES=1, which leaves the payload beside its source.")
	}
	file := filepath.Join(dir, path.Base(onNode))
	info, err := os.Stat(file)
	if err != nil || !info.Mode().IsRegular() {
		return nil, value.Problemf(nil, "The payload's task sends a file, which is not beside it as %q.", file).WithRemedy(fmt.Sprintf("Copy %q there from the host.", onNode))
	}
	if p.Source == nil {
		open := func() (io.ReadCloser, error) { return os.Open(file) }
		return &module.Upload{Size: info.Size(), Name: path.Base(onNode), Label: file, Open: open}, nil
	}
	if err := checkSource(file, p.Source.Upload); err != nil {
		return nil, err
	}
	return p.Source.upload(func(offset, size int64) io.Reader { return &fileSection{path: file, offset: offset, left: size} }), nil
}

func checkSource(file string, up *module.Upload) error {
	content, err := os.Open(file)
	if err != nil {
		return err
	}
	defer content.Close()
	parts := []module.TreeEntry{{Kind: system.KindFile, Size: up.Size, SHA1: up.SHA1}}
	if up.Tree != nil {
		parts = up.Tree.Entries
	}
	for _, part := range parts {
		sum := sha1.New()
		size, err := io.Copy(sum, io.LimitReader(content, part.Size))
		if err != nil {
			return err
		}
		if size != part.Size || (part.Kind == system.KindFile || size > 0) && fmt.Sprintf("%x", sum.Sum(nil)) != part.SHA1 {
			return notTheSource(file)
		}
	}
	if more, _ := content.Read(make([]byte, 1)); more > 0 {
		return notTheSource(file)
	}
	return nil
}

func notTheSource(file string) error {
	return value.Problemf(nil, "%q is not the file that the payload's task sent.", file).
		WithRemedy("If you have edited it, give its size and sha1 under source, at the end of the payload.")
}

// fileSection reads part of a file. It keeps nothing open, since a tree has many.
type fileSection struct {
	path         string
	offset, left int64
}

func (s *fileSection) Read(p []byte) (int, error) {
	if s.left <= 0 {
		return 0, io.EOF
	}
	file, err := os.Open(s.path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	n, err := io.ReadFull(io.NewSectionReader(file, s.offset, s.left), p[:min(int64(len(p)), s.left)])
	s.offset += int64(n)
	s.left -= int64(n)
	if err != nil {
		return n, fmt.Errorf("the payload's source %s is unreadable or cut short: %w", s.path, err)
	}
	return n, nil
}
