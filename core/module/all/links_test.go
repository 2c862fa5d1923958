package all_test

import (
	"strings"
	"testing"

	"shevek/core/module"
	"shevek/core/system"
	"shevek/core/value"
)

func TestLinkNeverLeadsToItself(t *testing.T) {
	inEachScene(t, "mkdir -p d/sub; echo kept >f; ln f twin; ln -s f to-f; ln -s . here; ln -s d to-d", func(s scene) {
		for _, options := range []string{
			"path: f, src: f", "path: f, src: " + s.dir + "/f", "path: f, src: d/../f", "path: f, src: here/f", "path: here/f, src: to-f",
			"path: to-f, src: to-f", "path: to-d, src: to-d/sub", "path: new, src: new",
		} {
			s.refuses("file", "state: link, force: true, "+options, "leads back to it")
		}
		s.refuses("file", "state: link, path: to-f, src: to-f", "leads back to it")
		s.changes("file", "state: link, force: true, path: twin, src: f")
		s.changes("file", "state: link, path: to-f, src: twin")
		s.prints("cat f to-f; ls to-d", "kept kept sub")
	})
}

// planted has links in d that the user 4321 made to root's folder.
const planted = `mkdir -p src/sub d private; echo new >src/sub/f; echo mine >private/f
	ln -s "$PWD/private" d/sub; chown -hR 4321 d`

const notFollowed = "a link that another user made"

func subTree() *module.Upload {
	up := treeOf("x", "sub/f")
	up.Tree.Entries = append([]module.TreeEntry{{Name: "sub", Kind: system.KindDir}}, up.Tree.Entries...)
	return up
}

func TestCopyFollowsNoLinkOfAnotherUser(t *testing.T) {
	needRoot(t)
	inEachScene(t, planted, func(s scene) {
		copies := func(dest string) {
			s.Helper()
			s.refused(s.run("copy", "owner: '4321', follow: true, dest: "+dest, subTree()), notFollowed)
			s.refuses("copy", "owner: '4321', src: src/, remote_src: true, dest: "+dest, notFollowed)
		}
		copies("d/")
		s.refuses("copy", "src: src/sub, dest: d, remote_src: true", notFollowed)
		s.refuses("copy", "src: d/, dest: out, remote_src: true, local_follow: true", notFollowed)
		s.refuses("copy", "src: d/sub/, dest: out, remote_src: true", notFollowed)
		copies("d/sub/")
		copies("d/sub/new/")
		s.sh("mkdir through; ln -s ../d/sub through/sub")
		copies("through/")
		s.sh(`mkdir -p file/sub; ln -s "$PWD/private/f" file/sub/f; chown -h 4321 file/sub/f`)
		copies("file/")
		s.prints("ls private; cat private/f; stat -c %u private private/f", "f mine 0 0")
	})
}

func TestCopyFollowsOwnLinksAndAUsersLinkToTheirFolder(t *testing.T) {
	needRoot(t)
	inEachScene(t, "mkdir release shared; ln -s release current; chown -h 4321 release current; ln -s ../shared release/sub", func(s scene) {
		if res := s.run("copy", "dest: current/", subTree()); res.Failed {
			s.Error(value.Repr(res.Data))
		}
		s.prints("cat shared/f; mkdir -p src/sub; echo y >src/sub/f", "x")
		s.changes("copy", "src: src/, dest: release, remote_src: true, owner: '4321'")
		s.leaves("copy", "src: src/, dest: release, remote_src: true, owner: '4321'")
		s.prints("cat shared/f", "y")
	})
}

func TestRecursiveFileFollowsNoLinkOfAnotherUser(t *testing.T) {
	needRoot(t)
	const more = `; mkdir shared; touch d/own shared/f; ln -s ../private/f d/file; ln -s own d/inside; chown -h 4321 d/file d/inside
		ln -s sub d/through; ln -s ../shared d/shared`
	inEachScene(t, planted+more+"; chmod 755 private; chmod 644 private/f", func(s scene) {
		// The first run must not make the links root's, for the second to follow.
		res := s.changes("file", "path: d, recurse: true, owner: root, mode: '0777'")
		s.leaves("file", "path: d, recurse: true, owner: root, mode: '0777'")
		if !strings.Contains(strings.Join(res.Warnings, " "), "d/sub is "+notFollowed) {
			s.Errorf("warnings: %q", res.Warnings)
		}
		s.prints("stat -c %u:%a d/own shared/f d/inside", "0:777 0:777 0:777")
		s.changes("file", "path: d, recurse: true, owner: '4321'")
		s.refuses("file", "path: d/sub, recurse: true, owner: '4321'", notFollowed)
		s.refuses("file", "path: d/sub/, recurse: true, owner: '4321'", notFollowed)
		s.refuses("file", "path: d/sub/., recurse: true, owner: '4321'", notFollowed)
		s.prints("stat -c %u:%a private private/f", "0:755 0:644")
	})
}
