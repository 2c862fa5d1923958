package all_test

import (
	"bytes"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// withUpstream runs a test beside the repository up, whose branch main has two commits.
func withUpstream(t *testing.T, test func(s scene)) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip(err)
	}
	config := t.TempDir() + "/config"
	must(t, os.WriteFile(config, []byte("[user]\nname = n\nemail = n@test\n"), 0o600))
	t.Setenv("GIT_CONFIG_GLOBAL", config)
	inEachScene(t, "git init -qb main up; cd up; for n in 1 2; do echo $n >f; git add f; git commit -qm $n; git tag v$n; done", test)
}

func TestGitKeepsLocalCommits(t *testing.T) {
	withUpstream(t, func(s scene) {
		for _, kind := range []string{"version: HEAD", "version: main", "depth: 1", "depth: 1, version: main"} {
			options := "repo: " + s.dir + "/up, dest: w, " + kind
			s.changes("git", options)
			s.sh("git -C w commit -q --allow-empty -m mine")
			s.refuses("git", options, "Local commits exist")
			s.sh("git -C up commit -q --allow-empty -m theirs")
			s.refuses("git", options, "Local commits exist")
			s.prints("git -C w log -1 --format=%s", "mine")
			s.changes("git", options+", force: true")
			s.prints("git -C w log -1 --format=%s; rm -rf w", "theirs")
		}
		options := "repo: " + s.dir + "/up, dest: w, version: "
		s.changes("git", options+"v1")
		s.sh("git -C w commit -q --allow-empty -m detached")
		s.refuses("git", options+"v2", "Local commits exist")
		s.sh("git -C w branch saved")
		s.changes("git", options+"v2")
	})
}

func TestGitFollowsARewrittenRemote(t *testing.T) {
	withUpstream(t, func(s scene) {
		for dest, kind := range map[string]string{"full": "version: main", "shallow": "depth: 1"} {
			options := "repo: " + s.dir + "/up, dest: " + dest + ", " + kind
			s.sh("git -C up commit -q --allow-empty -m first-" + dest)
			s.changes("git", options)
			for _, step := range []string{"git -C up commit -q --allow-empty --amend -m a-$1", "git -C up commit -q --allow-empty --amend -m b-$1; git -C $1 fetch -q"} {
				s.sh("set " + dest + "; " + step)
				s.changes("git", options)
			}
			// A commit that was pushed to a URL is on the remote, though the checkout does not know it.
			s.sh("git -C " + dest + " commit -q --allow-empty -m mine; git -C up pull -q ../" + dest + " main")
			s.leaves("git", options)
		}
	})
}

func TestGitKeepsUntrackedFiles(t *testing.T) {
	withUpstream(t, func(s scene) {
		options := "repo: " + s.dir + "/up, dest: w"
		s.changes("git", options)
		s.sh("mkdir w/d; echo mine >w/d/config; cd up; mkdir d; echo theirs >d/other; git add d; git commit -qm other")
		s.changes("git", options)
		s.sh("cd up; echo theirs >d/config; git add d; git commit -qm config; git tag v3")
		s.refuses("git", options, "d/config is not tracked")
		s.refuses("git", options+", version: v3", "d/config is not tracked")
		s.prints("cat w/d/config", "mine")
		s.changes("git", options+", force: true")
	})
}

// passwordServer asks for the password hunter2@', and fails the test if a process shows it.
func passwordServer(t *testing.T, next http.Handler) (urlWithPassword string) {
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

func TestGitPasswordIsOnNoCommandLine(t *testing.T) {
	withUpstream(t, func(s scene) {
		git, _ := exec.LookPath("git")
		repo := passwordServer(s.T, &cgi.Handler{Path: git, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + s.dir, "GIT_HTTP_EXPORT_ALL=1"}}) + "/up"
		options := `dest: w, repo: "` + repo + `"`
		s.changes("git", options)
		s.leaves("git", options)
		s.prints("git -C w config remote.origin.url; stat -c %a w/.git/config", repo+" 600")
		s.sh("git -C w remote set-url origin http://me:old@unused.invalid/up")
		s.changes("git", options)
		s.prints("git -C w config remote.origin.url", repo)
	})
}
