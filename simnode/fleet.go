// Package simnode serves simulated Linux hosts over SSH. A node is a file system,
// users, sudo, packages and services in memory, with any faults that its description
// asks for. It never runs a real process, opens a real file or reaches the network.
//
// In a test, [NewServer] is all that is needed. [LoadFleet] reads the same description
// from a file, which docs/simulator.md describes.
package simnode

import (
	"io/fs"

	"shevek/core/mock"
)

// Fleet describes some nodes.
type Fleet struct {
	Nodes []Node
	// Faults adds faults to the nodes that each rule picks.
	Faults []FaultRule
	// Seed decides which hosts make up a rule's share.
	Seed int64
	// Agent is the path of a static build of Shevek, or "". Nodes with neither faults nor mounts
	// start with it as their agent, as if an earlier run had left it.
	Agent string
	// Mocks are for every host of a run, the controller too. A node's own come first.
	Mocks *Mocks
}

// Mocks are the answers that a fleet file gives to the tasks of Shevek's own runs. No node
// knows of them, so Boot refuses a fleet that has any.
type Mocks = mock.Set

// Node describes one host. Only Name is needed.
type Node struct {
	Name     string
	Users    []User            // who can log in; root can only if it is listed
	Packages []string          // installed from the start
	Files    map[string]string // content by absolute path; owned by root, mode 0644

	Groups       []string // of the inventory, for fault rules and the served inventory
	Distribution string   // ID-VERSION as in os-release, such as "rocky-9"; "" is "debian-13"
	Python       string   // its version, such as "3.9"; "" is the distribution's
	Systemd      bool     // booted with systemd, and not as a container with init scripts
	// AnyUser gives whoever logs in an account, and sudo with no password.
	AnyUser bool
	// LikeContainer puts in doubt what a container might lack or refuse. No fleet file has it.
	LikeContainer bool
	UnixGroups    map[string][]string // the members of each
	Sudoers       string              // lines added to /etc/sudoers
	Mounts        []Mount
	Paths         map[string]Path // what Files cannot say, by absolute path
	Repository    []Package       // further packages that can be installed
	Services      []Service
	Replies       []Reply
	Faults        []Fault
	Mocks         *Mocks
	Container     *Container // nil for a simulated node
}

// Container makes a node a real one. Package simrun starts it, and Boot refuses it.
type Container struct {
	Image  string
	Engine string // "docker" or "podman"; "" is the first of them that is installed
	Pull   bool   // the image is pulled first; otherwise the engine must have it
	// Command is the first process. Without one that is systemd, with what it needs, where the
	// image has it, and otherwise something idle. Either way a node is up once its systemd is.
	Command []string
	// OwnCommand makes the image's own command the first process.
	OwnCommand bool
	// Args are more options of the engine's run command, which may override the host name. With
	// a Command or OwnCommand, they are all the privilege that the container gets.
	Args []string
	// Env is the container's environment, as KEY=value. The values are on no command line.
	Env []string
	// Networks are joined under the node's name. Each is NoNetwork, PrivateNetwork, or a name, for
	// a network that is made for this fleet alone and has a way out. With none, the node is on
	// the engine's default network.
	Networks []string
}

// The networks that have a meaning.
const (
	NoNetwork      = "none"    // only loopback
	PrivateNetwork = "private" // the fleet's other nodes, and no way out
)

// User is an account. Every one takes the key of the Server.
type User struct {
	Name     string
	Password string // for login and for sudo; "" allows only the key
	Sudo     Sudo
	Home     string // "" is /home/NAME, or /root
	Shell    string // "" is /bin/bash
}

// Sudo is what sudoers allows a user.
type Sudo string

// The sudo policies.
const (
	SudoNever        Sudo = ""
	SudoNoPassword   Sudo = "nopasswd"
	SudoWithPassword Sudo = "password"
)

// Mount is a file system of its own at Path. Its limits apply once the node's files
// are in place.
type Mount struct {
	Path             string
	NoExec, ReadOnly bool
	Free             *int64 // bytes that can still be written; nil for plenty
	FreeInodes       *int64 // files that can still be made; nil for plenty
}

// Path is a file, a folder or a symbolic link.
type Path struct {
	Content      string
	Directory    bool
	Link         string      // what a symbolic link holds
	Owner, Group string      // "" is root, and the owner's own group
	Mode         fs.FileMode // as chmod takes it, up to 0o7777; 0 is 0644, or 0755 for a folder
}

// Package is a package that a node can install.
type Package struct {
	Name    string
	Version string            // "" is 1.0-1
	Files   map[string]string // content by absolute path; executable if it starts with #!
	Service bool              // it brings a service of its own name
}

// Service is the state of a service at the start. One that no package brings is made.
type Service struct {
	Name             string
	Running, Enabled bool
}

// Reply answers a command in place of a program.
type Reply struct {
	// Command is the program's name or path, and its arguments with a space before each.
	// In the arguments * stands for any text, and a last " *" also for no more of them.
	Command        string
	Stdout, Stderr string
	Status         int
}
