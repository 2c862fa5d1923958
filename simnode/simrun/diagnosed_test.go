package simrun

import (
	"os"
	"path/filepath"
	"testing"

	"shevek/core/diagnose"
	"shevek/core/system"
	"shevek/simnode"
)

func TestSavedHostLoads(t *testing.T) {
	node, lost := simulated(&diagnose.Host{
		Name: "old", Distribution: "centos-7", Python: "2.7.5", Login: system.User{Name: "ops", Home: "/srv/ops"},
		Become: diagnose.Become{User: "ops", Method: "sudo"},
	})
	text, err := simnode.Fleet{Nodes: []simnode.Node{node}}.Marshal()
	file := filepath.Join(t.TempDir(), "fleet.yml")
	if err != nil || os.WriteFile(file, text, 0o600) != nil {
		t.Fatal("cannot save the fleet", err)
	}
	fleet, err := simnode.LoadFleet(file)
	if err != nil {
		t.Fatal(err)
	}
	if users := fleet.Nodes[0].Users; len(users) != 1 || users[0].Home != "/srv/ops" || len(lost) != 1 {
		t.Errorf("the users are %+v, and lost is %q", users, lost)
	}
}
