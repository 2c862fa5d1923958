package e2e

import "testing"

// TestDiamondsOfRolesAreNotExpanded has more paths to its last roles than any machine could load.
func TestDiamondsOfRolesAreNotExpanded(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	writeFiles(t, dir, diamonds(60))
	for flags, want := range map[string]string{
		"": ": ok=240 ", "--tags of_b60": ": ok=2 ", "--skip-tags of_a60,of_b30": ": ok=236 ", "--syntax-check": "playbook: shape.yml",
	} {
		expect(t, dir, "ansible-playbook -i a, shape.yml "+flags, 0, want)
	}
	expect(t, dir, "ANSIBLE_HASH_BEHAVIOUR=merge ansible-playbook -i a, shape.yml", 0, ": ok=240 ")
	expect(t, dir, "shevek check shape.yml", 0)
}
