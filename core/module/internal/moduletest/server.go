package moduletest

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// PasswordServer asks for the password hunter2@', and fails the test if a process shows it.
func PasswordServer(t *testing.T, next http.Handler) (urlWithPassword string) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		lines, _ := filepath.Glob("/proc/[0-9]*/cmdline")
		for _, path := range lines {
			if line, _ := os.ReadFile(path); bytes.Contains(line, []byte("hunter2")) && bytes.Contains(line, []byte(r.Host)) {
				t.Errorf("the process list has %q", line)
			}
		}
		if user, password, _ := r.BasicAuth(); user != "me" || password != "hunter2@'" {
			w.Header().Set("WWW-Authenticate", `Basic realm="r"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return strings.Replace(server.URL, "://", "://me:hunter2%40'@", 1)
}
