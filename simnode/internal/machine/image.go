package machine

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"shevek/core/delivery/agent"
	"shevek/core/system"
	"shevek/simnode/internal/simutil"
	"shevek/simnode/internal/vfs"
)

// Spec describes a machine, apart from its name.
type Spec struct {
	Distribution Distribution // its Python is "" if there is none
	Systemd      bool
	Accounts     []Account
	Guest        *Account // what anyone else who logs in gets; nil refuses them
	UnixGroups   map[string][]string
	Sudoers      string
	Files        []File
	Mounts       []Mount
	Repository   map[string]Package
	Packages     []string
	Services     []Service
	Replies      []Reply
	Agent        *agent.CachedAgent // that all users start with, or nil

	Without       []string // programs that are not installed
	NoSFTP        bool
	MaxSessions   int           // 0 is sshd's default
	DpkgLock      time.Duration // for how long after the boot another process holds it
	LikeContainer bool          // it stands for a container of an image
	Failing       []string      // services whose daemon exits at once
}

// File is a path that is there from the start.
type File struct {
	Path         string
	Kind         system.Kind
	Content      string // or a link's target
	Owner, Group string
	Perm         system.Perm
}

// Mount makes Path a mount, if it is not one, and sets some of its limits.
type Mount struct {
	Path   string
	Change func(*vfs.Mount)
}

// Service is the state of a service at the boot.
type Service struct {
	Name             string
	Running, Enabled bool
}

// Image is a machine that has not been booted. Those that are share its files.
type Image struct{ m *Machine }

// NewImage lays out the machine that spec describes.
func (w *World) NewImage(spec Spec) (*Image, error) {
	m := &Machine{Spec: &spec, world: w, Root: vfs.View{FS: vfs.New(w.store), Dir: "/", Setup: true}, running: map[string]bool{}}
	for _, step := range []func() error{m.layOut, m.addPrograms, m.addAccounts, m.giveAgent, m.addSoftware, m.addFiles, m.addMounts, m.addMountInfo} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return &Image{m}, nil
}

// Boot starts a machine from the image.
func (i *Image) Boot(hostname string) (*Machine, error) {
	m := &Machine{
		Spec: i.m.Spec, world: i.m.world, Hostname: hostname, Booted: time.Now(), Root: i.m.Root,
		running: maps.Clone(i.m.running), accounts: slices.Clip(i.m.accounts),
	}
	m.Root.FS = m.Root.FS.Fork()
	number := m.world.machines.Add(1)
	var errs []error
	for name, text := range map[string]string{
		"/etc/hostname":   hostname + "\n",
		"/etc/hosts":      "127.0.0.1 localhost\n127.0.1.1 " + hostname + "\n",
		"/etc/machine-id": Checksum("md5", []byte(hostname)) + "\n",
		macFile:           macOf(number).String() + "\n",
	} {
		if _, err := m.Root.Stat(name, false); err != nil {
			errs = append(errs, m.WriteFile(name, text, 0o644))
		}
	}
	errs = append(errs, m.holdDpkgLock())
	m.Root.Setup = false
	m.MarkUnchanged()
	return m, errors.Join(errs...)
}

const sshdConfig = "/etc/ssh/sshd_config"

const systemUsers = `root:x:0:0:root:/root:/bin/bash
daemon:x:1:1:daemon:/usr/sbin:/usr/sbin/nologin
bin:x:2:2:bin:/bin:/usr/sbin/nologin
mail:x:8:8:mail:/var/mail:/usr/sbin/nologin
www-data:x:33:33:www-data:/var/www:/usr/sbin/nologin
nobody:x:65534:65534:nobody:/nonexistent:/usr/sbin/nologin
sshd:x:100:65534::/run/sshd:/usr/sbin/nologin
`

