package files_test

import (
	"strings"
	"testing"

	"shevek/core/module"
	"shevek/core/module/internal/moduletest"
	"shevek/core/system"
	"shevek/core/value"
)

func TestLinkNeverLeadsToItself(t *testing.T) {
	moduletest.InEachScene(t, "mkdir -p d/sub; echo kept >f; ln f twin; ln -s f to-f; ln -s . here; ln -s d to-d", func(s moduletest.Scene) {
		for _, options := range []string{
			"path: f, src: f", "path: f, src: " + s.Dir + "/f", "path: f, src: d/../f", "path: f, src: here/f", "path: here/f, src: to-f",
			"path: to-f, src: to-f", "path: to-d, src: to-d/sub", "path: new, src: new",
		} {
			s.Refuses("file", "state: link, force: true, "+options, "leads back to it")
		}
		s.Refuses("file", "state: link, path: to-f, src: to-f", "leads back to it")
		s.Changes("file", "state: link, force: true, path: twin, src: f")
		s.Changes("file", "state: link, path: to-f, src: twin")
		s.Prints("cat f to-f; ls to-d", "kept kept sub")
	})
}

// planted has links in d that the user 4321 made to root's folder.
const planted = `mkdir -p src/sub d private; echo new >src/sub/f; echo mine >private/f
	ln -s "$PWD/private" d/sub; chown -hR 4321 d`

const notFollowed = "a link that another user made"

func subTree() *module.Upload {
	up := moduletest.TreeOf("x", "sub/f")
	up.Tree.Entries = append([]module.TreeEntry{{Name: "sub", Kind: system.KindDir}}, up.Tree.Entries...)
	return up
}

func TestCopyFollowsNoLinkOfAnotherUser(t *testing.T) {
	moduletest.NeedRoot(t)
	moduletest.InEachScene(t, planted, func(s moduletest.Scene) {
		copies := func(dest string) {
			s.Helper()
			s.Refused(s.Run("copy", "owner: '4321', follow: true, dest: "+dest, subTree()), notFollowed)
			s.Refuses("copy", "owner: '4321', src: src/, remote_src: true, dest: "+dest, notFollowed)
		}
		copies("d/")
		s.Refuses("copy", "src: src/sub, dest: d, remote_src: true", notFollowed)
		s.Refuses("copy", "src: d/, dest: out, remote_src: true, local_follow: true", notFollowed)
		s.Refuses("copy", "src: d/sub/, dest: out, remote_src: true", notFollowed)
		copies("d/sub/")
		copies("d/sub/new/")
		s.Sh("mkdir through; ln -s ../d/sub through/sub")
		copies("through/")
		s.Sh(`mkdir -p file/sub; ln -s "$PWD/private/f" file/sub/f; chown -h 4321 file/sub/f`)
		copies("file/")
		s.Prints("ls private; cat private/f; stat -c %u private private/f", "f mine 0 0")
	})
}

func TestCopyFollowsOwnLinksAndAUsersLinkToTheirFolder(t *testing.T) {
	moduletest.NeedRoot(t)
	moduletest.InEachScene(t, "mkdir release shared; ln -s release current; chown -h 4321 release current; ln -s ../shared release/sub", func(s moduletest.Scene) {
		if res := s.Run("copy", "dest: current/", subTree()); res.Failed {
			s.Error(value.Repr(res.Data))
		}
		s.Prints("cat shared/f; mkdir -p src/sub; echo y >src/sub/f", "x")
		s.Changes("copy", "src: src/, dest: release, remote_src: true, owner: '4321'")
		s.Leaves("copy", "src: src/, dest: release, remote_src: true, owner: '4321'")
		s.Prints("cat shared/f", "y")
	})
}

func TestRecursiveFileFollowsNoLinkOfAnotherUser(t *testing.T) {
	moduletest.NeedRoot(t)
	const more = `; mkdir shared; touch d/own shared/f; ln -s ../private/f d/file; ln -s own d/inside; chown -h 4321 d/file d/inside
		ln -s sub d/through; ln -s ../shared d/shared`
	moduletest.InEachScene(t, planted+more+"; chmod 755 private; chmod 644 private/f", func(s moduletest.Scene) {
		// The first run must not make the links root's, for the second to follow.
		res := s.Changes("file", "path: d, recurse: true, owner: root, mode: '0777'")
		s.Leaves("file", "path: d, recurse: true, owner: root, mode: '0777'")
		if !strings.Contains(strings.Join(res.Warnings, " "), "d/sub is "+notFollowed) {
			s.Errorf("warnings: %q", res.Warnings)
		}
		s.Prints("stat -c %u:%a d/own shared/f d/inside", "0:777 0:777 0:777")
		s.Changes("file", "path: d, recurse: true, owner: '4321'")
		s.Refuses("file", "path: d/sub, recurse: true, owner: '4321'", notFollowed)
		s.Refuses("file", "path: d/sub/, recurse: true, owner: '4321'", notFollowed)
		s.Refuses("file", "path: d/sub/., recurse: true, owner: '4321'", notFollowed)
		s.Prints("stat -c %u:%a private private/f", "0:755 0:644")
	})
}
