package packages

import (
	"math/rand/v2"
	"os/exec"
	"testing"
)

func TestVersionsCompareAsInDpkg(t *testing.T) {
	if _, err := exec.LookPath("dpkg"); err != nil {
		t.Skip(err)
	}
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	version := func() string {
		piece := func() string { return pick("", "", "0", "01", "10", ".", "~", "+", "a", "Z") }
		return pick("", "", "", "0:", "1:") + "1" + piece() + piece() + pick("", "-0", "-1"+piece())
	}
	for range 150 {
		a, b := version(), version()
		relation := [...]string{"lt", "eq", "gt"}[compareVersions(a, b)+1]
		if out, err := exec.Command("dpkg", "--compare-versions", a, relation, b).CombinedOutput(); err != nil {
			t.Errorf("dpkg denies %s %s %s: %s", a, relation, b, out)
		}
	}
}
