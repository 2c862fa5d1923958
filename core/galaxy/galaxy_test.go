package galaxy

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"shevek/core/value"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("got the error %v, want one with %q", err, text)
	}
}

func wantFile(t *testing.T, file, content string) {
	t.Helper()
	if data, err := os.ReadFile(file); err != nil || string(data) != content {
		t.Fatalf("%s has %q (%v), want %q", file, data, err, content)
	}
}

// member is a file with content, or a link to it.
type member struct {
	name, content string
	kind          byte
}

func tarball(members ...member) []byte {
	var b bytes.Buffer
	zip := gzip.NewWriter(&b)
	w := tar.NewWriter(zip)
	for _, m := range members {
		if m.kind != 0 {
			_ = w.WriteHeader(&tar.Header{Name: m.name, Typeflag: m.kind, Linkname: m.content})
			continue
		}
		_ = w.WriteHeader(&tar.Header{Name: m.name, Size: int64(len(m.content)), Mode: 0o644})
		_, _ = w.Write([]byte(m.content))
	}
	_ = cmp.Or(w.Close(), zip.Close())
	return b.Bytes()
}

func sum(data string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(data))) }

// collectionMembers is a built collection acme.NAME whose one file, README, has content.
func collectionMembers(name, version, content string) []member {
	files := fmt.Sprintf(`{"files": [{"name": "README", "ftype": "file", "chksum_sha256": %q}]}`, sum(content))
	manifest := fmt.Sprintf(`{"collection_info": {"namespace": "acme", "name": %q, "version": %q},
		"file_manifest_file": {"name": "FILES.json", "ftype": "file", "chksum_sha256": %q}}`, name, version, sum(files))
	return []member{{name: manifestFile, content: manifest}, {name: filesFile, content: files}, {name: "README", content: content}}
}

// hub serves every collection of the namespace acme in the same versions, one to a page.
type hub struct {
	versions   []string
	content    string                                        // of README, before the version
	onDownload func(http.ResponseWriter, *http.Request) bool // true if it has answered
}

func (h *hub) start(t *testing.T) *httptest.Server {
	mux := http.NewServeMux()
	archive := func(r *http.Request) []byte {
		return tarball(collectionMembers(r.PathValue("name"), r.PathValue("version"), h.content+r.PathValue("version"))...)
	}
	mux.HandleFunc("/api/{$}", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"available_versions": {"v3": "v3/"}}`) })
	mux.HandleFunc("/api/v3/collections/acme/{name}/versions/{$}", func(w http.ResponseWriter, r *http.Request) {
		page, next := len(r.FormValue("page")), []byte("null")
		if page+1 < len(h.versions) {
			next, _ = json.Marshal("?page=x" + r.FormValue("page"))
		}
		fmt.Fprintf(w, `{"data": [{"version": %q}], "links": {"next": %s}}`, h.versions[page], next)
	})
	mux.HandleFunc("/api/v3/collections/acme/{name}/versions/{version}/{$}", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"download_url": "/dist/%s/%s", "artifact": {"sha256": %q}}`, r.PathValue("name"), r.PathValue("version"), sum(string(archive(r))))
	})
	mux.HandleFunc("/dist/{name}/{version}", func(w http.ResponseWriter, r *http.Request) {
		if h.onDownload == nil || !h.onDownload(w, r) {
			_, _ = w.Write(archive(r))
		}
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server
}

func installer(address string) *Installer {
	return &Installer{Servers: []*Server{{Name: "test", URL: address}}, Web: &Server{}, Say: func(string, ...any) {}, Warn: func(*value.Problem) {}}
}

func collections(t *testing.T, specs ...string) (wanted []Collection) {
	for _, spec := range specs {
		c, err := ParseCollection(spec, nil)
		check(t, err)
		wanted = append(wanted, c)
	}
	return wanted
}

func readme(dir, name string) string {
	return filepath.Join(dir, "ansible_collections/acme", name, "README")
}
