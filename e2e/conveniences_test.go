package e2e

import "testing"

func TestDemoNeedsNoFiles(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	expect(t, dir, "shevek demo && ls | wc -l", 0, "ok=5", "changed=4", "\n0\n")
	expect(t, dir, "shevek demo kept | sed -n 's/^To run it again: //p' | sh", 0, "ok=5")
	expect(t, dir, "shevek demo kept", 1, "Name a new folder")
}

func TestSlicesShareOutTheHosts(t *testing.T) {
	t.Parallel()
	dir := project(t, "hosts", "[web]\ne\nb\nd\n[db]\na\nc\n")
	const show = `ansible all -i hosts -c local -o -m debug -a 'msg={{ groups.all | sort | join }}' --slice `
	expect(t, dir, show+"1/2 | cut -c1 | sort | xargs; "+show+"2/2", 0, "a c e\n", `"bd"`)
	expect(t, dir, show+"3/2", 5, "from 1 to N")
}

func TestCompletion(t *testing.T) {
	t.Parallel()
	dir := project(t, "hosts", "[web]\nweb1\n[db]\ndb1\n", "p.yml", playHead+"  tasks: [{debug: , tags: [deploy, data]}]")
	for line, want := range map[string]string{
		"shevek pl": "playbook", "shevek vault enc": "encrypt encrypt_string", "ansible-playbook --syn": "--syntax-check",
		"ansible -i hosts we": "web web1", "ansible-playbook -i hosts -l web,d": "web,db web,db1", "shevek run all -m linein": "lineinfile",
		"ansible-playbook p.yml --tags d": "data deploy", "ansible-playbook p.": "",
	} {
		script := `eval "$(shevek completion bash)"; COMP_WORDS=(` + line + `); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _shevek; echo "<${COMPREPLY[*]}>"`
		expect(t, dir, script, 0, "<"+want+">")
	}
}

func TestManualPagesAndHelp(t *testing.T) {
	t.Parallel()
	expect(t, t.TempDir(), "shevek man out && cat out/shevek.1 out/shevek-vault-view.1", 0, `shevek\-playbook(1)`, `\-\-vault\-id`, "shevek vault view group_vars")
	expect(t, t.TempDir(), "ansible-vault view --help", 0, "examples:\n  shevek vault view")
}
