package systemtest

import (
	"encoding/hex"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
	"testing/iotest"
	"time"

	"shevek/core/python/fnmatch"
	"shevek/core/system"
	"shevek/core/value/digest"
)

func sum(algorithm, content string) string {
	h := digest.New(algorithm)
	h.Write([]byte(content))
	return hex.EncodeToString(h.Sum(nil))
}

func testContent(n node) {
	for i, content := range []string{"", "no newline", "it's 100%\\n\n\n", everyByte(300_000), strings.Repeat("text\n", 40_000)} {
		name := strconv.Itoa(i)
		n.write(n.create(name, content), system.Create{Path: n.dir + name + ".copy", From: n.dir + name})
		f := n.file(system.PathQuery{Path: name + ".copy", Content: true, Sum: "sha1"})
		equal(n, "content", string(f.Data), content)
		equal(n, "size", f.Info.Size, int64(len(content)))
		equal(n, "sha1", f.Sum, sum("sha1", content))
	}
	for _, algorithm := range []string{"md5", "sha256", "sha512"} {
		equal(n, algorithm, n.file(system.PathQuery{Path: "1", Sum: algorithm}).Sum, sum(algorithm, "no newline"))
	}
	equal(n, "at the limit", string(n.file(system.PathQuery{Path: "1", Content: true, MaxContent: 10}).Data), "no newline")
	equal(n, "over the limit", n.file(system.PathQuery{Path: "1", Content: true, MaxContent: 9}).Data == nil, true)
	folder := n.file(system.PathQuery{Content: true, Sum: "sha1"})
	equal(n, "a folder has no content", folder.Data == nil && folder.Sum == "" && folder.ReadErr == nil, true)

	before := n.file(system.PathQuery{Path: "1"}).Info.Inode
	n.write(system.Create{Path: n.dir + "1", Content: strings.NewReader("new"), InPlace: true})
	equal(n, "rewritten", n.content("1"), "new")
	equal(n, "inode", n.file(system.PathQuery{Path: "1"}).Info.Inode, before)
}

func testOddNames(n node) {
	for _, name := range oddNames() {
		n.write(n.create("tmp", name), system.Rename{From: n.dir + "tmp", Path: n.dir + name},
			system.Chmod{Path: n.dir + name, Perm: 0o640}, system.Symlink{Path: n.dir + "link", To: name})
		f := n.file(system.PathQuery{Path: "link", Content: true, Sum: "sha1"})
		equal(n, "link", f.Link, name)
		equal(n, "real path", f.Real, n.dir+name)
		equal(n, "content", string(f.Data), name)
		equal(n, "sha1", f.Sum, sum("sha1", name))
		matches := n.read(system.Query{Globs: []string{fnmatch.Escape(n.dir + name)}}).Globs[0]
		equal(n, "quoted glob", strings.Join(matches, ","), n.dir+name)
		n.write(system.Remove{Path: n.dir + "link"})
	}
	names := n.file(system.PathQuery{List: true}).Names
	equal(n, "names", strings.Join(names, ","), strings.Join(slices.Sorted(slices.Values(oddNames())), ","))
}

