package files

import (
	_ "embed"
	"path"
	"strings"

	"shevek/core/module"
	"shevek/core/python/fnmatch"
	"shevek/core/python/ospath"
	"shevek/core/system"
	"shevek/core/value"
)

//go:embed stat.yml
var statDoc string

// Stat is the stat module.
func Stat() module.Definition { return module.Define(statDoc, runStat) }

type statArgs struct {
	Path       string `arg:"path"`
	Follow     bool   `arg:"follow"`
	Checksum   bool   `arg:"get_checksum"`
	Algorithm  string `arg:"checksum_algorithm"`
	Mime       bool   `arg:"get_mime"`
	Attributes bool   `arg:"get_attributes"`
	SELinux    bool   `arg:"get_selinux_context"`
}

func runStat(t *module.Context, a statArgs) (module.Result, error) {
	q := system.Query{Paths: []system.PathQuery{{Path: a.Path, Access: true}}}
	if a.Checksum {
		q.Paths[0].Sum = a.Algorithm
	}
	if a.Mime {
		q.Commands = append(q.Commands, onPath(a.Path, "file", "--mime-type", "--mime-encoding"))
	}
	if a.Attributes {
		q.Commands = append(q.Commands, onPath(a.Path, "lsattr", "-vd"))
	}
	answer, err := t.Read(q)
	if err != nil {
		return module.Result{}, err
	}
	f := &answer.Paths[0]
	if f.Err != nil && f.Err.Errno != system.ENOENT {
		return module.Result{}, module.Failf("%s", f.Err.Reason())
	}
	info := &f.Info
	if a.Follow || f.Err != nil {
		info = f.Followed()
	}
	if info == nil {
		return module.Result{Data: module.Fields("stat", module.Fields("exists", false))}, nil
	}

	stat := statFields(a.Path, info).Update(module.Fields("readable", f.Readable, "writeable", f.Writable, "executable", f.Executable))
	if info.Kind == system.KindLink {
		source, err := realPath(t, a.Path, f)
		if err != nil {
			return module.Result{}, err
		}
		stat.Update(module.Fields("lnk_source", source, "lnk_target", f.Link))
	}
	if info.Owner != "" {
		stat.Set("pw_name", value.Str(info.Owner))
	}
	if info.Group != "" {
		stat.Set("gr_name", value.Str(info.Group))
	}
	if info.Kind == system.KindFile && f.Readable && a.Checksum {
		if f.ReadErr != nil {
			return module.Result{}, module.Crashf("%s", module.OSErrorText(f.ReadErr))
		}
		stat.Set("checksum", value.Str(f.Sum))
	}
	if a.Mime {
		stat.Update(mimeFields(answer.Commands[0]))
	}
	if a.Attributes {
		stat.Update(flagFields(answer.Commands[len(answer.Commands)-1]))
	}
	if a.SELinux {
		stat.Set("selinux_context", contextList(f.Info.Context))
	}
	return module.Result{Data: module.Fields("stat", stat)}, nil
}

func contextList(context string) *value.List {
	if !module.IsContext(context) {
		return value.NewList(value.Null{}, value.Null{}, value.Null{})
	}
	return value.Strs(module.ContextParts(context))
}

// onPath is a command about a path, which is skipped if the path is missing.
func onPath(path string, argv ...string) system.Command {
	return system.Command{Argv: append(argv, "--", path), Sbin: true, If: fnmatch.Escape(path)}
}

// realPath is Python's realpath for a symbolic link, which may lead nowhere.
func realPath(t *module.Context, link string, f *system.File) (string, error) {
	if f.Real != "" {
		return f.Real, nil
	}
	dir, err := t.RealDir(ospath.Dir(link))
	if err != nil {
		return "", err
	}
	return path.Clean(ospath.Join(dir, f.Link)), nil
}

func statFields(path string, i *system.Info) *value.Map {
	is := func(kind system.Kind) bool { return i.Kind == kind }
	has := func(bit system.Perm) bool { return i.Perm&bit != 0 }
	mode := module.Octal(i.Perm)
	return module.Fields("exists", true, "path", path, "mode", mode[len(mode)-4:],
		"isdir", is(system.KindDir), "ischr", is(system.KindChar), "isblk", is(system.KindBlock), "isreg", is(system.KindFile),
		"isfifo", is(system.KindFIFO), "islnk", is(system.KindLink), "issock", is(system.KindSocket),
		"uid", i.UID, "gid", i.GID, "size", i.Size, "inode", i.Inode, "dev", i.Dev, "nlink", i.Links,
		"atime", module.Seconds(i.Atime), "mtime", module.Seconds(i.Mtime), "ctime", module.Seconds(i.Ctime),
		"wusr", has(0o200), "rusr", has(0o400), "xusr", has(0o100), "wgrp", has(0o20), "rgrp", has(0o40), "xgrp", has(0o10),
		"woth", has(0o2), "roth", has(0o4), "xoth", has(0o1), "isuid", has(0o4000), "isgid", has(0o2000),
		"blocks", i.Blocks, "disk_usage_bytes", i.Blocks*512, "block_size", i.BlockSize, "device_type", i.Rdev)
}

func mimeFields(out system.Output) *value.Map {
	text := string(out.Stdout)
	mimetype, charset, ok := strings.Cut(text[strings.LastIndexByte(text, ':')+1:], "; charset=")
	if !out.OK() || !ok {
		mimetype = "unknown"
		charset = "unknown"
	}
	return module.Fields("mimetype", strings.TrimSpace(mimetype), "charset", strings.TrimSpace(charset))
}

// flagFields reads the output of lsattr -vd.
func flagFields(out system.Output) *value.Map {
	words := strings.Fields(string(out.Stdout))
	if !out.OK() || len(words) < 2 {
		return module.Fields("version", nil, "attributes", []string{}, "attr_flags", "")
	}
	flags := strings.ReplaceAll(words[1], "-", "")
	meanings := map[rune]string{
		'A': "noatime", 'a': "append", 'c': "compressed", 'C': "nocow", 'd': "nodump", 'D': "dirsync", 'e': "extents",
		'E': "encrypted", 'h': "blocksize", 'i': "immutable", 'I': "indexed", 'j': "journalled", 'N': "inline", 's': "zero",
		'S': "synchronous", 't': "notail", 'T': "blockroot", 'u': "undelete", 'X': "compressedraw", 'Z': "compresseddirty",
	}
	var names []string
	for _, flag := range flags {
		if name, ok := meanings[flag]; ok {
			names = append(names, name)
		}
	}
	return module.Fields("version", words[0], "attributes", names, "attr_flags", flags)
}
