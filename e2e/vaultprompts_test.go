package e2e

import (
	"strings"
	"testing"
)

func TestVaultPromptsOnATerminal(t *testing.T) {
	t.Parallel()
	// The editor breaks the YAML, and mends it when it is called again.
	const editor = `if grep -q '\[' "$1"; then sed -i 's/\[/mended/' "$1"; else echo 'b: [' >>"$1"; fi`
	const whole = "echo 'a: hush' | shevek vault encrypt --output v.yml; shevek vault edit v.yml"
	const inline = "echo hush | shevek vault set v.yml a; shevek vault edit v.yml"
	for name, c := range map[string]struct {
		script string
		turns  []string
		want   string
	}{
		"again":        {whole, []string{"[q]uit? ", "\r"}, "a: hush\nb: mended\n"},
		"inline again": {inline, []string{"[q]uit? ", "s\r", "[q]uit? ", "e\r"}, "a: \"hush\"\nb: mended\n"},
		"save":         {whole, []string{"[q]uit? ", "s\r"}, "a: hush\nb: [\n"},
		"quit":         {whole, []string{"[q]uit? ", "q\r", "Your version is in", ""}, "a: hush\n"},
		"interrupt":    {"trap : INT; " + whole, []string{"[q]uit? ", "\x03", "Your version is in", ""}, "a: hush\n"},
		"set":          {"shevek vault set v.yml a", []string{"(hidden): ", "typed\r", "again: ", "typed\r"}, "a: \"typed\"\n"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := project(t, "pw", "first-password\n", "editor", editor)
			screen, _ := talk(t, startOnTerminal(t, dir, c.script, "EDITOR=sh editor", "ANSIBLE_VAULT_PASSWORD_FILE=pw"), c.turns)
			got := execute(t, dir, program("shevek"), "vault", "view", "--vault-id", "pw", "v.yml").Stdout
			if got != c.want || strings.Contains(screen, "hush") {
				t.Errorf("the file holds %q, want %q:\n%s", got, c.want, screen)
			}
		})
	}
}