func testAttributes(n node) {
	a := n.read(system.Query{Process: true, Host: true})
	umask := a.Process.Umask
	me := a.Host.User
	n.write(system.Create{Path: n.dir + "plain"}, system.Create{Path: n.dir + "private", Private: true}, system.Mkdir{Path: n.dir + "dir"})
	plain := n.file(system.PathQuery{Path: "plain", Access: true, Space: true})
	equal(n, "kind", plain.Info.Kind, system.KindFile)
	equal(n, "mode", plain.Info.Perm, 0o666&^umask)
	equal(n, "uid", plain.Info.UID, me.UID)
	equal(n, "owner", plain.Info.Owner, me.Name)
	equal(n, "access", [3]bool{plain.Readable, plain.Writable, plain.Executable}, [3]bool{true, true, false})
	equal(n, "space", plain.Space != nil && plain.Space.FragmentSize > 0, true)
	equal(n, "made just now", a.Host.Now.Sub(plain.Info.Mtime).Abs() < time.Minute, true)
	equal(n, "private mode", n.file(system.PathQuery{Path: "private"}).Info.Perm, 0o600)
	equal(n, "folder mode", n.file(system.PathQuery{Path: "dir"}).Info.Perm&0o777, 0o777&^umask)

	n.write(system.Chown{Path: n.dir + "dir", UID: me.UID, GID: -1}, system.Chown{Path: n.dir + "dir", UID: -1, GID: a.Host.GID})
	for _, perm := range []system.Perm{0o3750, 0o700} {
		n.write(system.Chmod{Path: n.dir + "dir", Perm: perm})
		equal(n, "chmod", n.file(system.PathQuery{Path: "dir"}).Info.Perm, perm)
	}
	if me.UID == 0 {
		n.write(system.Chown{Path: n.dir + "plain", UID: 54321, GID: 54322})
		info := n.file(system.PathQuery{Path: "plain"}).Info
		equal(n, "ids", [2]int{info.UID, info.GID}, [2]int{54321, 54322})
		equal(n, "names of unknown ids", info.Owner+info.Group, "")
	}

	at := func(seconds int64) system.Stamp { return system.Stamp{Time: time.Unix(seconds, 0)} }
	n.write(system.Chtimes{Path: n.dir + "plain", Atime: at(1e9), Mtime: at(11e8)}, system.Chtimes{Path: n.dir + "plain", Mtime: at(12e8)})
	info := n.file(system.PathQuery{Path: "plain"}).Info
	equal(n, "times", [2]int64{info.Atime.Unix(), info.Mtime.Unix()}, [2]int64{1e9, 12e8})
	n.write(system.Chtimes{Path: n.dir + "plain", Atime: system.Stamp{Now: true}})
	info = n.file(system.PathQuery{Path: "plain"}).Info
	equal(n, "only the access time is now", info.Atime.Unix() > 13e8 && info.Mtime.Unix() == 12e8, true)
}

// testManyPaths asks for enough that a System may take them in groups, one of which has a missing path.
func testManyPaths(n node) {
	var q system.Query
	var changes []system.Change
	for i, name := range oddNames() {
		changes = append(changes, n.create(name, strings.Repeat("x", i)))
	}
	n.write(append(changes, system.Symlink{Path: n.dir + "link", To: oddNames()[1]})...)
	const count, link, missing = 130, 50, 120
	for i := range count {
		q.Paths = append(q.Paths, system.PathQuery{Path: n.dir + oddNames()[i%len(oddNames())]})
	}
	q.Paths[link] = system.PathQuery{Path: n.dir + "link", Content: true}
	q.Paths[missing].Path = n.dir + "missing"
	for i, f := range n.read(q).Paths {
		switch i {
		case link:
			equal(n, "link", f.Info.Kind == system.KindLink && f.Link == oddNames()[1] && string(f.Data) == "x", true)
		case missing:
			equal(n, "missing", errno(f.Err), system.ENOENT)
		default:
			equal(n, q.Paths[i].Path, f.Err == nil && f.Info.Size == int64(i%len(oddNames())), true)
		}
	}
}

func testLinks(n node) {
	n.write(n.create("file", "x"), system.Link{Path: n.dir + "hard", To: n.dir + "file"},
		system.Symlink{Path: n.dir + "soft", To: "file"}, system.Symlink{Path: n.dir + "broken", To: "nothing"},
		system.Symlink{Path: n.dir + "loop", To: "loop"}, system.Symlink{Path: n.dir + "here", To: "."},
		system.Chmod{Path: n.dir + "soft", Perm: 0o604})
	file := n.file(system.PathQuery{Path: "hard"})
	soft := n.file(system.PathQuery{Path: "soft"})
	equal(n, "links", file.Info.Links, 2)
	equal(n, "chmod follows", file.Info.Perm, 0o604)
	equal(n, "kind", soft.Info.Kind, system.KindLink)
	equal(n, "target", soft.Target != nil && soft.Target.Inode == file.Info.Inode, true)
	broken := n.file(system.PathQuery{Path: "broken", Content: true})
	equal(n, "broken link", broken.Err == nil && broken.Target == nil && broken.ReadErr == nil, true)
	equal(n, "real path of a broken link", broken.Real, n.dir+"nothing")
	equal(n, "loop", n.file(system.PathQuery{Path: "loop"}).Target == nil, true)
	equal(n, "resolved", n.file(system.PathQuery{Path: "here/here/file", Resolve: true}).Real, n.dir+"file")
	for name, want := range map[string]system.Errno{"nothing": system.ENOENT, "file/x": system.ENOTDIR, "loop/x": system.ELOOP} {
		equal(n, name, errno(n.file(system.PathQuery{Path: name, Content: true}).Err), want)
	}
}

