package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const playWithKeys = `
- hosts: localhost
  gather_facts: false
  collections: [community.crypto]
  tasks:
    - openssl_privatekey: {path: open.key, type: ECC, curve: secp256r1, mode: "0644"}
    - openssl_csr: {path: open.csr, privatekey_path: open.key}
    - openssl_privatekey: {path: open.key, type: ECC, curve: secp256r1, mode: "0644", return_content: true}
    - openssl_privatekey: {path: locked.key, type: Ed25519, passphrase: "{{ 'emases-nepo' | reverse }}"}
    - openssl_privatekey_pipe: {type: ECC, curve: secp384r1}
      register: piped
    - copy: {content: "{{ piped.privatekey }}", dest: piped.key}
    - openssl_privatekey_info: {path: piped.key, return_private_key_data: true}
    - x509_certificate: {path: a.crt, provider: acme}
      ignore_errors: true
`

// A key stays out even if anybody may read its file, and a later task can still use one that was returned.
func TestPrivateKeysReachNoOutputOrRecording(t *testing.T) {
	for _, mode := range []string{"agent", "shell"} {
		dir := t.TempDir()
		check(t, os.WriteFile(filepath.Join(dir, "p.yml"), []byte(playWithKeys), 0o644))
		shown := expect(t, dir, "SHEVEK_PYTHON=/none ANSIBLE_LOG_PATH=log ansible-playbook -i localhost, -c local p.yml -vvv --diff --record run.rec --delivery "+mode+" 2>&1 && cat log", 0,
			"changed=5", `"privatekey": "$REDACTED$`, `"multiplier": "$REDACTED$"`, "Shevek does not have the provider acme")
		recorded := recordsOf(t, filepath.Join(dir, "run.rec"))
		secrets := []string{"open-sesame"}
		for _, name := range []string{"open.key", "locked.key", "piped.key"} {
			lines := strings.Split(string(must(os.ReadFile(filepath.Join(dir, name)))(t)), "\n")
			secrets = append(secrets, lines[1])
		}
		for _, secret := range secrets {
			if strings.Contains(shown, secret) || strings.Contains(recorded, secret) {
				t.Errorf("%s: %q is in the output (%v), or in the recording", mode, secret, strings.Contains(shown, secret))
			}
		}
		if strings.Contains(shown, "_shevek_lacking") || strings.Contains(shown, "_ansible_new_secrets") {
			t.Errorf("%s: an internal key is shown:\n%s", mode, shown)
		}
	}
}
