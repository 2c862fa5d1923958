package e2e

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	"shevek/core/module/argspec"
	"shevek/simnode"
)

// TestEveryOptionOnSimulator wants a task in testdata/every-option.yml for each option, and a
// node to model all that those tasks ask of it.
func TestEveryOptionOnSimulator(t *testing.T) {
	playbook := must(os.ReadFile("testdata/every-option.yml"))(t)
	var plays []struct{ Tasks []map[string]any }
	check(t, yaml.Unmarshal(playbook, &plays))
	checkOptionsAreUsed(t, plays[0].Tasks)
	for _, mode := range []string{"agent", "shell"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			server := must(simnode.Start(simnode.Fleet{Nodes: []simnode.Node{{Name: "debian", AnyUser: true, Systemd: true}}}))(t)
			t.Cleanup(server.Close)
			dir := workdir(t, accessTo(server), map[string]string{"site.yml": string(playbook), "say.sh": "#!/bin/sh\necho said\n"})
			out := execute(t, dir, program("ansible-playbook"), "-i", "nodes.ini", "site.yml", "--delivery", mode)
			tasks := regexp.MustCompile(`(?m)^TASK \[(\w+)\].*\n(?:.*\n)*?(ok|changed|fatal|skipping): .*`).FindAllStringSubmatch(out.Stdout, -1)
			if len(tasks) != len(plays[0].Tasks) {
				t.Fatalf("%d tasks ran:\n%s%s", len(tasks), out.Stdout, out.Stderr)
			}
			for i, task := range tasks {
				if task[1] != task[2] {
					t.Errorf("%v:\n%s", plays[0].Tasks[i], task[0])
				}
			}
			if unmodelled := server.Unmodelled(); len(unmodelled) > 0 {
				t.Errorf("not modelled: %q", slices.Sorted(maps.Keys(unmodelled)))
			}
		})
	}
}

func checkOptionsAreUsed(t *testing.T, tasks []map[string]any) {
	needNetwork := []string{"git", "subversion", "synchronize", "uri"}
	notModelled := []string{"filesystem", "firewalld", "seboolean", "selinux"}
	for family := range strings.FieldsSeq("accounts commands facts files host net scm") {
		for _, file := range must(filepath.Glob("../core/module/" + family + "/*.yml"))(t) {
			name := strings.TrimSuffix(filepath.Base(file), ".yml")
			if slices.Contains(needNetwork, name) || slices.Contains(notModelled, name) {
				continue
			}
			for _, option := range must(argspec.Parse(string(must(os.ReadFile(file))(t))))(t).Options {
				used := slices.ContainsFunc(tasks, func(task map[string]any) bool {
					args, _ := task[name].(map[string]any)
					_, given := args[option.Name]
					return given
				})
				if !used && option.Name[0] != '_' {
					t.Errorf("testdata/every-option.yml has no task for the option %s of %s", option.Name, name)
				}
			}
		}
	}
}
