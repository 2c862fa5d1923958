//go:build containers

package e2e

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"shevek/e2e/lab"
)

// TestVaultCrossesBothWays has each program encrypt seeded random files under random
// passwords and ids, and the other decrypt them.
func TestVaultCrossesBothWays(t *testing.T) {
	const passwords, filesEach = 8, 25
	dir := t.TempDir()
	reference := startReference(t, lab.Reference{Shared: []string{dir}})
	source := rand.NewChaCha8([32]byte{1})
	random := rand.New(source)
	noise := func(n int) []byte {
		data := make([]byte, n)
		_, _ = source.Read(data)
		return data
	}
	ours := func(args []string) lab.Output {
		return execute(t, dir, append([]string{program("ansible-vault")}, args...)...)
	}
	theirs := func(args []string) lab.Output {
		// The files go back to the owner of the folder, who need not be root.
		script := `ansible-vault "$@" && chown -R --reference=. .`
		return must(reference.Run(t.Context(), dir, append([]string{"sh", "-c", script, "sh"}, args...)...))(t)
	}
	for round := range 2 * passwords {
		encrypt, decrypt := ours, theirs
		if round%2 == 1 {
			encrypt, decrypt = theirs, ours
		}
		check(t, os.WriteFile(filepath.Join(dir, "password"), append(noise(random.IntN(100)), "x\n"...), 0o600))
		id := []string{"--vault-id", []string{"", "dev@", "eu-west 1@"}[random.IntN(3)] + "password"}
		var names []string
		var contents [][]byte
		for i := range filesEach {
			names, contents = append(names, fmt.Sprint("file", i)), append(contents, noise(random.IntN(1<<random.IntN(18))))
			check(t, os.WriteFile(filepath.Join(dir, names[i]), contents[i], 0o600))
		}
		if out := encrypt(slices.Concat([]string{"encrypt"}, id, names)); out.Status != 0 {
			t.Fatalf("round %d: encrypt: %+v", round, out)
		}
		if out := decrypt(slices.Concat([]string{"decrypt"}, id, names)); out.Status != 0 {
			t.Fatalf("round %d: decrypt: %+v", round, out)
		}
		for i, name := range names {
			if !bytes.Equal(must(os.ReadFile(filepath.Join(dir, name)))(t), contents[i]) {
				t.Errorf("round %d: %s of %d bytes came back changed", round, name, len(contents[i]))
			}
		}
	}
}

// TestAnsibleReadsSetValues has real Ansible use what set and edit write, and set change what Ansible wrote.
func TestAnsibleReadsSetValues(t *testing.T) {
	const text = "{{ 1 }}: \"é\" # \\\n  two\n"
	dir := project(t, "pw", "first-password\n", "value", text, "data.json", "{}",
		"inline.yml", "\ufeffflow: {a: 1}\r\n", "whole.yml", "whole:\n  a: 1\n",
		"play.yml", playHead+`  vars_files: [whole.yml, inline.yml, data.json]
  tasks:
    - copy: {dest: "{{ playbook_dir }}/seen", content: "{{ whole.b }}{{ block }}{{ flow.b }}{{ json }}{{ edited }}"}`)
	reference := startReference(t, lab.Reference{Shared: []string{dir}})
	theirs := func(script string) {
		out := must(reference.Run(t.Context(), dir, "sh", "-ec", script+"; chown -R --reference=. ."))(t)
		checkOutput(t, script, out, 0)
	}
	theirs("ansible-vault encrypt --vault-id prod@pw whole.yml")
	expect(t, dir, `set -e; export ANSIBLE_VAULT_PASSWORD_FILE=pw
		shevek vault set whole.yml whole.b <value
		shevek vault set inline.yml block <value
		shevek vault set inline.yml flow.b <value
		shevek vault set data.json json <value
		EDITOR="sed -i '\$a edited: !encrypt 0123'" shevek vault edit inline.yml`, 0)
	theirs("ansible-vault view --vault-id pw whole.yml; ansible-playbook --vault-id pw -i localhost, -c local play.yml")
	if seen := string(must(os.ReadFile(filepath.Join(dir, "seen")))(t)); seen != strings.Repeat(text, 4)+"0123" {
		t.Errorf("Ansible read %q", seen)
	}
}
