package payload

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"shevek/core/system"
)

func TestScanFindsSecretsInFilesThatAreNoPayload(t *testing.T) {
	base := t.TempDir()
	files := map[string]string{
		"ansible-tmp-1700000000.1-1-1/.source": "-----BEGIN RSA PRIVATE KEY-----\nAAAA\n",
		"ansible-tmp-1700000000.1-1-2/args":    "name=x password=hush\n",
		"ansible-tmp-1700000000.1-1-3/.source": "plain\n",
		"shevek-ABCDEFGH2345/s.sh":             "curl https://me:hush@example.test\n",
		"shevek-python-a1b2c3d4/x.py":          "plain\n",
	}
	for name, text := range files {
		check(t, os.MkdirAll(filepath.Dir(filepath.Join(base, name)), 0o700))
		check(t, os.WriteFile(filepath.Join(base, name), []byte(text), 0o600))
	}
	check(t, os.Mkdir(base+"/shevek-installation", 0o700))
	found, err := Scan(t.Context(), system.NewOS().System(system.Context{}), []string{base}, 0)
	check(t, err)
	for _, left := range found {
		dir, ours := strings.CutPrefix(left.Path, base+"/")
		if !ours { // a note of another test has led to it
			continue
		}
		if len(left.Files) != 1 {
			t.Fatalf("found %+v", left)
		}
		name := dir + "/" + left.Files[0].Name
		if left.Files[0].Secret != (files[name] != "plain\n") {
			t.Errorf("%s: secret is %v", name, left.Files[0].Secret)
		}
		delete(files, name)
	}
	if len(files) > 0 {
		t.Errorf("not found: %v", files)
	}
}
