package galaxy

import (
	"archive/tar"
	"context"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"shevek/core/value"
)

func TestArchiveStaysInItsFolder(t *testing.T) {
	link := func(name, target string) member { return member{name, target, tar.TypeSymlink} }
	for name, test := range map[string]struct {
		members []member
		want    string
	}{
		"dots":             {[]member{{name: "../../../../outside/file", content: "x"}}, "outside its folder"},
		"absolute":         {[]member{{name: "OUTSIDE/file", content: "x"}}, "outside its folder"},
		"link":             {[]member{link("a", "../../../../outside")}, "leads outside"},
		"absolute link":    {[]member{link("a", "OUTSIDE/file")}, "leads outside"},
		"dangling link":    {[]member{link("a", "none/../../x")}, "leads outside"},
		"chain of links":   {[]member{link("d/up", ".."), link("a", "d/up/..")}, "leads outside"},
		"file behind link": {[]member{link("a", "OUTSIDE"), {name: "a/file", content: "x"}}, "cannot unpack"},
		"link behind link": {[]member{link("a", "OUTSIDE"), link("a/new", "x")}, "cannot unpack"},
		"hard link":        {[]member{{"a", "OUTSIDE/file", tar.TypeLink}, {name: "a", content: "x"}}, "cannot unpack"},
		"pipe":             {[]member{{"a", "", tar.TypeFifo}}, "device or a pipe"},
	} {
		t.Run(name, func(t *testing.T) {
			top := t.TempDir()
			outside, archive := filepath.Join(top, "outside"), filepath.Join(top, "a.tar.gz")
			check(t, os.Mkdir(outside, 0o755))
			check(t, os.WriteFile(outside+"/file", []byte("mine"), 0o644))
			members := append(collectionMembers("a", "1.0.0", ""), member{name: "meta/main.yml", content: "a: 1"})
			for _, m := range test.members {
				members = append(members, member{strings.Replace(m.name, "OUTSIDE", outside, 1), strings.Replace(m.content, "OUTSIDE", outside, 1), m.kind})
			}
			check(t, os.WriteFile(archive, tarball(members...), 0o644))
			in := installer("")
			var warning error
			in.Warn = func(p *value.Problem) { warning = p }
			wantError(t, in.InstallCollections(t.Context(), collections(t, archive), []string{top + "/c"}), test.want)
			wantError(t, in.InstallRoles(t.Context(), []Role{{Name: "a", Source: archive, Version: value.Null{}}}, top+"/r/r"), "--ignore-errors")
			wantError(t, warning, test.want)
			wantFile(t, outside+"/file", "mine")
			var left []string
			check(t, walk(top, func(name string, _ fs.DirEntry) error { left = append(left, name); return nil }))
			if got := strings.Join(left, " "); got != "a.tar.gz c c/ansible_collections outside outside/file r r/r" {
				t.Errorf("on disk: %s", got)
			}
		})
	}
}

func TestDependencyCannotNameAnotherFolder(t *testing.T) {
	top := t.TempDir()
	meta := fmt.Sprintf("dependencies: [{src: %s/a.tar.gz, name: ../escaped}]", top)
	check(t, os.WriteFile(top+"/a.tar.gz", tarball(member{name: "meta/main.yml", content: meta}), 0o644))
	wantError(t, installer("").InstallRoles(t.Context(), []Role{{Name: "a", Source: top + "/a.tar.gz", Version: value.Null{}}}, top+"/r"), "--ignore-errors")
	if !isDir(top+"/r/a") || isDir(top+"/escaped") {
		t.Error("want the role, and not its dependency")
	}
}

func TestDamagedCollection(t *testing.T) {
	whole := collectionMembers("a", "1.0.0", "one")
	for want, data := range map[string][]byte{
		"Checksum mismatch for 'README'": tarball(whole[0], whole[1], member{name: "README", content: "two"}),
		"lacks 'README'":                 tarball(whole[:2]...),
		"not a whole tar archive":        tarball(whole...)[:len(tarball(whole...))-4],
		"as namespace and name":          tarball(collectionMembers("../b", "1.0.0", "")...),
	} {
		file := filepath.Join(t.TempDir(), "a.tar.gz")
		check(t, os.WriteFile(file, data, 0o644))
		wantError(t, installer("").InstallCollections(t.Context(), collections(t, file), []string{t.TempDir()}), want)
	}
}

func TestBrokenInstallLeavesTheOldVersions(t *testing.T) {
	for name, fault := range map[string]func(interrupt func(), r *http.Request){
		"interrupted": func(interrupt func(), r *http.Request) { interrupt(); <-r.Context().Done() },
		"silent":      func(_ func(), r *http.Request) { <-r.Context().Done() },
		"cut off":     func(func(), *http.Request) {},
	} {
		t.Run(name, func(t *testing.T) {
			ctx, interrupt := context.WithCancel(t.Context())
			defer interrupt()
			h := &hub{versions: []string{"1.0.0", "2.0.0"}, onDownload: func(w http.ResponseWriter, r *http.Request) bool {
				if r.URL.Path != "/dist/b/2.0.0" {
					return false
				}
				fmt.Fprint(w, "\x1f\x8b")
				_ = http.NewResponseController(w).Flush()
				fault(interrupt, r)
				return true
			}}
			address, dir := h.start(t).URL, t.TempDir()
			check(t, os.MkdirAll(filepath.Join(dir, "ansible_collections", stagePrefix+"killed/1"), 0o755))
			check(t, installer(address).InstallCollections(ctx, collections(t, "acme.a:1.0.0", "acme.b:1.0.0"), []string{dir}))
			in := installer(address)
			in.Upgrade, in.Servers[0].Timeout = true, time.Second
			if err := in.InstallCollections(ctx, collections(t, "acme.a", "acme.b"), []string{dir}); err == nil {
				t.Fatal("no error")
			}
			wantFile(t, readme(dir, "a"), "1.0.0")
			wantFile(t, readme(dir, "b"), "1.0.0")
			if left, _ := filepath.Glob(filepath.Join(dir, "ansible_collections", stagePrefix+"*")); left != nil {
				t.Errorf("left behind: %v", left)
			}
		})
	}
}