func (n node) tree() {
	n.write(system.Mkdir{Path: n.dir + "d"}, system.Mkdir{Path: n.dir + "empty"},
		n.create("a1", "one\n"), n.create("a2", "two\n\n no end"), n.create("B x", ""), n.create(".h", ""), n.create("..i", ""),
		n.create("d/a3", "th\x00ree\\\n"), system.Symlink{Path: n.dir + "al", To: "nothing"})
}

func testListing(n node) {
	n.tree()
	equal(n, "names", strings.Join(n.file(system.PathQuery{List: true}).Names, ","), "..i,.h,B x,a1,a2,al,d,empty")
	equal(n, "empty", len(n.file(system.PathQuery{Path: "empty", List: true}).Names), 0)
	dir := fnmatch.Escape(n.dir)
	texts := n.read(system.Query{Texts: []string{dir + "a*", dir + "d/a3", dir + "d", dir + "nothing"}}).Texts
	want := [][]system.Text{
		{{Path: n.dir + "a1", Data: "one\n"}, {Path: n.dir + "a2", Data: "two\n\n no end"}},
		{{Path: n.dir + "d/a3", Data: "three\\\n"}}, nil, nil,
	}
	if !slices.EqualFunc(texts, want, slices.Equal) {
		n.Errorf("texts: got %q, want %q", texts, want)
	}
}

func testGlobs(n node) {
	n.tree()
	for pattern, want := range map[string]string{
		"*": "B x,a1,a2,al,d,empty", ".*": "..i,.h", "a?": "a1,a2,al", "a[0-9]": "a1,a2", "a[!1]": "a2,al",
		"*/a*": "d/a3", "B *": "B x", "*/": "d/,empty/", "al": "al", "x*": "", "x": "", "a[": "", "$(echo a1)*": "",
	} {
		matches := n.read(system.Query{Globs: []string{fnmatch.Escape(n.dir) + pattern}}).Globs[0]
		equal(n, pattern, strings.ReplaceAll(strings.Join(matches, ","), n.dir, ""), want)
	}
}

func testStanzas(n node) {
	n.write(n.create("db", "P: a.b\nV: 1\n\nP: axb\nV: 2\n\nP: a.bc\n\nP: c++/*\nV: 3\n"))
	f := n.file(system.PathQuery{Path: "db", Content: true, Stanzas: []string{"P: c++/*", "P: a.b", "P: none", "P: a.b"}})
	equal(n, "stanzas", string(f.Data), "P: a.b\nV: 1\n\nP: c++/*\nV: 3\n")
}

func testAccounts(n node) {
	a := n.read(system.Query{
		Users: []string{"root", "0", "no-such-user", "-x", ""}, Groups: []string{"0", "no-such-group"},
		Programs: []string{"sh", "no-such-program"}, Host: true,
	})
	if a.Users[0] == nil || a.Users[1] == nil || a.Groups[0] == nil {
		n.Fatalf("root is unknown: %v %v", a.Users, a.Groups)
	}
	equal(n, "by name", a.Users[0].UID, 0)
	equal(n, "by id", *a.Users[1], *a.Users[0])
	equal(n, "unknown", a.Users[2] == nil && a.Users[3] == nil && a.Users[4] == nil && a.Groups[1] == nil, true)
	group := n.read(system.Query{Groups: []string{a.Groups[0].Name}}).Groups[0]
	equal(n, "group by name", group != nil && group.GID == 0, true)
	equal(n, "programs", strings.HasSuffix(a.Programs[0], "/sh") && a.Programs[1] == "", true)
	equal(n, "uname", slices.Contains([]string{a.Host.Sysname, a.Host.Nodename, a.Host.Release, a.Host.Version, a.Host.Machine}, ""), false)
}

