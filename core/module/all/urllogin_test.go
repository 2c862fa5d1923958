package all_test

import (
	"net/http"
	"os/exec"
	"testing"

	"shevek/core/system"
)

func TestPipPasswordsAreOnNoCommandLine(t *testing.T) {
	const pip = `printf '%s\n' '#!/bin/sh' '[ $1 = list ] && exit; for last; do :; done' 'echo "${*%% -r *}" $PIP_INDEX_URL $(stat -c %a $last) $(cat $last) >seen' >pip; chmod +x pip`
	inEachScene(t, pip, func(s scene) {
		s.leaves("pip", "executable: "+s.dir+"/pip, chdir: "+s.dir+", name: [plain, 'git+https://u:pw@h/r#egg=r'], "+
			"extra_args: '-i https://u:pw@a/ --extra-index-url=https://u:pw@b/ -f https://c/'")
		s.prints(`sed 's| -r [^ ]*||' seen`,
			"install -f https://c/ plain https://u:pw@a/ 600 --extra-index-url https://u:pw@b/ git+https://u:pw@h/r#egg=r")
	})
}

func TestSubversionPasswordIsOnNoCommandLine(t *testing.T) {
	inEachScene(t, `printf '%s\n' '#!/bin/sh' 'echo "$@" $(cat) >seen' >svn; chmod +x svn`, func(s scene) {
		s.leaves("subversion", "executable: ./svn, repo: 'https://me:p%40ss@h/r', checkout: false, update: false")
		s.prints("cat seen", "--non-interactive --no-auth-cache --trust-server-cert --username me --password-from-stdin info https://h/r p@ss")
	})
}

func TestDebPasswordIsOnNoCommandLine(t *testing.T) {
	if _, err := exec.LookPath("apt-get"); err != nil {
		t.Skip(err)
	}
	s := sceneOn(t, system.NewOS())
	s.refuses("apt", `deb: "`+passwordServer(s.T, http.NotFoundHandler())+`/a.deb"`, "HTTP Error 404")
}
