package commands

import (
	"slices"
	"strings"
)

// usageExamples has a command line on each line, without the program's name.
const usageExamples = `run all -i inventory.ini -m ping
run web -b -a 'systemctl restart nginx' --forks 2
playbook -i inventory.ini site.yml --check --diff
playbook -i inventory.ini site.yml --sim-fault requiretty@old --delivery ansible
check -i inventory.ini site.yml
inventory -i inventory.ini --graph
inventory --host web1 --explain ansible_user
vault edit group_vars/all/vault.yml
vault create --vault-id prod@prompt group_vars/prod/vault.yml
vault decrypt --output - files/server.key
vault view group_vars/all/vault.yml
vault encrypt group_vars/all/vault.yml
vault encrypt_string --stdin-name db_password
vault rekey --vault-id old.txt --new-vault-id prod@new.txt inventories/prod
config dump --only-changed
config list -t connection ssh
config view
config init --disabled
config validate -t all
doc copy
doc --list
galaxy install -r requirements.yml --lock requirements.lock
galaxy list
galaxy collection install 'community.general:>=9.0.0' -p collections
galaxy collection list --format json
galaxy role install git+https://example.org/ops/web.git,v1.2
galaxy role list -p roles
pull -U https://example.org/ops/site.git -C main --only-if-changed
link ~/.local/bin
link --undo ~/.local/bin
payload inspect AnsiballZ_ping.py
payload extract AnsiballZ_ping.py ping
payload diff good/AnsiballZ_apt.py bad/AnsiballZ_apt.py
payload build ping -a data=hello
payload run Shevek_ping.sh -a data=again
payload scan all -b --older-than 2h --delete
sim serve fleet.yml
sim serve -i inventory.ini --sim-fault requiretty@old
sim diff --brief
sim schema
diagnose all -i inventory.ini --save fleet.yml --html fleet.html
demo
demo first-steps
completion bash`

// examples returns those of the command that path leads to. One with subcommands gets the first of each.
func (cmd command) examples(path []string) (lines []string) {
	for _, sub := range cmd.visible() {
		if own := sub.examples(append(slices.Clip(path), sub.name)); own != nil {
			lines = append(lines, own[0])
		}
	}
	for line := range strings.SplitSeq(usageExamples, "\n") {
		if len(cmd.subcommands) == 0 && strings.HasPrefix(line+" ", strings.Join(path, " ")+" ") {
			lines = append(lines, "shevek "+line)
		}
	}
	return lines
}
