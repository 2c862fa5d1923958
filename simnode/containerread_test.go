package simnode

import (
	"reflect"
	"strings"
	"testing"
)

func TestContainerIsReadAndWritten(t *testing.T) {
	fleet, err := load(t, `
version: 1
nodes:
  - hosts: a
    image: registry.example.test:5000/app:1
    engine: podman
    pull: true
    network: [private, front]
    command: sh -c 'sleep 1000'
    env: {B: "x=y", A: "two\nlines"}
    run_args: [--cap-add, NET_ADMIN]
    packages: [vim]
    sudoers: "Defaults!/bin/ls log_output"
  - {hosts: b, image: app, own_command: true}
`)
	want := &Container{
		Image: "registry.example.test:5000/app:1", Engine: "podman", Pull: true, Networks: []string{"private", "front"},
		Command: []string{"sh", "-c", "sleep 1000"}, Env: []string{"B=x=y", "A=two\nlines"}, Args: []string{"--cap-add", "NET_ADMIN"},
	}
	if err != nil || !reflect.DeepEqual(fleet.Nodes[0].Container, want) || !fleet.Nodes[1].Container.OwnCommand {
		t.Fatalf("got %+v, %v", fleet, err)
	}
	text, _ := fleet.Marshal()
	if again, err := load(t, string(text)); err != nil || !reflect.DeepEqual(again, fleet) {
		t.Errorf("%v, from\n%s", err, text)
	}
}

func TestWhatAContainerCannotHave(t *testing.T) {
	const head = "version: 1\nnodes:\n- hosts: a\n  image: app\n"
	for text, want := range map[string]string{
		"  distribution: debian-12":           "fleet.yml:5:3: A node with an image cannot have distribution",
		"  systemd: false":                    "fleet.yml:5:3: A node with an image cannot have systemd",
		"  replies: [{command: x}]":           "fleet.yml:5:3: A node with an image cannot have replies",
		"  faults: [full-disk=/]":             "fleet.yml:5:12: The fault full-disk=/ cannot be applied",
		"faults: [noexec=/proc/1@a]":          "fleet.yml:5:10: The fault noexec=/proc/1 cannot be applied",
		"  mounts: {/run: {free: 0}}":         "fleet.yml:5:12: A node with an image cannot limit the room on /run",
		"  network: [none, private]":          "fleet.yml:5:3: A node whose network is none can have no other",
		"  network: host":                     "put --network in run_args",
		"  engine: lxc":                       "engine must be docker or podman",
		"  command: x\n  own_command: true":   "Give only one of command and own_command",
		"  command: \"sh -c 'x\"":             "a quote is not closed",
		"  env: {'A B': x}":                   "'A B' cannot be the name of a variable",
		"- {hosts: b, image: '--privileged'}": "'--privileged' cannot be the name of an image",
		"- {hosts: b, pull: true}":            "fleet.yml:5:14: pull is for a node that has an image",
	} {
		if _, err := load(t, head+text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestBootRefusesAContainer(t *testing.T) {
	node := Node{Name: "real", Container: &Container{Image: "app"}}
	_, bootErr := Boot(Fleet{Nodes: []Node{node}})
	server := NewServer()
	defer server.Close()
	_, addErr := server.Add(node)
	for _, err := range []error{bootErr, addErr} {
		if err == nil || !strings.Contains(err.Error(), "The host real has an image") {
			t.Errorf("got %v", err)
		}
	}
}
