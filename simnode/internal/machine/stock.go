package machine

import (
	"errors"
	"path"
	"slices"
	"strings"

	"shevek/core/system"
	"shevek/simnode/internal/simutil"
)

// stockFolders are on every Linux host, with nothing in them that stockPaths does not name.
const stockFolders = `/etc/opt /media /usr/local/etc /usr/local/include /usr/local/lib /usr/local/share /usr/local/src /usr/share /usr/src
	/var/cache /var/lib /var/local /var/opt /var/spool`

// stockPaths has, by folder, patterns for what a newly installed host or one of the built-in
// packages may bring. The model has few of them. A pattern also stands for all that is below it.
func stockPaths(dir string) string {
	switch dir {
	case "/":
		return "boot dev lib32 lib64 proc sys initrd.img vmlinuz .dockerenv"
	case "/usr":
		return "bin games include lib lib64 libexec sbin share"
	case "/usr/local":
		return "games lib64 libexec man"
	case "/usr/local/lib":
		return "python*"
	case "/usr/local/share":
		return "ca-certificates fonts man"
	case "/run":
		return "dbus lock log nginx.pid sshd* systemd udev user utmp"
	case "/var":
		return "backups empty lock mail run"
	case "/var/cache":
		return "apk apt debconf dnf ldconfig man private yum"
	case "/var/lib":
		return "apt cloud dbus dhcp* dnf dpkg logrotate misc nginx pam private python rpm sudo systemd ucf vim"
	case "/var/log":
		return "alternatives.log apt audit auth.log btmp cron dnf* dpkg.log faillog journal kern.log lastlog messages nginx private secure syslog wtmp*"
	case "/var/spool":
		return "cron mail rsyslog"
	case "/var/www/html":
		return "index.nginx-debian.html"
	}
	if dir == "/root" || path.Dir(dir) == "/home" {
		return ".bash_logout .bash_profile .bashrc .profile"
	}
	return stockSettings(dir)
}

// stockSettings is stockPaths for /etc and the folders in it.
func stockSettings(dir string) string {
	switch dir {
	case "/etc":
		return `NetworkManager X11 adduser.conf adjtime aliases alternatives anacrontab apk apparmor* audit bash* bindresvport.blacklist binfmt.d
			ca-certificates* chrony* cloud conf.d cron.daily cron.hourly cron.monthly cron.weekly cron.yearly cron.deny crontab crontabs crypto-policies
			crypttab dbus-1 debconf.conf deluser.conf depmod.d dhcp* dnf dpkg e2scrub.conf ethertypes firewalld gai.conf gnupg gnutls groff group- grub*
			gshadow* gss host.conf hosts.allow hosts.deny initramfs-tools inittab inputrc iproute2 issue* kernel ld.so.* ldap libaudit.conf locale.*
			logcheck login.defs logrotate.conf lsb-release machine-id magic* mailcap* manpath.config mime.types mke2fs.conf modules motd nanorc netconfig
			netplan network networks nftables.conf nsswitch.conf pam.conf pam.d passwd- perl pki polkit-1 profile protocols python* rc.d rc.local rcS.d
			resolv.conf rmt rpc rpm rsyslog* runit runlevels security selinux services shadow- shells skel subgid* subuid* sudo.conf sudo_logsrvd.conf
			sv sysconfig system-release terminfo tmpfiles.d ucf.conf udev ufw update-motd.d vconsole.conf vim wgetrc xattr.conf xdg yum yum.conf`
	case "/etc/apt":
		return "sources.list auth.conf.d listchanges.conf trusted.gpg"
	case "/etc/apt/apt.conf.d":
		return "01autoremove 20listchanges 20auto-upgrades 50unattended-upgrades 70debconf"
	case "/etc/apt/sources.list.d":
		return "debian.sources ubuntu.sources"
	case "/etc/apt/trusted.gpg.d":
		return "debian-* ubuntu-*"
	case "/etc/cron.d":
		return "e2scrub_all 0hourly"
	case "/etc/default":
		return "console-setup cron dbus grub* hwclock keyboard locale networking nginx nss rsync ssh ufw useradd"
	case "/etc/init.d":
		return "apparmor dbus hwclock.sh kmod networking procps rsync sudo udev ufw"
	case "/etc/logrotate.d":
		return "alternatives apt btmp dnf dpkg nginx rsyslog ufw wtmp*"
	case "/etc/nginx":
		return "*_params fastcgi.conf koi-* modules-* snippets win-utf default.d http.d"
	case "/etc/nginx/sites-available", "/etc/nginx/sites-enabled":
		return "default"
	case "/etc/profile.d":
		return "bash_completion.sh lang.sh"
	case "/etc/ssh":
		return "moduli ssh_config* ssh_host_*"
	case "/etc/ssl":
		return "openssl.cnf cert.pem"
	case "/etc/ssl/certs":
		return "ca-* *.0 *_Root_* ssl-cert-snakeoil.pem"
	case "/etc/sudoers.d":
		return "README"
	case "/etc/sysctl.d":
		return "99-sysctl.conf README*"
	case "/etc/systemd":
		return "*.conf network user"
	case "/etc/systemd/system":
		return "*.wants default.target sshd.service"
	case "/etc/yum.repos.d":
		return "almalinux* amazonlinux* centos* fedora* redhat* rocky*"
	}
	return ""
}

