package simnode_test

import (
	"context"
	"fmt"
	"log"

	"golang.org/x/crypto/ssh"

	"shevek/simnode"
)

// Code under test gets an address and a client configuration, as it would for a real host.
func ExampleNewServer() {
	server := simnode.NewServer(simnode.Node{Name: "web1"})
	defer server.Close()
	web1 := server.Host("web1")

	client, err := ssh.Dial("tcp", web1.Addr.String(), web1.ClientConfig("deploy"))
	if err != nil {
		log.Panic(err)
	}
	defer client.Close()
	session, err := client.NewSession()
	if err != nil {
		log.Panic(err)
	}
	out, err := session.Output("echo $(whoami) on $(hostname)")
	fmt.Printf("%s%v\n", out, err)
	// Output:
	// deploy on web1
	// <nil>
}

func ExampleFault() {
	server := simnode.NewServer(
		simnode.Node{Name: "old", Faults: []simnode.Fault{simnode.RequireTTY}},
		simnode.Node{Name: "full", Faults: []simnode.Fault{simnode.NoInodes.With("/srv")}},
	)
	defer server.Close()

	for _, host := range server.Hosts {
		out, _ := host.Run(context.Background(), "ops", "sudo mkdir /srv/app")
		fmt.Printf("%s, status %d: %s", host.Name, out.Status, out.Stderr)
	}
	// Output:
	// old, status 1: sudo: sorry, you must have a tty to run sudo
	// full, status 1: mkdir: cannot create directory ‘/srv/app’: No space left on device
}

func ExampleReply() {
	server := simnode.NewServer(simnode.Node{Name: "db", Replies: []simnode.Reply{{Command: "pg_isready *", Stdout: "no response\n", Status: 2}}})
	defer server.Close()

	out, _ := server.Host("db").Run(context.Background(), "ops", "pg_isready -t 5 || psql")
	fmt.Print(out.Stdout, server.Unmodelled())
	// Output:
	// no response
	// map[psql:1]
}

func ExampleHost_Changes() {
	server := simnode.NewServer(simnode.Node{Name: "web1", Files: map[string]string{"/etc/motd": "old\n"}})
	defer server.Close()
	web1 := server.Host("web1")

	_, _ = web1.Run(context.Background(), "root", "echo new >/etc/motd")
	for _, change := range web1.Changes().Paths {
		fmt.Printf("%s: %q to %q\n", change.Path, change.Before.Content, change.After.Content)
	}
	// Output:
	// /etc/motd: "old\n" to "new\n"
}

// A large fleet needs no sockets, and a rule gives a fault to a share of it.
func ExampleBoot() {
	fleet := simnode.Fleet{Faults: []simnode.FaultRule{{Fault: simnode.Refused, Share: 0.1}}}
	for i := range 200 {
		fleet.Nodes = append(fleet.Nodes, simnode.Node{Name: fmt.Sprint("web", i)})
	}
	server, err := simnode.Boot(fleet)
	if err != nil {
		log.Panic(err)
	}
	defer server.Close()

	down := 0
	for _, host := range server.Hosts {
		if conn, err := host.Dial(); err != nil {
			down++
		} else {
			_ = conn.Close()
		}
	}
	fmt.Println(down, "are down")
	// Output: 20 are down
}
