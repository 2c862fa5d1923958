//go:build containers

package e2e

import (
	"os"
	"slices"
	"strings"
	"testing"

	"shevek/e2e/lab"
)

func TestStoryOnContainers(t *testing.T) {
	t.Parallel()
	var names []string
	for _, short := range strings.Fields("web5 web6 db3 web1 web2 web3 web4 db1 db2") {
		names = append(names, short+".example.test")
	}
	fleet := startFleet(t, lab.Nodes(names...)...)
	for _, old := range fleet.Nodes[:3] {
		must(old.Sh(t.Context(), requireTTY))(t)
	}
	dir := workdir(t, fleet.Access, nil)
	const production = "-i inventory.ini -i nodes.ini"
	tellStory(t, dir, production)

	run := realAnsible(t, dir)
	for _, step := range []struct {
		before string
		failed int
	}{{"true", 0}, {"rm -r group_vars", 3}} {
		out := run(step.before + "; ANSIBLE_CONFIG=ansible.cfg ansible all -m ping -b -o -e ansible_python_interpreter=/usr/bin/python3 " + production)
		if strings.Count(out.Stdout, "SUCCESS") != 9-step.failed || strings.Count(out.Stdout, "must have a tty") != step.failed {
			t.Errorf("real Ansible, after %s:\n%s%s", step.before, out.Stdout, out.Stderr)
		}
	}
}

// checkDiagnosis has diagnose name a fault and change nothing. The fleet file that it saves must
// then give what real Ansible gave on the container.
func (f fault) checkDiagnosis(t *testing.T, node *lab.Container, dir string) {
	must(node.Sh(t.Context(), "touch /var/cache/before"))(t) // two listings may differ anyway: overlays cache the times of folders
	got := diagnosed(t, dir, "--save saved.yml "+f.flags)
	if want := strings.Fields(f.diagnosis); !slices.Equal(got, want) {
		t.Errorf("diagnose found %q, want %q", got, want)
	}
	if changed := must(node.Sh(t.Context(), "find /home /root /tmp /var/tmp /opt /etc -newer /var/cache/before"))(t); changed != "" {
		t.Errorf("diagnose changed\n%s", changed)
	}
	if saved := string(must(os.ReadFile(dir + "/saved.yml"))(t)); strings.Contains(saved, lab.Password) || strings.Contains(saved, "127.0.0.1") {
		t.Errorf("the fleet file has a secret:\n%s", saved)
	}
	if replayed := diagnosed(t, dir, "--sim saved.yml "+f.flags); !slices.Equal(replayed, got) {
		t.Errorf("on the saved fleet diagnose found %q, and on the host %q", replayed, got)
	}
}
