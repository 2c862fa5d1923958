package archives

import (
	"archive/zip"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"path"
	"strconv"
	"strings"
	"time"

	"shevek/core/module"
	"shevek/core/python/fnmatch"
	"shevek/core/system"
)

// zipArchive is compared here, and unpacked by the node's unzip.
type zipArchive struct {
	*unpacking
	program string
	files   []*zip.File
	kept    []string // members that keep_newer spares
}

func (u *unpacking) openZip(file *system.File) (unpacker, error) {
	content := u.Open(u.archive, file)
	reader, err := zip.NewReader(content, content.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, fmt.Errorf("It is not a zip archive: %w", err)
	}
	a := &zipArchive{unpacking: u}
	if a.program, err = u.FindProgram("unzip"); err != nil {
		return nil, err
	}
	for _, f := range reader.File {
		if len(u.Include) > 0 && fnmatch.MatchAny(u.Include, f.Name) || len(u.Include) == 0 && !fnmatch.MatchAny(u.Exclude, f.Name) {
			a.files = append(a.files, f)
		}
	}
	if len(a.files) == 0 {
		return nil, errors.New("The zip archive has no member to unpack.")
	}
	return a, nil
}

func (a *zipArchive) handler() string { return "ZipArchive" }

func (a *zipArchive) members() (names []string) {
	for _, f := range a.files {
		names = append(names, f.Name)
	}
	return names
}

func (a *zipArchive) command() system.Command {
	argv := module.Argv{a.program, "-o"}
	argv.Add(a.ExtraOpts...)
	argv.Add(a.archive)
	argv.Add(a.Include...)
	argv.AddIf(len(a.Exclude)+len(a.kept) > 0, "-x")
	argv.Add(a.Exclude...)
	argv.Add(a.kept...)
	return system.Command{Argv: append(argv, "-d", a.into)}
}

// compare reports each member that differs, in the form of rsync's --itemize-changes.
func (a *zipArchive) compare() (bool, string, error) {
	q := system.Query{Paths: []system.PathQuery{module.ContentOf("/etc/localtime")}}
	for _, f := range a.files {
		q.Paths = append(q.Paths, system.PathQuery{Path: path.Join(a.into, f.Name)})
	}
	answer, err := a.Read(q)
	if err != nil {
		return false, "", err
	}
	zone := module.NodeZone(a.node.Host, a.node.Process.Env, answer.Paths[0].Data)
	var report strings.Builder
	for i, f := range a.files {
		item, err := a.itemize(f, module.WalkEntry{Path: q.Paths[i+1].Path, File: &answer.Paths[i+1]}, zone)
		if err != nil {
			return false, "", err
		}
		if item != "" {
			report.WriteString(item + " " + f.Name + "\n")
		}
	}
	return report.Len() > 0, report.String(), nil
}

// modifiedAt returns the time that unzip gives to a member. One without an extended
// time has that of a wall clock.
func modifiedAt(f *zip.File, zone *time.Location) time.Time {
	at := f.Modified
	if at.Location() != time.UTC {
		return at
	}
	return time.Date(at.Year(), at.Month(), at.Day(), at.Hour(), at.Minute(), at.Second(), 0, zone)
}

func (a *zipArchive) itemize(f *zip.File, there module.WalkEntry, zone *time.Location) (string, error) {
	kind := system.KindFile
	letter := "f"
	if f.Mode().IsDir() {
		kind = system.KindDir
		letter = "d"
	} else if f.Mode()&fs.ModeSymlink != 0 {
		kind = system.KindLink
		letter = "L"
	}
	switch {
	case there.Err != nil:
		return ">" + letter + "++++++.??", nil
	case there.Info.Kind != kind && (kind != system.KindDir || !module.IsDir(there.File)):
		return "c" + letter + "++++++.??", nil
	}
	info := &there.Info
	item := []byte("." + letter + ".......??")
	mark := func(differs bool, at int, sign byte) {
		if differs {
			item[at] = sign
		}
	}
	if kind == system.KindFile {
		const precision = 2 * time.Second
		age := modifiedAt(f, zone).Sub(info.Mtime)
		if a.KeepNewer && age <= -precision {
			a.kept = append(a.kept, fnmatch.Escape(f.Name))
			return "", nil
		}
		mark(age.Abs() >= precision, 4, 't')
		mark(uint64(info.Size) != f.UncompressedSize64, 3, 's')
		same, err := a.hasChecksum(there, f)
		if err != nil {
			return "", err
		}
		mark(!same, 2, 'c')
	}
	mark(info.Kind != system.KindLink && info.Perm != a.wantedPerm(f, info), 5, 'p')
	me := a.node.Host
	is := func(wanted *string, name string, id, own int) bool {
		return wanted == nil && id == own || wanted != nil && (*wanted == name || *wanted == strconv.Itoa(id))
	}
	mark(!is(a.Owner, info.Owner, info.UID, me.User.UID), 6, 'o')
	mark(!is(a.Group, info.Group, info.GID, me.GID), 6, 'g')
	if string(item[2:]) == ".......??" {
		return "", nil
	}
	return string(item), nil
}

func (a *zipArchive) hasChecksum(there module.WalkEntry, f *zip.File) (bool, error) {
	if uint64(there.Info.Size) != f.UncompressedSize64 {
		return false, nil
	}
	sum := crc32.NewIEEE()
	_, err := io.Copy(sum, a.Open(there.Path, there.File))
	return err == nil && sum.Sum32() == f.CRC32, a.Fatal
}

func (a *zipArchive) wantedPerm(f *zip.File, info *system.Info) system.Perm {
	const unix, macOS = 3, 19
	if a.Mode != nil {
		if perm, bad := module.ParseMode(a.Mode, *info, a.ProcessUmask); bad == nil {
			return perm
		}
	}
	perm := system.Perm(f.Mode().Perm())
	if creator := f.CreatorVersion >> 8; creator != unix && creator != macOS {
		perm &^= a.node.Process.Umask
	}
	return perm
}
