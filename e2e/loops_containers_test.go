//go:build containers

package e2e

import (
	"cmp"
	"fmt"
	"maps"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"
)

// loopPlay has a loop of shell commands, after a command that prepares for it. It prints what each item has.
func loopPlay(t *testing.T, way, prepare string, lines ...string) []byte {
	loop := taskData{"shell": "{{ item }}", "loop": lines, "register": "r"}
	maps.Copy(loop, ways()[way])
	tasks := []taskData{
		{"shell": prepare}, loop,
		{"debug": taskData{"msg": "SEEN {{ r.results | map(attribute='stdout_lines', default=['lost']) | map('join', ',') | join('|') }}"}},
	}
	play := taskData{"hosts": "host", "gather_facts": false, "become": true, "ignore_errors": true, "ignore_unreachable": true, "tasks": tasks}
	return must(yaml.Marshal([]taskData{play}))(t)
}

func (s sandbox) runLoop(t *testing.T, play []byte, lookAhead string) (seen, output string) {
	return s.runSequence(t, play, "env", "SHEVEK_LOOK_AHEAD="+lookAhead, program("shevek"), "playbook", "--delivery", "agent", "-vvv")
}

// TestBatchedLoops has a real sshd and sudo, whose logins the agent repeats between items.
func TestBatchedLoops(t *testing.T) {
	needDocker(t)
	t.Parallel()
	box := startSequenceBox(t)

	for _, way := range []string{"login", "root", "root-i"} {
		t.Run("changes go together/"+way, func(t *testing.T) {
			t.Parallel()
			// The items are no commands, for which a session of root's is soon too old.
			loop := taskData{"lineinfile": "path=/srv/to/list line={{ item }} create=true", "loop": []string{"a", "b", "a", "c"}, "register": "r"}
			maps.Copy(loop, ways()[way])
			show := taskData{"debug": taskData{"msg": "SEEN {{ r.results | map(attribute='changed') | join(',') }} {{ lookup('file', '/srv/to/list').split() | join }}"}}
			play := must(yaml.Marshal([]taskData{{"hosts": "host", "gather_facts": false, "become": true, "tasks": []taskData{loop, show}}}))(t)
			if seen, output := box.runLoop(t, play, "32"); seen != "True,True,False,True abc" || strings.Count(output, sentAlong) != 3 {
				t.Errorf("the loop was not one batch:\n%s", output)
			}
		})
	}

	for seed := range uint64(4) {
		t.Run(fmt.Sprint("seeded/", seed), func(t *testing.T) {
			t.Parallel()
			play := []byte(strings.Replace(seededLoops(seed, "/srv/to"), "hosts: all", "hosts: host", 1))
			want, _ := box.runLoop(t, play, "0")
			if seen, output := box.runLoop(t, play, "32"); seen != want || !strings.Contains(output, sentAlong) {
				t.Errorf("\nalone:   %s\nbatched: %s\n%s", want, seen, output)
			}
		})
	}

	t.Run("an item writes the next one's source", func(t *testing.T) {
		t.Parallel()
		play := []byte(`[{hosts: host, gather_facts: false, become: true, tasks: [
  {copy: {src: "/srv/{{ item.0 }}", dest: "/srv/{{ item.1 }}"}, loop: [[note, data/here], [data/here, last]]},
  {debug: {msg: "SEEN {{ lookup('file', '/srv/last') }}"}}]}]`)
		if seen, output := box.runLoop(t, play, "32"); seen != "first" {
			t.Error(output)
		}
	})

	const observe = "printenv MARK; umask; ulimit -Sn; nice; id -Gn; pwd"
	for i, c := range []struct{ way, prepare, change string }{
		{"login", "", "sed -i '1i export MARK=bashrc' ~/.bashrc"},
		{"login", "chmod 666 /srv/sourced", "echo umask 077 >/srv/sourced"},
		{"login", "echo ulimit -Sn 444 >/srv/sourced; chmod 666 /srv/sourced", ": >/srv/sourced"},
		{"login", "echo MARK=old >/srv/to/mark; echo 'export $(cat /srv/to/mark)' >/srv/sourced; chmod 666 /srv/to/mark", "echo MARK=new >>/srv/to/mark"},
		{"login", "", "echo MARK=ssh >~/.ssh/environment"},
		{"root", "", "echo MARK=env_file >>/etc/sudo.env"},
		{"root", "", "echo Defaults umask=0077 >>/etc/sudoers.included"},
		{"root", "", "echo 'ops ALL=(root) !ALL' >/etc/sudoers.d/zz"},
		{"root", "", "gpasswd -a root vip"},
		{"root", "", "echo cd /srv >>/srv/sourced"},
		{"root", "echo 'root - priority 3' >/etc/security/limits.d/base.conf", ": >/etc/security/limits.d/base.conf"},
		{"root-i", "", "echo export MARK=profile >>/root/.profile"},
		{"app-i", "", "echo export MARK=profile >>~/.profile"},
	} {
		t.Run(fmt.Sprint("an item sees the login that an earlier one has changed/", i), func(t *testing.T) {
			t.Parallel()
			play := loopPlay(t, c.way, cmp.Or(c.prepare, "true"), observe, c.change, observe)
			want, _ := box.runLoop(t, play, "0")
			if items := strings.Split(want, "|"); items[0] == items[2] {
				t.Fatalf("%q has no effect: %s", c.change, want)
			}
			if seen, output := box.runLoop(t, play, "32"); seen != want {
				t.Errorf("\nalone:   %s\nbatched: %s\n%s", want, seen, output)
			}
		})
	}

	t.Run("a lost connection", func(t *testing.T) {
		t.Parallel()
		const cut = "echo 2 >>/srv/to/log; p=$$; until grep -q ^sshd /proc/$p/comm; do p=$(ps -o ppid= $p | tr -d ' '); done; kill -KILL $p; sleep 600"
		play := loopPlay(t, "login", "true", "echo 1 | tee /srv/to/log", cut, "echo 3 >>/srv/to/log")
		play = []byte(strings.Replace(string(play), "SEEN ", `SEEN {{ lookup("file", "/srv/to/log").split() | join }} `, 1))
		seen, output := box.runLoop(t, play, "32")
		if !strings.HasPrefix(seen, "12 ") || !strings.HasSuffix(seen, "|lost|lost") || !strings.Contains(output, "may have run in part or in full") {
			t.Errorf("%s\n%s", seen, output)
		}
	})

	t.Run("Ctrl-C", func(t *testing.T) {
		t.Parallel()
		play := loopPlay(t, "login", "true", "echo 1 >/srv/to/log", "echo 2 >>/srv/to/log; echo >/srv/to/begun; sleep 600", "echo 3 >>/srv/to/log")
		const interrupt = `mkfifo -m 666 /srv/to/begun; SHEVEK_LOOK_AHEAD=32 env --default-signal=INT "$0" playbook --delivery agent "$@" & ` +
			`cat /srv/to/begun; kill -INT $!; wait $!; status=$?; ` +
			`while pgrep -u ops -f 'agent .*ready'; do sleep 0.01; done; echo '"msg": "SEEN' $status $(cat /srv/to/log)'"'`
		if seen, output := box.runSequence(t, play, "sh", "-c", interrupt, program("shevek")); seen != "99 1 2" {
			t.Errorf("%s\n%s", seen, output)
		}
	})
}
