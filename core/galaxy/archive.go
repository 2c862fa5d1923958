package galaxy

import (
	"archive/tar"
	"bufio"
	"cmp"
	"compress/bzip2"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// unpack writes a tar archive into the new folder dir. Symbolic links are made last, so that
// nothing is written through one; the caller must then use checkLinks on the part that it keeps.
func unpack(ctx context.Context, file, dir string) error {
	f, err := os.Open(file)
	if err != nil {
		return err
	}
	defer f.Close()
	stream, err := decompressed(bufio.NewReader(f))
	if err != nil {
		return unreadable(err)
	}
	if err := os.Mkdir(dir, 0o777); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	var links []*tar.Header
	for archive := tar.NewReader(stream); ; {
		member, err := archive.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return unreadable(err)
		}
		member.Name = filepath.Clean(member.Name)
		if !filepath.IsLocal(member.Name) {
			return fmt.Errorf("the archive's member '%s' would be placed outside its folder", member.Name)
		}
		if member.Typeflag == tar.TypeSymlink {
			links = append(links, member)
		}
		if err := cmp.Or(ctx.Err(), unpackMember(root, member, archive)); err != nil {
			return fmt.Errorf("cannot unpack '%s': %w", member.Name, err)
		}
	}
	if _, err := io.Copy(io.Discard, stream); err != nil { // gzip's checksum comes last
		return unreadable(err)
	}
	for _, link := range links {
		if err := root.Symlink(link.Linkname, link.Name); err != nil {
			return fmt.Errorf("cannot unpack the link '%s': %w", link.Name, err)
		}
	}
	return nil
}

func unreadable(err error) error {
	return fmt.Errorf("the file is not a whole tar archive, plain or compressed with gzip or bzip2: %w", err)
}

func decompressed(r *bufio.Reader) (io.Reader, error) {
	switch magic, _ := r.Peek(3); string(magic) {
	case "\x1f\x8b\x08":
		return gzip.NewReader(r)
	case "BZh":
		return bzip2.NewReader(r), nil
	}
	return r, nil
}

func unpackMember(root *os.Root, member *tar.Header, content io.Reader) error {
	if err := root.MkdirAll(filepath.Dir(member.Name), 0o777); err != nil {
		return err
	}
	switch member.Typeflag {
	case tar.TypeSymlink, tar.TypeXGlobalHeader:
		return nil
	case tar.TypeDir:
		return root.MkdirAll(member.Name, 0o777)
	case tar.TypeLink:
		return root.Link(member.Linkname, member.Name)
	case tar.TypeReg, tar.TypeGNUSparse:
		f, err := root.Create(member.Name)
		if err != nil {
			return err
		}
		mode := fs.FileMode(member.Mode)&0o755 | 0o600
		if mode&0o100 == 0 {
			mode &^= 0o111
		}
		_, err = io.Copy(f, content)
		return cmp.Or(err, f.Chmod(mode), f.Close())
	}
	return errors.New("it is a device or a pipe")
}

// checkLinks refuses a tree with a symbolic link that leads out of it, alone or by way of others.
func checkLinks(dir string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	return walk(dir, func(name string, entry fs.DirEntry) error {
		if entry.Type() != fs.ModeSymlink {
			return nil
		}
		target, err := root.Readlink(name)
		if err != nil {
			return err
		}
		_, err = root.Stat(name)
		if err == nil || errors.Is(err, fs.ErrNotExist) && filepath.IsLocal(filepath.Join(filepath.Dir(name), target)) {
			return nil
		}
		return fmt.Errorf("the link '%s' leads outside its folder, to '%s'", name, target)
	})
}

// walk visits what is in dir, in order and without following links. Names are relative to dir.
func walk(dir string, visit func(name string, entry fs.DirEntry) error) error {
	prefix := filepath.Clean(dir) + "/"
	return filepath.WalkDir(prefix, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == prefix {
			return err
		}
		return visit(strings.TrimPrefix(path, prefix), entry)
	})
}