func testWriteErrors(n node) {
	n.write(n.create("file", "old"), system.Mkdir{Path: n.dir + "dir"}, system.Symlink{Path: n.dir + "broken", To: "nothing"})
	n.refused(system.EEXIST, n.create("first", ""), n.create("file", "new"))
	n.refused(system.EEXIST, n.create("broken", "new"))
	n.refused(system.EEXIST, n.create("file", everyByte(400_000)))
	n.refused(system.ENOENT, n.create("nothing/file", "new"))
	n.refused(system.ENOENT, system.Create{Path: n.dir + "copy", From: n.dir + "nothing"})
	n.refused(system.EEXIST, system.Mkdir{Path: n.dir + "dir"})
	n.refused(system.ENOTDIR, system.Mkdir{Path: n.dir + "file/dir"})
	n.refused(system.EEXIST, system.Symlink{Path: n.dir + "dir", To: "file"})
	n.refused(system.EEXIST, system.Link{Path: n.dir + "dir", To: n.dir + "file"})
	n.refused(system.ENOENT, system.Chmod{Path: n.dir + "nothing", Perm: 0o600})
	n.refused(system.ENOENT, system.Chtimes{Path: n.dir + "nothing", Mtime: system.Stamp{Now: true}})
	if n.sys.Write(n.Context(), system.Mkdir{Path: n.dir + "dir"}, n.create("after", "")) == nil {
		n.Error("a folder was made twice")
	}
	equal(n, "what is left", strings.Join(n.file(system.PathQuery{List: true}).Names, ","), "broken,dir,file,first")
	equal(n, "content", n.content("file"), "old")
}

func testRename(n node) {
	n.write(n.create("old", "old"), n.create("a", "a"), n.create("b", "b"), n.create("c", "c"),
		system.Mkdir{Path: n.dir + "dir"}, system.Symlink{Path: n.dir + "link", To: "dir"},
		system.Rename{From: n.dir + "a", Path: n.dir + "old"}, system.Rename{From: n.dir + "b", Path: n.dir + "link"})
	equal(n, "replaced", n.content("old")+n.content("link"), "ab")
	n.refused(system.EISDIR, system.Rename{From: n.dir + "c", Path: n.dir + "dir"})
	equal(n, "nothing moved into the folder", len(n.file(system.PathQuery{Path: "dir", List: true}).Names), 0)
}

func testRemove(n node) {
	n.write(system.Mkdir{Path: n.dir + "keep"}, n.create("keep/file", "kept"), system.Mkdir{Path: n.dir + "tree"},
		n.create("tree/.file", ""), system.Symlink{Path: n.dir + "tree/link", To: "../keep"}, system.Symlink{Path: n.dir + "link", To: "keep"},
		system.Remove{Path: n.dir + "tree"}, system.Remove{Path: n.dir + "link"}, system.Remove{Path: n.dir + "nothing"})
	equal(n, "what is left", strings.Join(n.file(system.PathQuery{List: true}).Names, ","), "keep")
	n.refused(system.ENOTEMPTY, system.Rmdir{Path: n.dir + "keep"})
	n.refused(system.ENOTDIR, system.Rmdir{Path: n.dir + "keep/file"})
	equal(n, "behind the links", n.content("keep/file"), "kept")
	n.write(system.Remove{Path: n.dir + "keep/file"}, system.Rmdir{Path: n.dir + "keep"})
	equal(n, "an empty folder is gone", len(n.file(system.PathQuery{List: true}).Names), 0)
}

func testBrokenContent(n node) {
	n.write(n.create("file", "old"))
	content := io.MultiReader(strings.NewReader(everyByte(200_000)), iotest.ErrReader(io.ErrUnexpectedEOF))
	err := n.sys.Write(n.Context(), system.Create{Path: n.dir + "tmp", Content: content}, system.Rename{From: n.dir + "tmp", Path: n.dir + "file"})
	equal(n, "the content's own error", errors.Is(err, io.ErrUnexpectedEOF), true)
	equal(n, "content", n.content("file"), "old")
}

func testParts(n node) {
	content := everyByte(200_000)
	n.write(n.create("f", content))
	for _, part := range [][2]int{{0, 1}, {5, 70_000}, {65_536, 65_536}, {131_071, 2}, {199_990, 100}, {200_000, 1}, {900_000, 1}} {
		f := n.file(system.PathQuery{Path: "f", Content: true, Offset: int64(part[0]), Length: int64(part[1])})
		equal(n, "part", string(f.Data), content[min(part[0], len(content)):min(part[0]+part[1], len(content))])
		equal(n, "error", errno(f.ReadErr), -1)
	}
}

func testBatches(n node) {
	create := n.create("private/f", "text")
	create.Unsynced = true
	n.write(system.Mkdir{Path: n.dir + "private", Private: true}, create, system.Sync{Path: n.dir})
	equal(n, "mode", n.file(system.PathQuery{Path: "private"}).Info.Perm&0o777, 0o700)
	create = n.create("private/f", "\x00more")
	create.Append = true
	n.write(create)
	equal(n, "content", n.content("private/f"), "text\x00more")
}
