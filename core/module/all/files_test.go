package all_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"shevek/core/module"
	"shevek/core/module/all"
	"shevek/core/system"
	"shevek/core/system/systemtest"
	"shevek/core/value"
)

// onEachSystem runs a test in an empty folder, on the OS and through a shell.
func onEachSystem(t *testing.T, test func(t *testing.T, dir string, run func(name, options string, up *module.Upload) module.Result)) {
	for name, node := range map[string]system.Node{"os": system.NewOS(), "shell": systemtest.LocalShell(t, "/bin/sh")} {
		t.Run(name, func(t *testing.T) {
			dir, scratch := t.TempDir(), t.TempDir()
			test(t, dir, func(name, options string, up *module.Upload) module.Result {
				t.Helper()
				call := module.Call{Name: name, Args: args(t, "{"+options+"}"), Upload: up, RemoteTmp: scratch}
				res, err := all.Modules().Run(t.Context(), node.System(system.Context{Dir: dir, Env: []string{"no_proxy=*"}}), call)
				if left := names(scratch); err != nil || left != "" {
					t.Fatalf("%s: %v, and left %q in its scratch folder", name, err, left)
				}
				return res
			})
		})
	}
}

func names(dir string) string {
	var list []string
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		list = append(list, e.Name())
	}
	return strings.Join(list, " ")
}

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := cmp.Or(errs...); err != nil {
		t.Fatal(err)
	}
}

// tarOf and zipOf make archives of small files. In a tar, "NAME -> TARGET" is a link.
func tarOf(t *testing.T, members ...string) *module.Upload {
	var b bytes.Buffer
	w := tar.NewWriter(&b)
	for _, member := range members {
		header := &tar.Header{Name: member, Mode: 0o644}
		if name, target, isLink := strings.Cut(member, " -> "); isLink {
			header = &tar.Header{Name: name, Linkname: target, Typeflag: tar.TypeSymlink}
		}
		must(t, w.WriteHeader(header))
	}
	must(t, w.Close())
	return upload(b.String())
}

func zipOf(t *testing.T, member string) *module.Upload {
	var b bytes.Buffer
	w := zip.NewWriter(&b)
	_, err := w.Create(member)
	must(t, err, w.Close())
	return upload(b.String())
}

func TestArchiveStaysInsideDest(t *testing.T) {
	onEachSystem(t, func(t *testing.T, dir string, run func(string, string, *module.Upload) module.Result) {
		outside := filepath.Join(dir, "outside")
		must(t, os.Mkdir(dir+"/dest", 0o755), os.Mkdir(outside, 0o755), os.Symlink("../outside", dir+"/dest/planted"))
		for name, archive := range map[string]*module.Upload{
			"dots": tarOf(t, "../outside/x"), "dots in a zip": zipOf(t, "../outside/x"),
			"a link that is there": tarOf(t, "planted/x"), "a link that is there, from a zip": zipOf(t, "planted/x"),
			"its own link": tarOf(t, "own -> ../outside", "own/x"), "an absolute name": tarOf(t, outside+"/x"),
		} {
			res := run("unarchive", "src: a, dest: dest, mode: '0700'", archive)
			info, _ := os.Stat(outside)
			if names(outside) != "" || info.Mode().Perm() == 0o700 || res.Failed == (name == "an absolute name") {
				t.Errorf("%s: outside has %q and mode %v: %s", name, names(outside), info.Mode(), value.Repr(res.Data))
			}
		}
	})
}

func TestShortDownloadLeavesTheOldFile(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "8")
		_, _ = io.WriteString(w, "half")
	}))
	defer server.Close()
	onEachSystem(t, func(t *testing.T, dir string, run func(string, string, *module.Upload) module.Result) {
		must(t, os.WriteFile(dir+"/f", []byte("old"), 0o644))
		for _, name := range []string{"get_url", "uri"} {
			res := run(name, "dest: f, url: '"+server.URL+"'", nil)
			if kept, _ := os.ReadFile(dir + "/f"); !res.Failed || string(kept) != "old" || names(dir) != "f" {
				t.Errorf("%s: %s, and left %q in %s", name, value.Repr(res.Data), kept, names(dir))
			}
		}
	})
}

