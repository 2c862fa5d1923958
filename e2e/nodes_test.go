package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"shevek/e2e/casefile"
	"shevek/e2e/lab"
	"shevek/simnode"
)

// nodeSource starts fresh nodes with the lab's accounts, for as long as a test
// lasts. The suites in this file and ssh_test.go run on the simulator and, with the
// build tag, on containers, so each also checks the simulator against a real host.
type nodeSource func(t *testing.T, names ...string) lab.Access

func simulated(t *testing.T, names ...string) lab.Access {
	var fleet simnode.Fleet
	for _, name := range names {
		fleet.Nodes = append(fleet.Nodes, labNode(name))
	}
	return serve(t, fleet)
}

// labNode is like a container of the lab.
func labNode(name string) simnode.Node {
	return simnode.Node{Name: name, Users: []simnode.User{
		{Name: lab.KeyUser, Sudo: simnode.SudoNoPassword},
		{Name: lab.PasswordUser, Password: lab.Password, Sudo: simnode.SudoWithPassword},
	}}
}

func serve(t *testing.T, fleet simnode.Fleet) lab.Access {
	server := must(simnode.Start(fleet))(t)
	t.Cleanup(server.Close)
	return accessTo(server)
}

func accessTo(server *simnode.Server) lab.Access {
	access := lab.Access{KeyPEM: server.ClientKey}
	for _, host := range server.Hosts {
		access.Endpoints = append(access.Endpoints, lab.Endpoint{Name: host.Name, Addr: host.Addr, HostKey: host.HostKey})
	}
	return access
}

// workdir returns a new folder that has nodes.ini, and the given files.
func workdir(t *testing.T, access lab.Access, files map[string]string) string {
	dir := t.TempDir()
	check(t, access.Write(dir))
	for name, content := range files {
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
	}
	return dir
}

// expect runs a shell script in dir, and checks its status and that its output has
// every one of want.
func expect(t *testing.T, dir, script string, status int, want ...string) string {
	t.Helper()
	return checkOutput(t, script, execute(t, dir, "bash", "-c", script), status, want...)
}

func checkOutput(t *testing.T, script string, out lab.Output, status int, want ...string) string {
	t.Helper()
	text := out.Stdout + out.Stderr
	for _, phrase := range want {
		if !strings.Contains(text, phrase) {
			t.Errorf("%s: the output lacks %q", script, phrase)
		}
	}
	if out.Status != status || t.Failed() {
		t.Fatalf("%s: status %d, want %d\n%s", script, out.Status, status, text)
	}
	return text
}

func TestNodeCasesOnSimulator(t *testing.T) { replayNodeCases(t, simulated) }

func replayNodeCases(t *testing.T, nodes nodeSource) {
	for _, c := range must(casefile.Find("cases"))(t) {
		for _, mode := range []string{"agent", "shell"} {
			if len(c.Nodes()) == 0 {
				break
			}
			t.Run(caseName(c)+"/"+mode, func(t *testing.T) {
				t.Parallel()
				replay(t, c, new(nodes(t, c.Nodes()...)), "SHEVEK_DELIVERY="+mode, "SHEVEK_LOOK_AHEAD="+*lookAhead)
			})
		}
	}
}

const exampleDir = "../examples/web"

func exampleHosts() []string {
	return []string{"web1.example.test", "web2.example.test", "web3.example.test"}
}

// exampleCommand runs the example on the nodes in dir, one at a time so that the
// order of its output is fixed.
func exampleCommand(t *testing.T, program, dir string) []string {
	example := must(filepath.Abs(exampleDir))(t)
	return []string{program, "-i", example + "/inventory.ini", "-i", dir + "/nodes.ini", "--forks", "1", example + "/site.yml"}
}

// checkExample checks the batches and the recap of a run of the example.
func checkExample(t *testing.T, out lab.Output, ok, changed int) {
	t.Helper()
	batches := strings.Split(strings.Split(out.Stdout, "PLAY RECAP")[0], "PLAY [")[1:]
	if out.Status != 0 || len(batches) != 2 {
		t.Fatalf("status %d and %d batches:\n%s%s", out.Status, len(batches), out.Stdout, out.Stderr)
	}
	for i, host := range exampleHosts() {
		if !strings.Contains(batches[i/2], host) || strings.Contains(batches[1-i/2], host) {
			t.Errorf("%s is not in batch %d alone:\n%s", host, i/2+1, out.Stdout)
		}
		if recap := fmt.Sprintf(`%s +: ok=%d +changed=%d +unreachable=0 +failed=0`, host, ok, changed); !regexp.MustCompile(recap).MatchString(out.Stdout) {
			t.Errorf("no recap %q:\n%s", recap, out.Stdout)
		}
	}
}

// TestExampleWithSimFlag is the README's command.
func TestExampleWithSimFlag(t *testing.T) {
	checkExample(t, execute(t, exampleDir, program("shevek"), "playbook", "site.yml", "-i", "inventory.ini", "--sim", "fleet.yml"), 5, 4)
}

func TestExampleConvergesOnSimulator(t *testing.T) {
	for _, mode := range []string{"auto", "agent", "shell"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			dir := workdir(t, serve(t, must(simnode.LoadFleet(exampleDir+"/fleet.yml"))(t)), nil)
			command := append(exampleCommand(t, program("ansible-playbook"), dir), "--delivery", mode)
			checkExample(t, execute(t, dir, command...), 5, 4)
			checkExample(t, execute(t, dir, command...), 4, 0)
		})
	}
}

func TestSimFlagReachesNoRealHost(t *testing.T) {
	dir := t.TempDir()
	run := "shevek run --sim " + must(filepath.Abs(exampleDir+"/fleet.yml"))(t) + " -c local -m shell -a 'mkdir -p " + dir + " && touch " + dir + "/made' "
	expect(t, dir, run+"localhost", 8, "CHANGED (inconclusive: the stand-in for the controller")
	expect(t, dir, run+"-i other, all -c ssh", 2, "has no host named other")
	expect(t, dir, run+"-i web1.example.test, all -b", 0, "CHANGED")
	if _, err := os.Stat(dir + "/made"); err == nil {
		t.Error("the task ran on this machine")
	}
}
