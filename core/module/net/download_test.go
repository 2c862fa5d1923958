package net_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"

	"shevek/core/module"
	"shevek/core/module/internal/moduletest"
	"shevek/core/system"
	"shevek/core/value"
)

func TestShortDownloadLeavesTheOldFile(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "8")
		_, _ = io.WriteString(w, "half")
	}))
	defer server.Close()
	moduletest.OnEachSystem(t, func(t *testing.T, dir string, run func(string, string, *module.Upload) module.Result) {
		moduletest.Must(t, os.WriteFile(dir+"/f", []byte("old"), 0o644))
		for _, name := range []string{"get_url", "uri"} {
			res := run(name, "dest: f, url: '"+server.URL+"'", nil)
			if kept, _ := os.ReadFile(dir + "/f"); !res.Failed || string(kept) != "old" || moduletest.Names(dir) != "f" {
				t.Errorf("%s: %s, and left %q in %s", name, value.Repr(res.Data), kept, moduletest.Names(dir))
			}
		}
	})
}

func TestUnmodifiedDownloadGetsItsMode(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNotModified) }))
	defer server.Close()
	s := moduletest.SceneOn(t, system.NewOS())
	s.Sh("echo key >f; chmod 644 f")
	options := "dest: f, mode: '0600', url: '" + server.URL + "'"
	s.Changes("get_url", options)
	s.Leaves("get_url", options)
	s.Prints("stat -c %a f", "600")
}

func TestEndlessAnswerIsRefused(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		piece := make([]byte, 1<<20)
		for {
			if _, err := w.Write(piece); err != nil {
				return
			}
		}
	}))
	defer server.Close()
	s := moduletest.SceneOn(t, system.NewOS())
	s.Refuses("uri", "return_content: true, url: '"+server.URL+"'", "endless or longer than 256 MiB")
	s.Refuses("get_url", "dest: f, url: '"+server.URL+"', checksum: 'sha1:"+server.URL+"'", "endless or longer than 256 MiB")
}