func treeOf(sent string, files ...string) *module.Upload {
	tree := &module.Tree{Open: func([]int) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(sent)), nil }}
	for _, name := range files {
		tree.Entries = append(tree.Entries, module.TreeEntry{Name: name, Size: 1, SHA1: upload("x").SHA1})
	}
	return &module.Upload{Tree: tree}
}

func TestTreeIsInstalledOnlyWhenWhole(t *testing.T) {
	onEachSystem(t, func(t *testing.T, dir string, run func(string, string, *module.Upload) module.Result) {
		files := []string{"-a", "b c", "new\nline", "q'\"", "\xff"}
		must(t, os.WriteFile(dir+"/-a", []byte("old"), 0o644))
		for _, sent := range []string{"xxx", "xxxyx"} {
			res := run("copy", "dest: .", treeOf(sent, files...))
			if kept, _ := os.ReadFile(dir + "/-a"); !res.Failed || string(kept) != "old" || names(dir) != "-a" {
				t.Errorf("%s: %s, and left %q in %q", sent, value.Repr(res.Data), kept, names(dir))
			}
		}
		if res := run("copy", "dest: .", treeOf("xxxxx", files...)); !res.Changed || names(dir) != strings.Join(files, " ") {
			t.Errorf("%s, and left %q", value.Repr(res.Data), names(dir))
		}
	})
}

// Ansible joins the two lines, and so loses the key.
func TestKnownHostGetsALineOfItsOwn(t *testing.T) {
	onEachSystem(t, func(t *testing.T, dir string, run func(string, string, *module.Upload) module.Result) {
		must(t, os.WriteFile(dir+"/k", []byte("# no newline"), 0o644))
		run("known_hosts", "path: k, name: h, key: h ssh-rsa AAAA", nil)
		if got, _ := os.ReadFile(dir + "/k"); string(got) != "# no newline\nh ssh-rsa AAAA\n" {
			t.Errorf("got %q", got)
		}
	})
}

func TestRoundTripsOfConvergedFileTasks(t *testing.T) {
	sys := &counter{System: system.NewOS().System(system.Context{Dir: t.TempDir()})}
	for _, task := range []struct {
		name, options string
		trips         int
	}{
		{"copy", "dest: d, mode: '0600'", 1},
		{"blockinfile", "path: f, block: x, create: true, mode: '0600'", 1},
		{"replace", "path: f, regexp: x, replace: z", 1},
		{"ini_file", "path: i, section: s, option: o, value: v, mode: '0600'", 1},
		{"known_hosts", "path: k, name: h, key: h ssh-rsa AAAA", 1},
		{"slurp", "src: f", 1},
		{"assemble", "src: d, dest: all", 2},
		{"find", "paths: d", 2},
		{"get_url", fmt.Sprintf("url: unused, dest: d/a, checksum: 'sha1:%s'", upload("x").SHA1), 1},
	} {
		call := module.Call{Name: task.name, Args: args(t, "{"+task.options+"}")}
		if task.name == "copy" {
			call.Upload = treeOf("xx", "a", "b")
		}
		for round := range 2 {
			sys.trips = 0
			res, err := all.Modules().Run(t.Context(), sys, call)
			if err != nil || res.Failed || round == 1 && (res.Changed || sys.trips != task.trips) {
				t.Errorf("%s, round %d: %d round trips, %s, %v", task.name, round, sys.trips, value.Repr(res.Data), err)
			}
		}
	}
}

func TestRepeatedRepoSectionLosesNothing(t *testing.T) {
	onEachSystem(t, func(t *testing.T, dir string, run func(string, string, *module.Upload) module.Result) {
		must(t, os.WriteFile(dir+"/r.repo", []byte("[a]\ngpgcheck=1\n[a]\nenabled=1\n[b]\n"), 0o644))
		res := run("yum_repository", "name: b, file: r, reposdir: ., state: absent", nil)
		if got, _ := os.ReadFile(dir + "/r.repo"); string(got) != "[a]\ngpgcheck = 1\nenabled = 1\n\n" {
			t.Errorf("got %q after %s", got, value.Repr(res.Data))
		}
	})
}