// abridgedFiles are in the model with a small part of what they hold on a real host.
const abridgedFiles = `/etc/bash.bashrc /etc/bashrc /etc/default/useradd /etc/fstab /etc/group /etc/locale.gen /etc/login.defs /etc/nginx/mime.types
	/etc/nginx/nginx.conf /etc/nsswitch.conf /etc/pam.d/common-account /etc/pam.d/common-auth /etc/pam.d/common-password /etc/pam.d/common-session
	/etc/pam.d/sshd /etc/pam.d/su /etc/passwd /etc/profile /etc/security/access.conf /etc/security/limits.conf /etc/services /etc/shadow /etc/shells
	/etc/ssh/ssh_config /etc/ssh/sshd_config /etc/sudoers /etc/sysctl.conf /proc/cpuinfo /proc/meminfo /proc/modules /proc/mounts /proc/net/tcp
	/var/lib/dpkg/status`

// stockAccounts are users and groups that a newly installed host may have.
const stockAccounts = `_apt _ssh adm audio backup bin cdrom chrony crontab daemon dbus dialout dip fax floppy ftp games halt input irc kmem kvm list lock lp mail
	man messagebus netdev news nginx nobody operator plugdev polkitd proxy render sasl shutdown src sshd ssl-cert sync sys syslog systemd-journal
	systemd-network systemd-resolve systemd-timesync tape utmp uucp uuidd video voice`

// mayBeTaken is true of the ids that distributions give to their own accounts first.
func mayBeTaken(id int) bool { return id > 0 && id <= 120 || id >= 980 && id < FirstUID }

// addStockFolders leaves to the Spec those that it describes.
func (m *Machine) addStockFolders() error {
	var errs []error
	for dir := range strings.FieldsSeq(stockFolders) {
		if !m.describes(dir) {
			errs = append(errs, m.mkdirAll(dir))
		}
	}
	return errors.Join(errs...)
}

// resolved returns an absolute path with no link in as much of it as exists.
func (m *Machine) resolved(file string) string {
	real, err := m.Root.Real(file)
	if err == nil {
		return real
	} else if file == "/" {
		return file
	}
	return path.Join(m.resolved(path.Dir(file)), path.Base(file))
}

// isKernelFile reports whether a write to a path goes to a device or to the kernel, and is not just dropped.
func isKernelFile(file string) bool {
	top, rest, _ := strings.Cut(strings.TrimPrefix(file, "/"), "/")
	return path.IsAbs(file) && simutil.OneOf(top, "dev proc sys") && rest != "null" && !strings.HasPrefix(rest, "shm/") &&
		!strings.HasPrefix(rest, "self/") && !strings.HasPrefix(rest, "fd/")
}

// isStock reports whether a resolved path is one of stockPaths, or below one.
func isStock(file string) bool {
	for ; file != "/"; file = path.Dir(file) {
		for pattern := range strings.FieldsSeq(stockPaths(path.Dir(file))) {
			if simutil.Wildcard(pattern, path.Base(file)) {
				return true
			}
		}
	}
	return false
}

// lacks reports whether nothing is at an absolute path where a real host may have something.
func (m *Machine) lacks(file string) bool {
	if _, err := m.Root.Stat(file, true); !errors.Is(err, system.ENOENT) {
		return false
	}
	file = m.resolved(path.Clean(file))
	if simutil.OneOf(path.Dir(file), "/usr/bin /usr/sbin") && m.isReallyAbsent(path.Base(file)) {
		return false
	}
	return isStock(file) && !simutil.OneOf(file, "/dev/stdin /dev/stdout /dev/stderr /dev/tty")
}

// abridges reports whether the file or folder at an absolute path holds less than a real host's may.
func (m *Machine) abridges(file string) bool {
	info, err := m.Root.Stat(file, true)
	if err != nil {
		return false
	}
	file = m.resolved(file)
	if info.Kind == system.KindDir {
		return stockPaths(file) != "" || isStock(file)
	}
	m.records.Lock()
	defer m.records.Unlock()
	return simutil.OneOf(file, abridgedFiles) && !m.describes(file) && !slices.Contains(m.rewritten, file)
}

// invents reports whether the machine started with a file at an absolute path that a real host may lack.
func (m *Machine) invents(file string) bool {
	d := m.Spec.Distribution
	dropped := d.ID == "debian" && simutil.Number(d.major()) >= 13 && simutil.OneOf(file, "/etc/sysctl.conf /etc/timezone")
	if !dropped && (file != "/etc/locale.gen" || m.Installed("locales")) {
		return false
	}
	info, err := m.Root.Stat(file, true)
	return err == nil && !m.ChangedSinceBoot(info) && !m.describes(file)
}

func inventedPath(file string) string { return file + " is assumed to exist" }

// noteRewritten says that all of a file is now as a task wanted it.
func (m *Machine) noteRewritten(file string) {
	file = m.resolved(file)
	m.records.Lock()
	defer m.records.Unlock()
	if simutil.OneOf(file, abridgedFiles) && !slices.Contains(m.rewritten, file) {
		m.rewritten = append(m.rewritten, file)
	}
}

func lackingPath(file string) string {
	return file + " is not modelled, and a real host may have it"
}

func abridgedPath(file string) string { return "only a part of " + file + " is modelled" }

// lackingAccount returns the doubt about a user or group that is not there, or "".
func (m *Machine) lackingAccount(database, name string) string {
	if !simutil.OneOf(name, stockAccounts) || m.Entry(database, name) != nil {
		return ""
	}
	return "the " + simutil.Pick(database == "group", "group ", "user ") + name + " is not modelled, and a real host may have it"
}
