package lab

import (
	"context"
	_ "embed"
	"fmt"

	"github.com/moby/moby/api/types/container"
	"github.com/testcontainers/testcontainers-go"
	"github.com/testcontainers/testcontainers-go/wait"
)

//go:embed sandbox.sh
var sandboxSetup string

// SandboxRecipe is a node that has ansible-core too, and the programs that modules drive.
func SandboxRecipe() Recipe {
	recipe := NodeRecipe()
	recipe.Name = "sandbox"
	recipe.Setup += sandboxSetup
	recipe.Packages = append(recipe.Packages, "ansible-core", "e2fsprogs", "file", "busybox",
		"systemd", "dbus", "cron", "kmod", "locales", "tzdata", "iptables", "ufw", "openssl", "gpg", "gpg-agent",
		"debconf-utils", "python3-debian", "python3-pip", "python3-venv", "python3-bcrypt", "dnf", "rpm", "createrepo-c",
		"git", "subversion", "rsync", "zip", "unzip", "bzip2", "xz-utils", "zstd", "python3-pexpect", "tcsh")
	return recipe
}

//go:embed collections.sh
var collectionsSetup string

// NewSandboxRecipe is a node of Debian's next release. It has the newest ansible-core, some of
// its collections, and the programs of other distributions that modules drive.
func NewSandboxRecipe() Recipe {
	recipe := NodeRecipe()
	recipe.Name = "sandbox-new"
	recipe.Suite = "forky"
	recipe.Setup = collectionsSetup + recipe.Setup + sandboxSetup
	recipe.Packages = append(recipe.Packages, "ansible-core", "passwd", "mount", "file", "busybox", "systemd", "dbus", "git", "gpg", "gpg-agent", "python3-debian",
		"dnf5", "python3-libdnf5", "python3-rpm", "rpm", "createrepo-c", "zypper", "pacman-package-manager", "firewalld",
		"e2fsprogs", "xfsprogs", "btrfs-progs", "dosfstools", "policycoreutils", "python3-selinux", "python3-semanage", "podman", "crun")
	return recipe
}

// Sandbox says how to start a container in which a local run may change packages,
// services and accounts. It has no network, but may make interfaces of its own.
type Sandbox struct {
	Shared []string // folders that appear in the container at the same paths
	// Needs may hold "mounts", for a container that can mount and can set its host
	// name, and "systemd", for one that also has systemd as its first process.
	Needs  []string
	Newest bool // of NewSandboxRecipe, and not of SandboxRecipe
}

// bootSystemd gives systemd the container's own control group, and stops if that
// would be the machine's root group, which alone has no type.
const bootSystemd = `umount -R /sys/fs/cgroup; mount -t cgroup2 none /sys/fs/cgroup; test -e /sys/fs/cgroup/cgroup.type
mount -t tmpfs -o mode=755 none /run; ln -s /dev/null /etc/systemd/system/tmp.mount
container=docker exec /usr/lib/systemd/systemd`

// Start starts the sandbox, and leaves it idle.
func (s Sandbox) Start(ctx context.Context) (*Container, error) {
	options := []testcontainers.ContainerCustomizer{
		testcontainers.WithCmd("sleep", "infinity"),
		testcontainers.WithConfigModifier(func(config *container.Config) { config.Hostname = "sandbox" }),
	}
	booted := false
	for _, need := range s.Needs {
		if need != "mounts" && need != "systemd" {
			return nil, fmt.Errorf("a sandbox can have mounts and systemd, but not %s", need)
		}
		booted = booted || need == "systemd"
	}
	if booted {
		options = append(options, testcontainers.WithCmd("sh", "-ec", bootSystemd),
			testcontainers.WithWaitStrategy(wait.ForExec([]string{"systemctl", "is-active", "multi-user.target"})))
	}
	recipe := SandboxRecipe()
	if s.Newest {
		recipe = NewSandboxRecipe()
	}
	return start(ctx, recipe, func(config *container.HostConfig) {
		config.NetworkMode = "none"
		config.CapAdd = []string{"NET_ADMIN"}
		if len(s.Needs) > 0 {
			config.CapAdd = append(config.CapAdd, "SYS_ADMIN")
			config.SecurityOpt = []string{"apparmor=unconfined"}
		}
		config.Init = new(!booted)
		config.CgroupnsMode = container.CgroupnsModePrivate
		for _, dir := range s.Shared {
			config.Binds = append(config.Binds, dir+":"+dir)
		}
	}, options...)
}
