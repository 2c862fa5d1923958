package archives

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"fmt"
	"io"
	"io/fs"
	"time"

	"shevek/core/module"
	"shevek/core/system"
)

// writeArchive makes the archive in the scratch folder, and returns its path. The same
// members always give the same bytes.
func (p *packing) writeArchive(members []module.WalkEntry, old *system.File) (string, error) {
	staged, err := p.SaveScratch("archive", module.Opener(nil))
	if err != nil {
		return "", err
	}
	file := bufio.NewWriterSize(appender{p.Context, staged}, module.PartSize)
	var out io.Writer = file
	finish := file.Flush
	if p.Format == "gz" {
		compressor := gzip.NewWriter(file)
		out = compressor
		finish = func() error { return cmp.Or(compressor.Close(), file.Flush()) }
	}
	switch {
	case p.Format == "zip":
		err = p.writeZip(out, members, p.earlierArchive(old, members))
	case p.lone && p.Format != "tar":
		err = p.copyMember(out, p.sources[0])
	default:
		err = p.writeTar(out, members, p.earlierArchive(old, members))
	}
	if err == nil {
		err = finish()
	}
	if err != nil || p.compressor() == "" {
		return staged, err
	}
	return staged + "." + p.Format, p.runCompressor("--", staged)
}

// compressor names the node's program for the format, if it takes one.
func (p *packing) compressor() string { return map[string]string{"bz2": "bzip2", "xz": "xz"}[p.Format] }

func (p *packing) runCompressor(arguments ...string) error {
	program, err := p.FindProgram(p.compressor())
	if err == nil {
		_, err = p.MustRun(system.Command{Argv: append([]string{program}, arguments...)})
	}
	return err
}

// appender adds to a file in the scratch folder, a round trip at a time, so that the
// node can be read in between.
type appender struct {
	call *module.Context
	path string
}

func (a appender) Write(data []byte) (int, error) {
	return len(data), a.call.WriteScratch(system.Create{Path: a.path, Content: bytes.NewReader(data), Append: true, Unsynced: true})
}

func (p *packing) copyMember(to io.Writer, e module.WalkEntry) error {
	if info := e.Followed(); info == nil || info.Kind != system.KindFile {
		return fmt.Errorf("%s is not a regular file", e.Path)
	}
	_, err := io.Copy(to, p.Open(e.Path, e.File))
	return err
}

func (p *packing) writeTar(out io.Writer, members []module.WalkEntry, old *earlier) error {
	archive := tar.NewWriter(out)
	if old != nil {
		if err := old.carryTar(archive); err != nil {
			return err
		}
	}
	firstNames := map[[2]uint64]string{}
	for _, e := range members {
		info := &e.Info
		header := &tar.Header{
			Name: e.Name, Mode: int64(info.Perm), Uid: info.UID, Gid: info.GID, Uname: info.Owner, Gname: info.Group,
			ModTime: info.Mtime.Truncate(time.Second), Linkname: e.Link,
			Typeflag: map[system.Kind]byte{system.KindFile: tar.TypeReg, system.KindDir: tar.TypeDir, system.KindLink: tar.TypeSymlink,
				system.KindFIFO: tar.TypeFifo, system.KindChar: tar.TypeChar, system.KindBlock: tar.TypeBlock}[info.Kind],
			Devmajor: int64(info.Rdev >> 8 & 0xfff), Devminor: int64(info.Rdev&0xff | info.Rdev>>12&0xfff00),
		}
		switch id := [2]uint64{info.Dev, info.Inode}; {
		case info.Kind == system.KindDir:
			header.Name += "/"
		case info.Kind != system.KindFile:
		case firstNames[id] != "":
			header.Typeflag = tar.TypeLink
			header.Linkname = firstNames[id]
		default:
			header.Size = info.Size
			firstNames[id] = e.Name
		}
		err := archive.WriteHeader(header)
		if err == nil && header.Typeflag == tar.TypeReg {
			err = p.copyMember(archive, e)
		}
		if err != nil {
			return err
		}
	}
	return archive.Close()
}

// writeZip stores what a link leads to, as Python does.
func (p *packing) writeZip(out io.Writer, members []module.WalkEntry, old *earlier) error {
	archive := zip.NewWriter(out)
	if old != nil {
		if err := old.carryZip(archive); err != nil {
			return err
		}
	}
	for _, e := range members {
		info := cmp.Or(e.Followed(), &e.Info)
		header := &zip.FileHeader{Name: e.Name, Method: zip.Deflate, Modified: info.Mtime.UTC()}
		mode := fs.FileMode(info.Perm & 0o777)
		if info.Kind == system.KindDir {
			header.Name = e.Name + "/"
			mode = mode | fs.ModeDir
		}
		header.SetMode(mode)
		member, err := archive.CreateHeader(header)
		if err == nil && !mode.IsDir() {
			err = p.copyMember(member, e)
		}
		if err != nil {
			return err
		}
	}
	return archive.Close()
}
