package archives_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"shevek/core/module"
	"shevek/core/module/internal/moduletest"
	"shevek/core/value"
)

// tarOf and zipOf make archives of small files. In a tar, "NAME -> TARGET" is a link.
func tarOf(t *testing.T, members ...string) *module.Upload {
	var b bytes.Buffer
	w := tar.NewWriter(&b)
	for _, member := range members {
		header := &tar.Header{Name: member, Mode: 0o644}
		if name, target, isLink := strings.Cut(member, " -> "); isLink {
			header = &tar.Header{Name: name, Linkname: target, Typeflag: tar.TypeSymlink}
		}
		moduletest.Must(t, w.WriteHeader(header))
	}
	moduletest.Must(t, w.Close())
	return moduletest.Upload(b.String())
}

func zipOf(t *testing.T, member string) *module.Upload {
	var b bytes.Buffer
	w := zip.NewWriter(&b)
	_, err := w.Create(member)
	moduletest.Must(t, err, w.Close())
	return moduletest.Upload(b.String())
}

func TestArchiveStaysInsideDest(t *testing.T) {
	moduletest.OnEachSystem(t, func(t *testing.T, dir string, run func(string, string, *module.Upload) module.Result) {
		outside := filepath.Join(dir, "outside")
		moduletest.Must(t, os.Mkdir(dir+"/dest", 0o755), os.Mkdir(outside, 0o755), os.Symlink("../outside", dir+"/dest/planted"))
		for name, archive := range map[string]*module.Upload{
			"dots": tarOf(t, "../outside/x"), "dots in a zip": zipOf(t, "../outside/x"),
			"a link that is there": tarOf(t, "planted/x"), "a link that is there, from a zip": zipOf(t, "planted/x"),
			"its own link": tarOf(t, "own -> ../outside", "own/x"), "an absolute name": tarOf(t, outside+"/x"),
		} {
			res := run("unarchive", "src: a, dest: dest, mode: '0700'", archive)
			info, _ := os.Stat(outside)
			if moduletest.Names(outside) != "" || info.Mode().Perm() == 0o700 || res.Failed == (name == "an absolute name") {
				t.Errorf("%s: outside has %q and mode %v: %s", name, moduletest.Names(outside), info.Mode(), value.Repr(res.Data))
			}
		}
	})
}

func TestUnarchiveWithNothingToUnpackFails(t *testing.T) {
	moduletest.InEachScene(t, "mkdir out d; touch d/f; tar cf d.tar d", func(s moduletest.Scene) {
		s.Refuses("unarchive", "src: d.tar, dest: out, extra_opts: [--strip-components=2]", "found no files")
		s.Refuses("unarchive", "src: d.tar, dest: out, exclude: ['*']", "found no files")
		s.Refused(s.Run("unarchive", "src: z, dest: out, include: [other]", zipOf(s.T, "f")), "Failed to find handler")
	})
}