func (m *Machine) layOut() error {
	var errs []error
	for _, dir := range []string{
		"/boot", "/dev", "/etc/init.d", "/etc/sudoers.d", "/home", "/media", "/mnt", "/opt", "/proc/self", "/root", "/run", "/srv", "/tmp",
		"/usr/bin", "/usr/lib", "/usr/local/bin", "/usr/local/etc", "/usr/local/lib", "/usr/local/sbin", "/usr/local/share", "/usr/local/src",
		"/usr/sbin", "/usr/src", "/var/cache", "/var/log", "/var/mail", "/var/opt", "/var/spool", "/var/tmp",
	} {
		errs = append(errs, m.mkdirAll(dir))
	}
	files := baseFiles(m.Spec.Distribution.Family)
	maps.Copy(files, m.Spec.Distribution.releaseFiles())
	nobody := simutil.Pick(m.Spec.Distribution.Family == Debian, "nogroup", "nobody")
	files["/etc/passwd"] = systemUsers + m.moreBaseUsers()
	files["/etc/group"] = "root:x:0:\nadm:x:4:\n" + m.adminGroup() + ":x:27:\nwww-data:x:33:\n" + nobody + ":x:65534:\n"
	files["/proc/1/comm"] = "init\n"
	if m.Spec.MaxSessions != 0 {
		files[sshdConfig] += "MaxSessions " + strconv.Itoa(m.Spec.MaxSessions) + "\n"
	}
	if !m.Spec.NoSFTP {
		files[sshdConfig] += "Subsystem\tsftp\t" + SFTPServer + "\n"
	}
	if m.Spec.Distribution.Programs().SSHNumber() < 82 { // it has no Include
		files[sshdConfig] = strings.Replace(files[sshdConfig], "Include /etc/ssh/sshd_config.d/*.conf\n\n", "", 1)
	}
	if m.Spec.LikeContainer {
		files["/.dockerenv"] = ""
	}
	if !m.describes("/etc/os-release") {
		files["/usr/lib/os-release"] = files["/etc/os-release"]
		delete(files, "/etc/os-release")
		errs = append(errs, m.Root.Symlink("../usr/lib/os-release", "/etc/os-release"))
	}
	if m.Spec.Systemd {
		files["/proc/1/comm"] = "systemd\n"
		errs = append(errs, m.mkdirAll("/run/systemd/system"))
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		errs = append(errs, m.WriteFile(name, files[name], 0o644))
	}
	return errors.Join(append(errs,
		m.Root.Symlink("usr/bin", "/bin"), m.Root.Symlink("usr/sbin", "/sbin"), m.Root.Symlink("usr/lib", "/lib"),
		m.Root.Symlink("/run", "/var/run"),
		m.Root.Make("/dev/null", system.KindChar, 0o666),
		m.Root.Chmod("/root", 0o700), m.Root.Chmod("/tmp", 0o1777), m.Root.Chmod("/var/tmp", 0o1777),
	)...)
}

func (m *Machine) addPrograms() error {
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(m.world.programs)) {
		if t := m.world.programs[name]; t.Dir != Packaged && (t.Where == nil || t.Where(m.Spec)) && !slices.Contains(m.Spec.Without, name) {
			errs = append(errs, m.addProgram(cmp.Or(t.Dir, "/usr/bin")+"/"+name, name))
		}
	}
	if version := m.Spec.Distribution.Python; version != "" {
		errs = append(errs, m.addProgram("/usr/bin/python"+version, "python3"), m.Root.Symlink("python"+version, "/usr/bin/python3"))
	}
	return errors.Join(append(errs, m.addReplies())...)
}

func (m *Machine) addFiles() error {
	for _, f := range m.Spec.Files {
		if err := m.addFile(f); err != nil {
			return fmt.Errorf("%s: %w", f.Path, err)
		}
	}
	return nil
}

func (m *Machine) addFile(f File) error {
	owner := m.User(cmp.Or(f.Owner, "root"))
	if owner == nil {
		return fmt.Errorf("there is no user %s", f.Owner)
	}
	gid := owner.GID
	if group := m.Group(f.Group); group != nil {
		gid = group.GID
	} else if f.Group != "" {
		return fmt.Errorf("there is no group %s", f.Group)
	}
	switch f.Kind {
	case system.KindLink:
		_ = m.Root.Remove(f.Path) // it takes the place of a base file; making it says what else is in the way
		return cmp.Or(m.mkdirAll(path.Dir(f.Path)), m.Root.Symlink(f.Content, f.Path), m.Root.Chown(f.Path, owner.UID, gid))
	case system.KindDir:
		return cmp.Or(m.mkdirAll(f.Path), m.Root.Chown(f.Path, owner.UID, gid), m.Root.Chmod(f.Path, f.Perm))
	}
	return cmp.Or(m.WriteFile(f.Path, f.Content, f.Perm), m.Root.Chown(f.Path, owner.UID, gid), m.Root.Chmod(f.Path, f.Perm))
}

func (m *Machine) addMounts() error {
	for _, mount := range m.Spec.Mounts {
		if err := cmp.Or(m.mkdirAll(mount.Path), m.Root.FS.Mount(mount.Path, mount.Change)); err != nil {
			return fmt.Errorf("the mount %s: %w", mount.Path, err)
		}
	}
	var table strings.Builder
	for i, mount := range m.Root.FS.Mounts() {
		fmt.Fprintf(&table, "%s %s ext4 %s 0 0\n", DeviceName(i), strings.ReplaceAll(mount.Path, " ", `\040`), mountOptions(mount))
	}
	return cmp.Or(m.WriteFile("/proc/mounts", table.String(), 0o444), m.Root.Symlink("../mounts", "/proc/self/mounts"), m.Root.Symlink("../proc/self/mounts", "/etc/mtab"))
}

// DeviceName names the disk of a mount, by its place in the table.
func DeviceName(mount int) string { return "/dev/vda" + strconv.Itoa(mount+1) }

func mountOptions(mount vfs.Mount) string {
	options := "rw"
	if mount.ReadOnly {
		options = "ro"
	}
	if mount.NoExec {
		options += ",noexec"
	}
	return options + ",relatime"
}
