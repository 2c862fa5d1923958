package packages_test

import (
	"os"
	"testing"

	"shevek/core/module"
	"shevek/core/module/all"
	"shevek/core/module/internal/moduletest"
	"shevek/core/value"
)

func TestForcedDiversionSparesAFolder(t *testing.T) {
	sys, dir := moduletest.WithProgram(t, "dpkg-divert", `[ "$1" = --listpackage ] || { echo rename involves overwriting >&2; exit 2; }`)
	moduletest.Must(t, os.MkdirAll(dir+"/folder/kept", 0o755))
	res, err := all.Modules().Run(t.Context(), sys, module.Call{Name: "dpkg_divert", Args: moduletest.Args(t, "{path: file, divert: folder, rename: true, force: true}")})
	if err != nil || !res.Failed || moduletest.Names(dir+"/folder") != "kept" {
		t.Errorf("got %v, %s, and the folder has %q", err, value.Repr(res.Data), moduletest.Names(dir+"/folder"))
	}
}