func TestDownloadsOverlapAndAreRetried(t *testing.T) {
	var arrived atomic.Int32
	all := make(chan struct{})
	h := &hub{versions: []string{"1.0.0"}, onDownload: func(w http.ResponseWriter, r *http.Request) bool {
		n := arrived.Add(1)
		if n == 3 {
			close(all)
		}
		select {
		case <-all:
		case <-r.Context().Done():
		}
		if n == 1 {
			w.WriteHeader(http.StatusTooManyRequests)
		}
		return n == 1
	}}
	in, dir := installer(h.start(t).URL), t.TempDir()
	in.Servers[0].Timeout = 20 * time.Second
	check(t, in.InstallCollections(t.Context(), collections(t, "acme.a", "acme.b", "acme.c"), []string{dir}))
	wantFile(t, readme(dir, "c"), "1.0.0")
}

func TestLockRepeatsAnInstall(t *testing.T) {
	h := &hub{versions: []string{"1.0.0"}}
	server, file, first, second := h.start(t), filepath.Join(t.TempDir(), "lock.yml"), t.TempDir(), t.TempDir()
	install := func(dir string, specs ...string) (err error) {
		in := installer(server.URL)
		in.Lock, err = ReadLock(file)
		check(t, err)
		if err = in.InstallCollections(t.Context(), collections(t, specs...), []string{dir}); in.Lock.Changed {
			text, _ := in.Lock.Text()
			check(t, os.WriteFile(file, []byte(text), 0o644))
		}
		return err
	}
	check(t, install(first, "acme.a"))
	h.versions = append(h.versions, "2.0.0")
	check(t, install(second, "acme.a"))
	wantFile(t, readme(second, "a"), "1.0.0")
	check(t, os.WriteFile(readme(second, "a"), []byte("edited"), 0o644))
	wantError(t, install(second, "acme.a"), "has local work")
	wantFile(t, readme(second, "a"), "edited")
	check(t, os.Remove(readme(second, "a")))
	check(t, install(second, "acme.a"))
	wantFile(t, readme(second, "a"), "1.0.0")
	wantError(t, install(second, "acme.a:>=2.0.0"), "does not have acme.a:>=2.0.0")
	wantError(t, install(second, "acme.b"), "does not have acme.b")
	h.content = "republished"
	wantError(t, install(t.TempDir(), "acme.a"), "is not what the lock file")
	server.Close()
	check(t, install(first, "acme.a"))
}

func TestLogins(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			fmt.Fprintf(w, `{"access_token": "%s/%s/%s%s"}`, r.FormValue("grant_type"), r.FormValue("client_id"), r.FormValue("refresh_token"), r.FormValue("client_secret"))
		} else {
			fmt.Fprintf(w, "%q", r.Header.Get("Authorization"))
		}
	}))
	defer server.Close()
	for want, s := range map[string]*Server{
		"":                                      {},
		"Token t":                               {Token: "t"},
		"Basic dTpw":                            {Username: "u", Password: "p"},
		"Bearer refresh_token/cloud-services/t": {Token: "t", AuthURL: server.URL},
		"Bearer client_credentials/c/s":         {ClientID: "c", ClientSecret: "s", AuthURL: server.URL},
	} {
		var got string
		if check(t, s.getJSON(t.Context(), server.URL, &got)); got != want {
			t.Errorf("sent %q, want %q", got, want)
		}
	}
}

func TestMalformedAddressKeepsItsPassword(t *testing.T) {
	for _, password := range []string{"hush/hush", "hush%hush", "hush#hush"} {
		err := (&Server{}).download(t.Context(), "https://me:"+password+"@example.invalid/a.tar.gz", filepath.Join(t.TempDir(), "a"), "")
		if wantError(t, err, "https://example.invalid/a.tar.gz"); strings.Contains(err.Error(), "hush") {
			t.Errorf("the password is shown: %v", err)
		}
	}
}

func TestEditedCopyIsBuiltAgain(t *testing.T) {
	source, first, second := t.TempDir(), t.TempDir(), t.TempDir()
	check(t, os.WriteFile(source+"/galaxy.yml", []byte("{namespace: acme, name: a, version: null, readme: README, authors: [x]}"), 0o644))
	check(t, installer("").InstallCollections(t.Context(), collections(t, source), []string{first}))
	check(t, os.WriteFile(readme(first, "a"), []byte("edited"), 0o644))
	copied, in := filepath.Dir(readme(first, "a")), installer("")
	check(t, in.InstallCollections(t.Context(), collections(t, copied), []string{second}))
	check(t, settle(filepath.Dir(readme(second, "a"))))
	wantFile(t, readme(second, "a"), "edited")
	in.Force = true
	wantError(t, in.InstallCollections(t.Context(), collections(t, copied), []string{first}), "its own source")
}
