package agent

import (
	"testing"

	"shevek/core/system"
)

func TestOnlyReads(t *testing.T) {
	for script, want := range map[string]bool{
		"grep -c = /etc/hosts":                               true,
		`/usr/bin/id -u "$USER" 2>/dev/null | wc -l || true`: true,
		"if [ -e /x ]; then cat </x; else echo no >&2; fi":   true,
		`echo "$(uname -r)"`:                                 true,
		"echo x >/etc/profile.d/x.sh":                        false,
		"echo x >&/etc/environment":                          false,
		"cat x | tee /etc/environment":                       false,
		`echo "$(umount /home)"`:                             false,
		"echo `umount /home`":                                false,
		"echo ${x:-$(umount /home)}":                         false,
		"cat <<END\n$(umount /home)\nEND":                    false,
		"PATH=/opt; grep x":                                  false,
		"./grep x":                                           false,
		"$program x":                                         false,
		"grep() { rm x; }; grep":                             false,
		"tail -f x &":                                        false,
		"while ! test -e /run/done; do true; done":           false,
		"sleep 5":     false,
		"cat <(rm x)": false,
		"cat 'x":      false,
	} {
		if got := onlyReads(system.Command{Argv: []string{"/bin/sh", "-c", script}}, nil); got != want {
			t.Errorf("%q: got %v", script, got)
		}
	}
	cat := system.Command{Argv: []string{"cat", ">x"}}
	if !onlyReads(cat, []string{"LANG=C"}) || onlyReads(cat, []string{"PATH=/opt"}) || onlyReads(cat, []string{"LD_PRELOAD=x.so"}) {
		t.Error("only a variable that chooses the code makes cat suspect")
	}
}
