package e2e

import (
	"testing"

	"shevek/simnode"
)

func TestBuiltPayloadRunsByHand(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	expect(t, dir, "shevek payload build lineinfile -a 'path=out line=one create=true mode=0600' && sh Shevek_lineinfile.sh && stat -c %a out && cat out", 0, "600\none\n")
	expect(t, dir, "shevek payload run Shevek_lineinfile.sh -a path=other --unset create", 2, "does not exist")
	expect(t, dir, "shevek payload run Shevek_lineinfile.sh --unset craete", 1, "no argument 'craete'", "create")
	expect(t, dir, "shevek payload build lineinfile -a 'path=a pth=x'", 1, "pth")
	for _, call := range []string{"script -a s.sh", "copy -a 'content=x dest=y'", "fetch -a 'src=x dest=y'"} {
		expect(t, dir, "shevek payload build "+call, 1, "ANSIBLE_KEEP_REMOTE_FILES")
	}
	expect(t, dir, "shevek payload build copy -a 'src=out dest=copied remote_src=yes' -o c.sh && sed s/'\"copy\"'/'\"script\"'/ c.sh >s.sh && sh c.sh && cat copied", 0, "one")
	expect(t, dir, "shevek payload run s.sh --unset src --unset dest --unset remote_src -a cmd=x", 2, "no script")
}

func TestFetchStaysInItsFolder(t *testing.T) {
	t.Parallel()
	dir := workdir(t, simulated(t, "n1"), nil)
	expect(t, dir, adHoc+"-m fetch -a 'src=/tmp/../../../etc/passwd dest=a/b/c'", 2, "directory traversal")
	expect(t, dir, "find . -name passwd | wc -l", 0, "0")
}

// TestLostCallIsNotSentAgain drops the connection at each command in turn. A run may fail, but may not
// repeat a module that has been sent.
func TestLostCallIsNotSentAgain(t *testing.T) {
	t.Parallel()
	for _, served := range []string{"4", "5", "6", "7"} {
		node := simnode.Node{Name: "n1", Users: []simnode.User{{Name: "ops", Sudo: simnode.SudoNoPassword}}, Faults: []simnode.Fault{simnode.DropAfter.With(served)}}
		dir := workdir(t, serve(t, simnode.Fleet{Nodes: []simnode.Node{node}}), map[string]string{"once": "#!/bin/sh\n# WANT_JSON\necho '{}'\n"})
		expect(t, dir, "[ $("+adHoc+"-b -M . -m once --delivery files -vvv | grep -c BECOME-SUCCESS) -le 1 ]", 0)
	}
}
