package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func completionProject(t *testing.T) string {
	return project(t,
		"hosts", "[webs]\nalpha1\n[dbs]\nbeta1\n'gamma$(id)'\n",
		"ansible.cfg", "[defaults]\nlog_path = run.log\nask_vault_pass = true\n",
		"site.yml", playHead+"  vars_prompt: [{name: x}]\n  tasks: [{block: [{debug: , tags: [deploy, data]}], always: [{debug: , tags: tidy}]}]")
}

func TestCompletionChoices(t *testing.T) {
	t.Parallel()
	dir := completionProject(t)
	for line, want := range map[string]string{
		"shevek inventory --format ": "csv file-sd ssh-config", "shevek inventory -i hosts -e rack=1 --fields a,r": "a,rack",
		"shevek vault g": "get git-setup grep", "shevek vault enc": "encrypt encrypt_string", "shevek -v vault vi": "view", "shevek --ver": "--verbose --version", "shevek ma": "",
		"shevek completion ": "bash fish zsh", "A=b ansible -i hosts ": "all alpha1 beta1 dbs ungrouped webs", `ansible -i "$UNSET"hosts "webs:&d`: "webs:&dbs",
		"ansible-playbook site.yml --tags ": "data deploy tidy", "ansible-playbook site.": "", "ansible-playbook absent.yml -t ": "",
		"ansible-doc ansible.posix.sysc": "ansible.posix.sysctl", "ansible-pull -m pi": "", "ansible -i $(touch ran) ": "", "": "",
	} {
		out := execute(t, dir, program("shevek"), "complete", "--", line)
		if got := strings.Join(strings.Fields(out.Stdout+out.Stderr), " "); got != want || out.Status != 0 {
			t.Errorf("%q: status %d and %q, want %q", line, out.Status, got, want)
		}
	}
	expect(t, dir, "ls | xargs", 0, "ansible.cfg hosts site.yml\n")
}

// TestCompletionInShells types each line and a tab, then has the shell write down the words of the line.
func TestCompletionInShells(t *testing.T) {
	t.Parallel()
	lines := [][2]string{
		{"shevek pl", "shevek playbook"},
		{"ansible-playbook --syn", "ansible-playbook --syntax-check"},
		{"ansible -i hosts b", "ansible -i hosts beta1"},
		{"ansible -i hosts webs:d", "ansible -i hosts webs:dbs"},
		{"ansible -i hosts 'w", "ansible -i hosts webs"},
		{"shevek playbook --inventory=hosts --limit=dbs,alp", "shevek playbook --inventory=hosts --limit=dbs,alpha1"},
		{"shevek run all -m linein", "shevek run all -m lineinfile"},
		{"ansible-playbook site.yml --tags dep", "ansible-playbook site.yml --tags deploy"},
		{"ansible-playbook si", "ansible-playbook site.yml"},
		{"ansible-playbook --inventory=ho", "ansible-playbook --inventory=hosts"},
	}
	for shell, start := range map[string]struct{ command, setUp string }{
		"bash": {"bash --norc", `eval "$(shevek completion bash)"`},
		"zsh":  {"zsh -f", `bindkey -e; eval "$(shevek completion zsh)"`},
		"fish": {"fish --no-config", "shevek completion fish | source"},
	} {
		t.Run(shell, func(t *testing.T) {
			t.Parallel()
			needProgram(t, shell)
			dir := completionProject(t)
			const lineStart, lineEnd = "\x01", "\x05"
			turns := []string{"", start.setUp + "; echo do''ne\r"}
			for _, line := range lines {
				turns = append(turns, "done", line[0]+"\t"+lineStart+"echo "+lineEnd+" >>typed; echo do''ne\r")
			}
			screen, _ := talk(t, startOnTerminal(t, dir, start.command), append(turns, "done", "exit\r"))
			typed := strings.Split(string(must(os.ReadFile(filepath.Join(dir, "typed")))(t)), "\n")
			if len(typed) <= len(lines) {
				t.Fatalf("only %q:\n%s", typed, screen)
			}
			for i, line := range lines {
				if typed[i] != line[1] {
					t.Errorf("%q became %q, want %q", line[0], typed[i], line[1])
				}
			}
		})
	}
}
