// Package lab starts the containers that the end-to-end suites use: Debian nodes
// with sshd and sudo, and real Ansible as the reference.
package lab

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// Recipe describes an image: Debian 13 with some packages, and a script run in it.
type Recipe struct {
	Name     string
	Packages []string
	Setup    string
	Suite    string // a Debian release other than 13, by its code name
}

//go:embed node.sh
var nodeSetup string

// BareNodeRecipe is a node with no Python: sshd, sudo, two users, and nginx in a
// local package repository.
func BareNodeRecipe() Recipe {
	return Recipe{Name: "node-bare", Setup: nodeSetup, Packages: []string{"openssh-server", "sudo", "procps", "iproute2", "apt-utils"}}
}

// NodeRecipe is BareNodeRecipe with the Python that Ansible needs.
func NodeRecipe() Recipe {
	recipe := BareNodeRecipe()
	recipe.Name = "node"
	recipe.Packages = append(recipe.Packages, "python3", "python3-apt", "acl")
	return recipe
}

// Offering returns a node's recipe whose local repository also has some packages, given with spaces between.
func (r Recipe) Offering(packages string) Recipe {
	const offered = "nginx hello"
	r.Setup = strings.Replace(r.Setup, offered, strings.TrimSpace(offered+" "+packages), 1)
	return r
}

// AwkwardRecipe is a node that also has the less common SSH server, become methods and
// ways to log in. None of them is in use until a test sets it up.
func AwkwardRecipe() Recipe {
	recipe := NodeRecipe()
	recipe.Name = "awkward"
	recipe.Packages = append(recipe.Packages, "dropbear-bin", "busybox", "opendoas", "sudo-rs", "openssh-client",
		"krb5-kdc", "krb5-admin-server", "krb5-user")
	return recipe
}

// OldReferenceRecipe is Debian 12's ansible-core, 2.14.
func OldReferenceRecipe() Recipe {
	return Recipe{Name: "reference-old", Suite: "bookworm", Setup: "true", Packages: []string{"ansible-core"}}
}

// NewReferenceRecipe is the newest ansible-core, from Debian's next release.
func NewReferenceRecipe() Recipe {
	return Recipe{Name: "reference-new", Suite: "forky", Setup: "true", Packages: []string{"ansible-core"}}
}

// ReferenceRecipe is Debian's Ansible, with Mitogen and the optional libraries
// that built-in filters use.
func ReferenceRecipe() Recipe {
	return Recipe{Name: "reference", Setup: "true", Packages: []string{
		"ansible", "ansible-core", "ansible-mitogen", "openssh-client", "sshpass", "sudo", "procps", "file", "git", "perl",
		"python3-passlib", "python3-jmespath", "python3-netaddr",
	}}
}

// ParallelShellsRecipe has pssh, pdsh and clush, for one benchmark.
func ParallelShellsRecipe() Recipe {
	return Recipe{Name: "parallel-shells", Setup: "true", Packages: []string{"openssh-client", "pssh", "pdsh", "clustershell"}}
}

func (r Recipe) suite() string { return cmp.Or(r.Suite, "trixie") }

// Tag names the image by a hash of its recipe, so that a changed recipe is rebuilt.
func (r Recipe) Tag() string {
	sum := sha256.Sum256([]byte(strings.Join(r.Packages, ",") + "\n" + r.Setup + r.Suite))
	return fmt.Sprintf("shevek-test-%s:%x", r.Name, sum[:6])
}

// Image returns the tag of the recipe's image, building it if Docker lacks it.
// Root builds it with mmdebstrap, which needs no image registry; where that is not
// installed, Docker builds it on the debian image.
func (r Recipe) Image(ctx context.Context) (string, error) {
	lock, err := os.OpenFile(filepath.Join(os.TempDir(), "shevek-test-"+r.Name+".lock"), os.O_CREATE|os.O_RDONLY, 0o644)
	if err != nil {
		return "", err
	}
	defer lock.Close()
	if err := unix.Flock(int(lock.Fd()), unix.LOCK_EX); err != nil {
		return "", err
	}
	if run(ctx, "docker", "image", "inspect", r.Tag()) == nil {
		return r.Tag(), nil
	}
	dir, err := os.MkdirTemp("", "shevek-image")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	if err := os.WriteFile(filepath.Join(dir, "setup.sh"), []byte(r.Setup), 0o644); err != nil {
		return "", err
	}
	if _, err := exec.LookPath("mmdebstrap"); err == nil && os.Geteuid() == 0 {
		return r.Tag(), r.bootstrap(ctx, dir)
	}
	return r.Tag(), r.buildOnDebian(ctx, dir)
}

// leaveOutDocs does what --dpkgopt would, without its slow filtering of the first packages.
const leaveOutDocs = `cd "$1" && rm -rf usr/share/doc/* usr/share/man/* &&
printf 'path-exclude=/usr/share/%s/*\n' doc man >etc/dpkg/dpkg.cfg.d/99mmdebstrap`

func (r Recipe) bootstrap(ctx context.Context, dir string) error {
	archive := filepath.Join(dir, "root.tar")
	err := run(ctx, "mmdebstrap", "--variant=apt", "--skip=cleanup/apt/lists", "--include="+strings.Join(r.Packages, ","),
		`--aptopt=Acquire::Check-Valid-Until "false"`, // a mirror's copy of the next release goes out of date in a week
		"--extract-hook="+leaveOutDocs,
		"--customize-hook=upload "+filepath.Join(dir, "setup.sh")+" /tmp/setup.sh",
		`--customize-hook=chroot "$1" sh -e /tmp/setup.sh`, r.suite(), archive)
	if err != nil {
		return err
	}
	return run(ctx, "docker", "import", "--change", "ENV PATH="+SystemPath, archive, r.Tag())
}

func (r Recipe) buildOnDebian(ctx context.Context, dir string) error {
	dockerfile := "FROM debian:" + r.suite() + "\nCOPY setup.sh /tmp/\nRUN apt-get update && DEBIAN_FRONTEND=noninteractive " +
		"apt-get install -y --no-install-recommends " + strings.Join(r.Packages, " ") + " && sh -e /tmp/setup.sh\n"
	if err := os.WriteFile(filepath.Join(dir, "Dockerfile"), []byte(dockerfile), 0o644); err != nil {
		return err
	}
	return run(ctx, "docker", "build", "--tag", r.Tag(), dir)
}

// SystemPath is PATH inside every container.
const SystemPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

func run(ctx context.Context, argv ...string) error {
	out, err := exec.CommandContext(ctx, argv[0], argv[1:]...).CombinedOutput()
	if err != nil {
		lines := bytes.Split(bytes.TrimSpace(out), []byte("\n"))
		tail := slices.Clip(lines[max(len(lines)-20, 0):])
		return fmt.Errorf("%s %s: %w\n%s", argv[0], argv[1], err, bytes.Join(tail, []byte("\n")))
	}
	return nil
}
