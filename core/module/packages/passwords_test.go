package packages_test

import (
	"net/http"
	"os/exec"
	"testing"

	"shevek/core/module/internal/moduletest"
	"shevek/core/system"
)

func TestPipPasswordsAreOnNoCommandLine(t *testing.T) {
	const pip = `printf '%s\n' '#!/bin/sh' '[ $1 = list ] && exit; for last; do :; done' 'echo "${*%% -r *}" $PIP_INDEX_URL $(stat -c %a $last) $(cat $last) >seen' >pip; chmod +x pip`
	moduletest.InEachScene(t, pip, func(s moduletest.Scene) {
		s.Leaves("pip", "executable: "+s.Dir+"/pip, chdir: "+s.Dir+", name: [plain, 'git+https://u:pw@h/r#egg=r'], "+
			"extra_args: '-i https://u:pw@a/ --extra-index-url=https://u:pw@b/ -f https://c/'")
		s.Prints(`sed 's| -r [^ ]*||' seen`,
			"install -f https://c/ plain https://u:pw@a/ 600 --extra-index-url https://u:pw@b/ git+https://u:pw@h/r#egg=r")
	})
}

func TestDebPasswordIsOnNoCommandLine(t *testing.T) {
	if _, err := exec.LookPath("apt-get"); err != nil {
		t.Skip(err)
	}
	s := moduletest.SceneOn(t, system.NewOS())
	s.Refuses("apt", `deb: "`+moduletest.PasswordServer(s.T, http.NotFoundHandler())+`/a.deb"`, "HTTP Error 404")
}
