package e2e

import (
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"shevek/core/module/all"
	"shevek/e2e/casefile"
	"shevek/simnode"
)

// TestEveryModuleOnSimulator runs testdata/every-module.yml twice. The name of each task
// says what it must do.
func TestEveryModuleOnSimulator(t *testing.T) {
	playbook := string(must(os.ReadFile("testdata/every-module.yml"))(t))
	for _, name := range all.Modules().Names() {
		if !regexp.MustCompile(`(?m)^ +- \{name: "\w+", ([\w.]+\.)?` + name + `:`).MatchString(playbook) {
			t.Errorf("testdata/every-module.yml has no task for %s", name)
		}
	}
	for _, mode := range []string{"agent", "shell"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			server := must(simnode.Start(simnode.Fleet{Nodes: []simnode.Node{
				{Name: "debian", AnyUser: true, Systemd: true}, {Name: "fedora", AnyUser: true, Distribution: "fedora-42"}, {Name: "alpine", AnyUser: true, Distribution: "alpine-3.22"},
			}}))(t)
			t.Cleanup(server.Close)
			_, key, _ := strings.Cut(string(must(os.ReadFile("cases/sandbox/apt-sources.txtar"))(t)), "-- one.asc --\n")
			key, _, _ = strings.Cut(key, "\n-- ")
			dir := workdir(t, accessTo(server), map[string]string{"site.yml": playbook, "key.asc": key + "\n", "say.sh": "#!/bin/sh\necho said\n"})
			for _, once := range []string{"changed", "ok"} {
				out := execute(t, dir, program("ansible-playbook"), "-i", "nodes.ini", "site.yml", "--delivery", mode)
				tasks := regexp.MustCompile(`(?m)^TASK \[(\w+)\].*\n(?:.*\n)*?(ok|changed|fatal|skipping): .*`).FindAllStringSubmatch(out.Stdout, -1)
				if len(tasks) != strings.Count(playbook, `- {name: "`) {
					t.Fatalf("%d tasks ran:\n%s%s", len(tasks), out.Stdout, out.Stderr)
				}
				for _, task := range tasks {
					want := map[string]string{"once": once, "would": once, "always": "changed", "never": "ok", "fails": "fatal", "agent": map[string]string{"agent": "ok", "shell": "fatal"}[mode]}
					if task[2] != want[task[1]] {
						t.Errorf("want %s:\n%s", want[task[1]], task[0])
					}
				}
			}
			counted := slices.DeleteFunc(slices.Sorted(maps.Keys(server.Unmodelled())), func(name string) bool { return name == "a network connection" })
			if want := []string{"git", "rsync", "svn"}; !slices.Equal(counted, want) {
				t.Errorf("not modelled: %q, want %q", counted, want)
			}
		})
	}
}

// TestModuleCasesOnSimulator holds a node to what real Ansible did on a real machine. A case's
// script runs on the node as far as its play, and then each task must end with the same status.
func TestModuleCasesOnSimulator(t *testing.T) {
	for name, exceptions := range map[string][]int{ // the results that differ, by number
		"module/blockinfile": nil, "module/file": nil, "module/file-links": nil,
		"module/ini_file": nil, "module/lineinfile": nil, "module/lineinfile-mixes": nil, "module/replace": nil, "module/slurp": nil, "module/stat": nil,
		"sandbox/alternatives": nil, "sandbox/cron": nil, "sandbox/pam": nil, "sandbox/systemd": nil, "sandbox/ufw": nil, "sandbox/user": nil,
		"sandbox/service": nil, "sandbox/debconf": nil, "sandbox/iptables": nil,
		"module/command":   {7},      // od
		"module/encodings": {1},      // iconv
		"sandbox/group":    {39},     // there is no gshadow
		"sandbox/keys":     {18},     // a URL
		"sandbox/mount":    {20, 21}, // a bind mount
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			got, want := replayOnNode(t, name)
			if len(got) != len(want) {
				t.Fatalf("%d results, want %d", len(got), len(want))
			}
			same := 0
			for i := range want {
				if got[i] == want[i] {
					same++
				}
				if differs := got[i][:2] != want[i][:2]; differs != slices.Contains(exceptions, i+1) {
					t.Errorf("result %d\n got %.400s\nwant %.400s", i+1, got[i], want[i])
				}
			}
			t.Logf("%d of %d results are the same to the letter", same, len(want))
		})
	}
}

// replayOnNode returns the first line of each result, on a node and in the recording.
func replayOnNode(t *testing.T, name string) (got, want []string) {
	node := labNode("localhost")
	node.Users, node.Systemd, node.Packages = append(node.Users, simnode.User{Name: "root"}), name == "sandbox/systemd", []string{"acl"}
	node.Files = map[string]string{"/srv/packages/none": "", "/proc/sys/kernel/hostname": "sandbox\n"}
	if !node.Systemd {
		node.Files["/proc/1/comm"] = "sleep\n" // as in a container
	}
	sections := map[string]string{}
	for _, f := range must(txtar.ParseFile("cases/" + name + ".txtar"))(t).Files {
		sections[f.Name], node.Files["/root/"+f.Name] = string(f.Data), string(f.Data)
	}
	setUp := regexp.MustCompile(`(?m)^(warned play|play|ansible-playbook) `).Split(sections["cmd"], 2)[0]
	node.Files["/root/cmd"] = "mkdir -p node; grep -rl '^#!' . | xargs chmod +x\n" + setUp + "true\n"
	// These lookups would run commands on this machine.
	playbook := strings.NewReplacer("q('lines',", "q('list',", "lookup('pipe',", "lookup('list',", "{{ playbook_dir }}", "/root").Replace(sections["site.yml"])
	dir := workdir(t, serve(t, simnode.Fleet{Nodes: []simnode.Node{node}}), map[string]string{"site.yml": playbook})
	const where = " -i nodes.ini -e ansible_user=root -e ansible_connection=ssh "
	expect(t, dir, "ansible all"+where+"-a 'bash cmd'", 0)
	results := regexp.MustCompile(`(?m)^(ok|changed|fatal|failed|skipping): \[.*`)
	recorded := recording(t, must(casefile.Find("cases/" + name + ".txtar"))(t)[0])
	return results.FindAllString(execute(t, dir, "bash", "-c", "ansible-playbook -v --diff"+where+"site.yml").Stdout, -1), results.FindAllString(recorded.Output, -1)
}

func TestSimFlagNamesWhatItAssumes(t *testing.T) {
	expect(t, t.TempDir(), "shevek run --sim -i web1, all -b -m apt -a name=postgresql", 8, "CHANGED (inconclusive: the package postgresql is assumed to exist)")
}
