package simrun

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"shevek/core/diagnose"
	"shevek/core/system"
	"shevek/core/system/observe"
	"shevek/simnode"
)

func TestHostSavedAsAContainer(t *testing.T) {
	text := "deb file:/srv ./\n"
	host := &diagnose.Host{Name: "web", Distribution: "debian-12", Python: "3.11.2", Login: system.User{Name: "ops", Home: "/home/ops"}}
	host.Mounts = []diagnose.Folder{{Path: "/", Mount: "/", Space: &system.Space{Blocks: 1}}}
	host.Contents = diagnose.Contents{
		Providers: []string{"nginx", "haproxy"}, Available: []string{"haproxy"}, Reactions: []string{"how nginx reacts"},
		Files: map[string]diagnose.File{
			"/etc/apt/sources.list": {Kind: observe.Regular, Owner: "root", Group: "root", Mode: 0o644, Content: &text},
			"/etc/private":          {Kind: observe.Regular, Owner: "root", Group: "root", Mode: 0o600},
		},
	}
	node, lost := containerLike(host, "app:1")
	if want := map[string]simnode.Path{"/etc/apt/sources.list": {Content: text, Mode: 0o644}}; !reflect.DeepEqual(node.Paths, want) {
		t.Errorf("the files are %+v", node.Paths)
	}
	if !slices.Equal(node.Packages, []string{"nginx", "sudo"}) || len(node.Mounts) > 0 || !slices.Equal(lost, []string{"the mount /", "the content of /etc/private"}) {
		t.Errorf("the node is %+v, and lost is %q", node, lost)
	}
}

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
