package e2e

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"

	"shevek/e2e/lab"
)

func TestAgentOnSimulator(t *testing.T) { agentSuite(t, simulated) }

func agentSuite(t *testing.T, nodes nodeSource) {
	t.Parallel()
	for name, test := range map[string]func(agentNode){"shared": testSharedAgent, "resumed": testResumedUpload} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			access := nodes(t, "n1")
			test(agentNode{t, access, workdir(t, access, nil)})
		})
	}
}

// agentNode is a host that starts with no agent.
type agentNode struct {
	*testing.T
	access lab.Access
	dir    string
}

// agent runs a subcommand of shevek agent.
func (n agentNode) agent(args string, status int, want ...string) string {
	n.Helper()
	return expect(n.T, n.dir, "shevek agent "+args+" -i nodes.ini n1", status, want...)
}

func (n agentNode) asRoot(script string, want ...string) {
	n.Helper()
	expect(n.T, n.dir, adHoc+"-b --delivery shell -m shell -a '"+script+"'", 0, want...)
}

func testSharedAgent(n agentNode) {
	const ping = adHoc + "-m ping -vvv "
	n.agent("status", 0, "n1: missing\nhosts=1 ready=0")
	n.agent("install -b", 0, "n1: ready (changed)\n  /var/cache/shevek/agent-", "): current\nhosts=1 ready=1 changed=1")
	n.agent("install", 0, "n1: ready\n", "changed=0")
	expect(n.T, n.dir, ping+"&& "+ping+"-b --become-user dev", 0, "CALL ping (agent)", "CALL ping (agent as dev)")

	for _, change := range [][2]string{
		{"chmod 757 agent-*", "chmod 755 agent-*"}, {"chown dev agent-*", "chown root agent-*"},
		{"chmod 775 .", "chmod 755 ."}, {"chown dev ..", "chown root .."}, {"chmod 1777 /var", "chmod 755 /var"},
	} {
		n.asRoot("cd /var/cache/shevek; " + change[0])
		expect(n.T, n.dir, ping, 0, "CALL ping (shell)")
		n.asRoot("cd /var/cache/shevek; " + change[1])
	}

	n.asRoot(`cd /var/cache/shevek; f=$(echo agent-*); { head -c $(($(stat -c %s $f)-4)) $f; echo bad; } >x; chmod 755 x; mv x $f`)
	n.agent("status", 0, "n1: damaged")
	n.agent("install", 0, "n1: ready (changed)\n  /home/ops/.cache/shevek/agent-")
	n.agent("remove", 2, "/home/ops/.cache/shevek/agent-", "): removed", "Cannot remove /var/cache/shevek/agent-", "--become")

	n.asRoot("mkdir /var/tmp/shevek-$(id -u dev) /var/tmp/shevek-notes; touch /var/tmp/shevek-$(id -u dev)/part-1 /var/tmp/shevek-notes/agent-list; " +
		"chown -R dev /var/tmp/shevek-*; mkdir -p /home/ops/.cache/shevek; touch /home/ops/.cache/shevek/agent-old; chown -R ops /home/ops/.cache")
	var hosts map[string]struct {
		State          string
		Files, Removed []struct{ Path string }
	}
	check(n.T, json.Unmarshal([]byte(n.agent("remove -b --json", 0)), &hosts))
	if got := hosts["n1"]; got.State != "missing" || len(got.Files) != 0 || len(got.Removed) != 3 {
		n.Errorf("after remove: %+v", got)
	}
	n.asRoot("echo $(find /var/cache /var/tmp /home /root -path \"*/shevek*\")", ">>\n/var/tmp/shevek-notes /var/tmp/shevek-notes/agent-list\n")
}

func testResumedUpload(n agentNode) {
	proxy := must((&lab.Link{Mbit: 10}).StartProxy(n.access.Endpoints[0].Addr))(n.T)
	n.Cleanup(proxy.Close)
	thin := n.access
	thin.Endpoints = slices.Clone(thin.Endpoints)
	thin.Endpoints[0].Addr = proxy.Addr()
	dir := workdir(n.T, thin, map[string]string{"short.yml": playHead + `  become: true
  tasks: [{shell: "cat /var/cache/shevek/part-* | wc -c", register: r, until: r.stdout | int > 20000, retries: 600, delay: 0.1}]
`})
	leavePart := func() {
		n.Helper()
		n.agent("remove -b", 0)
		expect(n.T, dir, "ansible-playbook -i nodes.ini short.yml", 0)
		n.agent("status -b", 0, "n1: partial")
	}
	uploads := regexp.MustCompile(`PUT agent-\w+ \((\d+) of (\d+) bytes`)

	leavePart()
	n.asRoot("cd /var/cache/shevek; touch -t 200001010000 agent-old part-old upload.old; touch agent-recent")
	out := n.agent("install -b -vvv", 0, "n1: ready (changed)", "agent-recent")
	if sent := uploads.FindAllStringSubmatch(out, -1); len(sent) != 1 || sent[0][1] == sent[0][2] || strings.Contains(out, "old (") || strings.Contains(out, "/part-") {
		n.Errorf("the upload has not resumed, or has left files:\n%s", out)
	}

	leavePart()
	n.asRoot("cd /var/cache/shevek; f=$(echo part-*); { head -c 9000 $f; echo damage; } >x; mv x $f")
	n.agent("install -b -v", 0, "was damaged, so all of it is sent", "n1: ready (changed)")

	leavePart()
	n.asRoot("rm -f /var/cache/shevek/upload.*") // a simulated shell runs no trap when its connection ends
	const install = "shevek agent install -i nodes.ini n1 -b"
	expect(n.T, n.dir, install+" & "+install+" && wait $!", 0)
	if out := n.agent("status -b", 0, "n1: ready"); strings.Count(out, "/var/cache/shevek/") != 1 {
		n.Errorf("two uploads at once have left:\n%s", out)
	}
}

func TestAgentCommandRefusesBadInput(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	expect(t, dir, "shevek agent statsu all", 2, "Did you mean 'status'?")
	expect(t, dir, "shevek agent install", 2, "required: PATTERN")
	expect(t, dir, "shevek agent status -i a, b", 1, "No host matches 'b'")
	expect(t, dir, "shevek agent install -i a, a -c local", 0, "a: local")
	expect(t, dir, "shevek agent --check && shevek agent --ignored 0 ready </dev/null", 0, "ready\n")
}
