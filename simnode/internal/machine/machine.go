// Package machine is one simulated Debian host: its files, accounts, packages and
// services, the programs that act on them, and a shell. Nothing in it runs a real
// process or opens a real file.
package machine

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"shevek/core/system"
	"shevek/simnode/internal/vfs"
)

// Account is a user who can log in.
type Account struct {
	Name         string
	Password     string // "" allows only a key
	Sudo         bool   // may run anything as anyone
	SudoPassword bool   // only after giving Password
}

// Machine is a running host. It is safe for concurrent use.
type Machine struct {
	hostname string
	accounts []Account
	root     vfs.View

	mu      sync.Mutex // held while packages or services change
	running map[string]bool
}

// New boots a host that has the accounts and packages.
func New(hostname string, accounts []Account, packages []string) (*Machine, error) {
	m := &Machine{hostname: hostname, accounts: accounts, root: vfs.View{FS: vfs.New(), Dir: "/"}, running: map[string]bool{}}
	errs := []error{m.layOut()}
	for _, name := range slices.Concat(basePackages(), packages) {
		errs = append(errs, m.install(name))
	}
	return m, errors.Join(errs...)
}

const firstUID = 1000

func (m *Machine) layOut() error {
	var errs []error
	for _, dir := range []string{"/dev", "/home", "/opt", "/root", "/run", "/srv", "/tmp", "/usr/bin", "/usr/sbin", "/usr/local/bin", "/var/lib/apt/lists", "/var/log", "/var/tmp", "/etc/init.d"} {
		errs = append(errs, m.mkdirAll(dir))
	}
	passwd := "root:x:0:0:root:/root:/bin/bash\nwww-data:x:33:33:www-data:/var/www:/usr/sbin/nologin\nnobody:x:65534:65534:nobody:/nonexistent:/usr/sbin/nologin\n"
	group := "root:x:0:\nadm:x:4:\nwww-data:x:33:\nnogroup:x:65534:\n"
	for i, account := range slices.DeleteFunc(slices.Clone(m.accounts), func(a Account) bool { return a.Name == "root" }) {
		id, home := firstUID+i, "/home/"+account.Name
		passwd += fmt.Sprintf("%s:x:%d:%[2]d::%s:/bin/bash\n", account.Name, id, home)
		group += fmt.Sprintf("%s:x:%d:\n", account.Name, id)
		errs = append(errs, m.root.Make(home, system.KindDir, 0o700), m.root.Chown(home, id, id))
	}
	files := map[string]string{
		"/etc/passwd": passwd, "/etc/group": group, "/etc/hostname": m.hostname + "\n",
		"/etc/hosts": "127.0.0.1 localhost\n127.0.1.1 " + m.hostname + "\n", "/etc/debian_version": "13.0\n",
		"/etc/os-release": "PRETTY_NAME=\"Debian GNU/Linux 13 (trixie)\"\nNAME=\"Debian GNU/Linux\"\nVERSION_ID=\"13\"\n" +
			"VERSION=\"13 (trixie)\"\nVERSION_CODENAME=trixie\nID=debian\n",
		"/proc/1/comm": "init\n", "/proc/meminfo": "MemTotal: 2097152 kB\nMemFree: 1048576 kB\nSwapTotal: 0 kB\nSwapFree: 0 kB\n",
		"/proc/cpuinfo": "processor\t: 0\nvendor_id\t: Simulated\nmodel name\t: Simulated CPU\nphysical id\t: 0\nsiblings\t: 1\ncore id\t: 0\ncpu cores\t: 1\n",
		statusFile:      "",
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		errs = append(errs, m.WriteFile(name, files[name], 0o644))
	}
	for name := range programs() {
		if !isPackaged(name) {
			errs = append(errs, m.addProgram("/usr/bin/"+name, name))
		}
	}
	return errors.Join(append(errs,
		m.root.Symlink("usr/bin", "/bin"), m.root.Symlink("usr/sbin", "/sbin"), m.root.Make("/dev/null", system.KindChar, 0o666),
		m.root.Chmod("/root", 0o700), m.root.Chmod("/tmp", 0o1777), m.root.Chmod("/var/tmp", 0o1777),
	)...)
}

func mkdirAll(view vfs.View, dir string, perm system.Perm) error {
	if info, err := view.Stat(dir, true); err == nil && info.Kind == system.KindDir {
		return nil
	}
	if parent := path.Dir(path.Clean(dir)); parent != dir {
		if err := mkdirAll(view, parent, perm); err != nil {
			return err
		}
	}
	return view.Make(dir, system.KindDir, perm)
}

func (m *Machine) mkdirAll(dir string) error { return mkdirAll(m.root, dir, 0o755) }

// WriteFile writes a file as root, making the folders above it.
func (m *Machine) WriteFile(name, content string, perm system.Perm) error {
	if err := m.mkdirAll(path.Dir(name)); err != nil {
		return err
	}
	w, err := m.root.OpenWriter(name, os.O_TRUNC, perm)
	if err == nil {
		_, err = w.Write([]byte(content))
	}
	return err
}

// ReadFile reads a file as root.
func (m *Machine) ReadFile(name string) ([]byte, error) { return m.root.ReadFile(name) }

// Account returns the account that can log in with this name.
func (m *Machine) Account(name string) (Account, bool) {
	for _, account := range m.accounts {
		if account.Name == name {
			return account, true
		}
	}
	return Account{}, false
}

// entry returns the fields of the line of /etc/passwd or /etc/group with this name or id.
func (m *Machine) entry(database, key string) []string {
	data, _ := m.root.ReadFile("/etc/" + database)
	for line := range strings.Lines(string(data)) {
		if fields := strings.Split(strings.TrimSuffix(line, "\n"), ":"); len(fields) >= 4 && (fields[0] == key || fields[2] == key) {
			return fields
		}
	}
	return nil
}

func number(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

func (m *Machine) user(key string) *system.User {
	if f := m.entry("passwd", key); len(f) == 7 {
		return &system.User{Name: f[0], UID: number(f[2]), GID: number(f[3]), Gecos: f[4], Home: f[5], Shell: f[6]}
	}
	return nil
}

func (m *Machine) group(key string) *system.Group {
	if f := m.entry("group", key); f != nil {
		return &system.Group{Name: f[0], GID: number(f[2])}
	}
	return nil
}

// named fills in the names of a file's owners.
func (m *Machine) named(info system.Info) system.Info {
	if user := m.user(strconv.Itoa(info.UID)); user != nil {
		info.Owner = user.Name
	}
	if group := m.group(strconv.Itoa(info.GID)); group != nil {
		info.Group = group.Name
	}
	return info
}

// uname describes the kernel.
func (m *Machine) uname() system.Host {
	return system.Host{Sysname: "Linux", Nodename: m.hostname, Release: "6.12.0-simulated", Version: "#1 SMP", Machine: architecture()}
}

// architecture is the controller's, so that its agent suits the node.
func architecture() string {
	if runtime.GOARCH == "arm64" {
		return "aarch64"
	}
	return "x86_64"
}

// space is the size of the one file system.
func space() system.Space {
	return system.Space{BlockSize: 4096, FragmentSize: 4096, Blocks: 1 << 22, BlocksAvailable: 1 << 21, Inodes: 1 << 20, InodesFree: 1 << 19}
}
