package accounts_test

import (
	"os"
	"testing"

	"shevek/core/module"
	"shevek/core/module/all"
	"shevek/core/module/internal/moduletest"
	"shevek/core/value"
)

func TestRemovingAKeyPairSparesAFolder(t *testing.T) {
	sys, dir := moduletest.WithProgram(t, "ssh-keygen", "exit 1")
	moduletest.Must(t, os.MkdirAll(dir+"/key.pub/kept", 0o755), os.WriteFile(dir+"/key", nil, 0o600))
	res, err := all.Modules().Run(t.Context(), sys, module.Call{Name: "openssh_keypair", Args: moduletest.Args(t, "{path: key, state: absent}")})
	if err != nil || !res.Failed || moduletest.Names(dir+"/key.pub") != "kept" {
		t.Errorf("got %v, %s, and the folder has %q", err, value.Repr(res.Data), moduletest.Names(dir+"/key.pub"))
	}
}

// Ansible joins the two lines, and so loses the key.
func TestKnownHostGetsALineOfItsOwn(t *testing.T) {
	moduletest.OnEachSystem(t, func(t *testing.T, dir string, run func(string, string, *module.Upload) module.Result) {
		moduletest.Must(t, os.WriteFile(dir+"/k", []byte("# no newline"), 0o644))
		run("known_hosts", "path: k, name: h, key: h ssh-rsa AAAA", nil)
		if got, _ := os.ReadFile(dir + "/k"); string(got) != "# no newline\nh ssh-rsa AAAA\n" {
			t.Errorf("got %q", got)
		}
	})
}

func TestExclusiveKeysAreNeverNone(t *testing.T) {
	moduletest.InEachScene(t, "echo 'ssh-rsa AAAA me' >keys; : >empty", func(s moduletest.Scene) {
		options := "user: " + s.Sh("id -un") + ", manage_dir: false, exclusive: true, "
		for _, key := range []string{`""`, `"\n"`, `"# none"`, "'file://" + s.Dir + "/empty'"} {
			s.Refuses("authorized_key", options+"path: keys, key: "+key, "has no key in it")
		}
		s.Prints("cat keys", "ssh-rsa AAAA me")
		s.Leaves("authorized_key", options+"path: empty, key: ''")
	})
}

func TestAKeyThatChangesLosesEachOfItsOldLines(t *testing.T) {
	moduletest.InEachScene(t, `printf 'ssh-rsa A old\n# note\nssh-rsa B\nssh-rsa A older\nssh-rsa C\nssh-rsa C\n' >keys`, func(s moduletest.Scene) {
		options := "user: " + s.Sh("id -un") + ", manage_dir: false, path: keys, "
		s.Changes("authorized_key", options+`key: "ssh-rsa A new\nssh-rsa C\nssh-rsa A newer"`)
		s.Prints("tr -d ' ' <keys | paste -s -d , -", "#note,ssh-rsaB,ssh-rsaC,ssh-rsaC,ssh-rsaAnewer")
		s.Changes("authorized_key", options+"key: ssh-rsa C, state: absent")
		s.Prints("tr -d ' ' <keys | paste -s -d , -", "#note,ssh-rsaB,ssh-rsaAnewer")
	})
}
