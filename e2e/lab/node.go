package lab

import (
	"bytes"
	"cmp"
	"context"
	"crypto/ed25519"
	"encoding/pem"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"strings"

	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/api/types/network"
	"github.com/testcontainers/testcontainers-go"
	"github.com/testcontainers/testcontainers-go/wait"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"
	"golang.org/x/sync/errgroup"
)

// The accounts on every node. Both take the fleet's key.
const (
	KeyUser      = "ops" // needs no sudo password
	PasswordUser = "dev" // has Password, for login and for sudo
	Password     = "dev-secret"
)

// Key is an SSH key pair.
type Key struct {
	PEM    []byte
	Public ssh.PublicKey
}

// NewKey generates an Ed25519 key.
func NewKey() (Key, error) {
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return Key{}, err
	}
	block, err := ssh.MarshalPrivateKey(private, "")
	if err != nil {
		return Key{}, err
	}
	sshPublic, err := ssh.NewPublicKey(public)
	return Key{PEM: pem.EncodeToMemory(block), Public: sshPublic}, err
}

// Endpoint is how to reach one node.
type Endpoint struct {
	Name    string
	Addr    netip.AddrPort // on loopback
	HostKey ssh.PublicKey
}

// Access is all that a client needs to log in to some nodes.
type Access struct {
	KeyPEM    []byte
	Endpoints []Endpoint
}

// Write stores nodes.ini in dir, with the key and known_hosts file that it names.
// The hosts are in the group "nodes" and log in as KeyUser.
func (a Access) Write(dir string) error {
	var inventory, known strings.Builder
	inventory.WriteString("[nodes]\n")
	for _, e := range a.Endpoints {
		fmt.Fprintf(&inventory, "%s ansible_host=%s ansible_port=%d\n", e.Name, e.Addr.Addr(), e.Addr.Port())
		fmt.Fprintln(&known, knownhosts.Line([]string{e.Addr.String()}, e.HostKey))
	}
	fmt.Fprintf(&inventory, "[nodes:vars]\nansible_user=%s\nansible_ssh_private_key_file=%s/id_ed25519\n"+
		"ansible_ssh_common_args=-o UserKnownHostsFile=%[2]s/known_hosts\n", KeyUser, dir)
	return errors.Join(
		os.WriteFile(filepath.Join(dir, "nodes.ini"), []byte(inventory.String()), 0o644),
		os.WriteFile(filepath.Join(dir, "known_hosts"), []byte(known.String()), 0o644),
		os.WriteFile(filepath.Join(dir, "id_ed25519"), a.KeyPEM, 0o600),
	)
}

// Fleet is a set of node containers that take one key.
type Fleet struct {
	Access
	Nodes []*Container // in the order of Endpoints
}

// NodeSpec names a node and its image.
type NodeSpec struct {
	Name   string
	Recipe Recipe
	Binds  []string // FOLDER:PATH, for a folder of this machine that appears in the node
	Mounts bool     // it may mount file systems of its own
	// Server is a script that runs in place of sshd, and prints "Server listening on".
	Server string
}

// Nodes returns a spec with Python for each name.
func Nodes(names ...string) []NodeSpec {
	specs := make([]NodeSpec, len(names))
	for i, name := range names {
		specs[i] = NodeSpec{Name: name, Recipe: NodeRecipe()}
	}
	return specs
}

// StartFleet starts the nodes, each with sshd on a free loopback port.
func StartFleet(ctx context.Context, specs ...NodeSpec) (*Fleet, error) {
	key, err := NewKey()
	if err != nil {
		return nil, err
	}
	f := &Fleet{Access: Access{KeyPEM: key.PEM, Endpoints: make([]Endpoint, len(specs))}, Nodes: make([]*Container, len(specs))}
	var group errgroup.Group
	for i, spec := range specs {
		group.Go(func() (err error) {
			f.Nodes[i], f.Endpoints[i], err = startNode(ctx, spec, key.Public)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

func startNode(ctx context.Context, spec NodeSpec, client ssh.PublicKey) (*Container, Endpoint, error) {
	hostKey, err := NewKey()
	if err != nil {
		return nil, Endpoint{}, err
	}
	const port = "22/tcp"
	loopback := netip.AddrFrom4([4]byte{127, 0, 0, 1})
	node, err := start(ctx, spec.Recipe,
		func(config *container.HostConfig) {
			config.Binds = spec.Binds
			if spec.Mounts {
				config.CapAdd = []string{"SYS_ADMIN"}
				config.SecurityOpt = []string{"apparmor=unconfined"}
			}
			config.PortBindings = network.PortMap{network.MustParsePort(port): {{HostIP: loopback}}}
		},
		testcontainers.WithConfigModifier(func(config *container.Config) { config.Hostname = spec.Name }),
		testcontainers.WithCmd("sh", "-c", cmp.Or(spec.Server, "mkdir -p /run/sshd && exec /usr/sbin/sshd -D -e")),
		testcontainers.WithExposedPorts(port),
		testcontainers.WithFiles(
			testcontainers.ContainerFile{Reader: bytes.NewReader(hostKey.PEM), ContainerFilePath: "/etc/ssh/lab_host_key", FileMode: 0o600},
			testcontainers.ContainerFile{Reader: bytes.NewReader(ssh.MarshalAuthorizedKey(client)), ContainerFilePath: "/etc/ssh/lab_authorized_keys", FileMode: 0o644},
		),
		testcontainers.WithWaitStrategy(wait.ForLog("Server listening on")),
	)
	if err != nil {
		return nil, Endpoint{}, err
	}
	mapped, err := node.inner.MappedPort(ctx, port)
	return node, Endpoint{Name: spec.Name, Addr: netip.AddrPortFrom(loopback, mapped.Num()), HostKey: hostKey.Public}, err
}

// Close removes the containers.
func (f *Fleet) Close() error {
	var group errgroup.Group
	for _, node := range f.Nodes {
		if node != nil {
			group.Go(node.Close)
		}
	}
	return group.Wait()
}
