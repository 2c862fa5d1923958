package scm_test

import (
	"net/http/cgi"
	"os"
	"os/exec"
	"strings"
	"testing"

	"shevek/core/module"
	"shevek/core/module/all"
	"shevek/core/module/internal/moduletest"
	"shevek/core/value"
)

// withUpstream runs a test beside the repository up, whose branch main has two commits.
func withUpstream(t *testing.T, test func(s moduletest.Scene)) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip(err)
	}
	config := t.TempDir() + "/config"
	moduletest.Must(t, os.WriteFile(config, []byte("[user]\nname = n\nemail = n@test\n"), 0o600))
	t.Setenv("GIT_CONFIG_GLOBAL", config)
	moduletest.InEachScene(t, "git init -qb main up; cd up; for n in 1 2; do echo $n >f; git add f; git commit -qm $n; git tag v$n; done", test)
}

func TestGitKeepsLocalCommits(t *testing.T) {
	withUpstream(t, func(s moduletest.Scene) {
		for _, kind := range []string{"version: HEAD", "version: main", "depth: 1", "depth: 1, version: main"} {
			options := "repo: " + s.Dir + "/up, dest: w, " + kind
			s.Changes("git", options)
			s.Sh("git -C w commit -q --allow-empty -m mine")
			s.Refuses("git", options, "Local commits exist")
			s.Sh("git -C up commit -q --allow-empty -m theirs")
			s.Refuses("git", options, "Local commits exist")
			s.Prints("git -C w log -1 --format=%s", "mine")
			s.Changes("git", options+", force: true")
			s.Prints("git -C w log -1 --format=%s; rm -rf w", "theirs")
		}
		options := "repo: " + s.Dir + "/up, dest: w, version: "
		s.Changes("git", options+"v1")
		s.Sh("git -C w commit -q --allow-empty -m detached")
		s.Refuses("git", options+"v2", "Local commits exist")
		s.Sh("git -C w branch saved")
		s.Changes("git", options+"v2")
	})
}

func TestGitFollowsARewrittenRemote(t *testing.T) {
	withUpstream(t, func(s moduletest.Scene) {
		for dest, kind := range map[string]string{"full": "version: main", "shallow": "depth: 1"} {
			options := "repo: " + s.Dir + "/up, dest: " + dest + ", " + kind
			s.Sh("git -C up commit -q --allow-empty -m first-" + dest)
			s.Changes("git", options)
			for _, step := range []string{"git -C up commit -q --allow-empty --amend -m a-$1", "git -C up commit -q --allow-empty --amend -m b-$1; git -C $1 fetch -q"} {
				s.Sh("set " + dest + "; " + step)
				s.Changes("git", options)
			}
			// A commit that was pushed to a URL is on the remote, though the checkout does not know it.
			s.Sh("git -C " + dest + " commit -q --allow-empty -m mine; git -C up pull -q ../" + dest + " main")
			s.Leaves("git", options)
		}
	})
}

func TestGitKeepsUntrackedFiles(t *testing.T) {
	withUpstream(t, func(s moduletest.Scene) {
		options := "repo: " + s.Dir + "/up, dest: w"
		s.Changes("git", options)
		s.Sh("mkdir w/d; echo mine >w/d/config; cd up; mkdir d; echo theirs >d/other; git add d; git commit -qm other")
		s.Changes("git", options)
		s.Sh("cd up; echo theirs >d/config; git add d; git commit -qm config; git tag v3")
		s.Refuses("git", options, "d/config is not tracked")
		s.Refuses("git", options+", version: v3", "d/config is not tracked")
		s.Prints("cat w/d/config", "mine")
		s.Changes("git", options+", force: true")
	})
}

func TestGitPasswordIsOnNoCommandLine(t *testing.T) {
	withUpstream(t, func(s moduletest.Scene) {
		git, _ := exec.LookPath("git")
		repo := moduletest.PasswordServer(s.T, &cgi.Handler{Path: git, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + s.Dir, "GIT_HTTP_EXPORT_ALL=1"}}) + "/up"
		options := `dest: w, repo: "` + repo + `"`
		s.Changes("git", options)
		s.Leaves("git", options)
		s.Prints("git -C w config remote.origin.url; stat -c %a w/.git/config", repo+" 600")
		s.Sh("git -C w remote set-url origin http://me:old@unused.invalid/up")
		s.Changes("git", options)
		s.Prints("git -C w config remote.origin.url", repo)
	})
}

func TestPasswordOfARepositoryIsHidden(t *testing.T) {
	sys, _ := moduletest.WithProgram(t, "git", `echo "cannot $*" >&2; exit 128`)
	for _, password := range []string{"hunter2", "hunter2%40x", "hunter2%", "hunter2^x"} {
		res, err := all.Modules().Run(t.Context(), sys, module.Call{Name: "git", Args: moduletest.Args(t, "{dest: d, repo: 'https://me:"+password+"@git.invalid/r'}")})
		if shown := value.Repr(res.Data) + value.Repr(res.Invocation); err != nil || !strings.Contains(shown, "cannot") || strings.Contains(shown, "hunter2") {
			t.Errorf("%s: got %v, %s", password, err, shown)
		}
	}
}

// oldGit stands in for git 1.8.3: it lacks the later options and GIT_SSH_COMMAND, and its fetch --tags brings no branch.
const oldGit = `#!/bin/sh
unset GIT_SSH_COMMAND
case " $* " in
" --version ") exec echo git version 1.8.3.1 ;;
*" -C "* | *" --no-optional-locks "* | *" --no-show-signature "* | *" --exclude="* | *" --git-path "*) exit 129 ;;
" fetch --tags origin ") exec git fetch origin "refs/tags/*:refs/tags/*" ;;
esac
exec git "$@"
`

func TestOldGit(t *testing.T) {
	ssh := t.TempDir() + "/ssh"
	moduletest.Must(t, os.WriteFile(ssh, []byte("#!/bin/sh\necho \"ssh got $*\" >&2; exit 255\n"), 0o755))
	t.Setenv("GIT_SSH", ssh)
	withUpstream(t, func(s moduletest.Scene) {
		moduletest.Must(s.T, os.WriteFile(s.Dir+"/old", []byte(oldGit), 0o755))
		old := "executable: " + s.Dir + "/old, "
		options := old + "dest: w, depth: 1, repo: " + s.Dir + "/up"
		s.Changes("git", options)
		s.Leaves("git", options)
		s.Sh("git -C up commit -q --allow-empty -m theirs")
		s.Changes("git", options)
		s.Prints("git -C w log --format=%s", "theirs 2 1")
		s.Sh("git -C w commit -q --allow-empty -m mine")
		s.Refuses("git", options, "Local commits exist")
		s.Refuses("git", old+"dest: s, key_file: /a b, repo: 'ssh://localhost/r'", "ssh got -o BatchMode=yes -i /a b")
	})
}

func TestGitForeseesAnUnknownVersion(t *testing.T) {
	withUpstream(t, func(s moduletest.Scene) {
		options := "clone: false, repo: " + s.Dir + "/up, version: "
		s.Refuses("git", options+"nothing", "couldn't find remote ref nothing")
		for _, version := range []string{"v1", "main", "main~1", "origin/main", "refs/heads/main", s.Sh("git -C up rev-parse --short HEAD")} {
			s.Changes("git", options+version)
		}
	})
}
