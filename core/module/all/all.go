// Package all holds the one table of Shevek's modules.
package all

import (
	"sync"

	"shevek/core/module"
	"shevek/core/module/accounts"
	"shevek/core/module/archives"
	"shevek/core/module/async"
	"shevek/core/module/commands"
	cryptomodules "shevek/core/module/crypto"
	"shevek/core/module/edits"
	"shevek/core/module/facts"
	"shevek/core/module/files"
	"shevek/core/module/host"
	"shevek/core/module/net"
	"shevek/core/module/packages"
	"shevek/core/module/scm"
	"shevek/core/module/services"
)

// The collections that Shevek has modules of, beside ansible.builtin.
const (
	posix   = "ansible.posix"
	general = "community.general"
	crypto  = "community.crypto"
)

// Modules returns the table.
func Modules() *module.Table { return table() }

var table = sync.OnceValue(func() *module.Table {
	return module.NewTable([]module.Module{
		{Name: "acl", Definition: files.ACL(), Collection: posix, EditsOption: "path"},
		{Name: "alternatives", Definition: host.Alternatives(), Collection: general, EditsShared: "/etc/alternatives"},
		{Name: "apk", Definition: packages.Apk(), Collection: general, BackendOf: "package"},
		{Name: "apt", Definition: packages.Apt(), BackendOf: "package"},
		{Name: "apt_key", Definition: packages.AptKey(), EditsShared: "/etc/apt/trusted.gpg"},
		{Name: "apt_repository", Definition: packages.AptRepository(), EditsShared: "/etc/apt/sources.list"},
		{Name: "archive", Definition: archives.Archive(), Collection: general, EditsOption: "dest"},
		{Name: "assemble", Definition: files.Assemble(), HasAction: true, NoAsync: true, Transfer: module.SendsSource, AnsibleOnly: []string{"copy"}, EditsOption: "dest"},
		{Name: "async_status", Definition: async.Status(), HasAction: true, NoAsync: true},
		{Name: "authorized_key", Definition: accounts.AuthorizedKey(), Collection: posix, EditsShared: "~/.ssh/authorized_keys"},
		{Name: "blockinfile", Definition: edits.BlockInFile(), EditsOption: "path"},
		{Name: "command", Definition: commands.Command(), IsCommand: true},
		{Name: "copy", Definition: files.Copy(), HasAction: true, NoAsync: true, Transfer: module.SendsIfChanged, AnsibleOnly: []string{"_original_basename"}, EditsOption: "dest"},
		{Name: "cron", Definition: host.Cron(), EditsShared: "crontab"},
		{Name: "deb822_repository", Definition: packages.Deb822Repository()},
		{Name: "debconf", Definition: packages.Debconf()},
		{Name: "dnf", Definition: packages.Dnf(), Alias: "yum", BackendOf: "package"},
		{Name: "dnf5", Definition: packages.Dnf5(), BackendOf: "package"},
		{Name: "dpkg_divert", Definition: packages.DpkgDivert(), Collection: general, NeedsCollection: true, EditsShared: "/var/lib/dpkg/diversions"},
		{Name: "dpkg_selections", Definition: packages.DpkgSelections()},
		{Name: "expect", Definition: commands.Expect()},
		{Name: "fetch", Definition: files.Fetch(), HasAction: true, NoAsync: true, Transfer: module.AlwaysTransfers},
		{Name: "file", Definition: files.File()},
		{Name: "filesystem", Definition: host.Filesystem(), Collection: general, EditsOption: "dev"},
		{Name: "find", Definition: files.Find()},
		{Name: "firewalld", Definition: host.Firewalld(), Collection: posix, EditsShared: "/etc/firewalld"},
		{Name: "get_url", Definition: net.GetURL()},
		{Name: "getent", Definition: accounts.Getent(), ReturnsContent: true},
		{Name: "git", Definition: scm.Git()},
		{Name: "group", Definition: accounts.Group()},
		{Name: "hostname", Definition: host.Hostname()},
		{Name: "ini_file", Definition: edits.INIFile(), Collection: general, EditsOption: "path"},
		{Name: "iptables", Definition: host.Iptables()},
		{Name: "known_hosts", Definition: accounts.KnownHosts(), EditsShared: "~/.ssh/known_hosts"},
		{Name: "lineinfile", Definition: edits.LineInFile(), EditsOption: "path"},
		{Name: "locale_gen", Definition: host.LocaleGen(), Collection: general, EditsShared: "/etc/locale.gen"},
		{Name: "modprobe", Definition: host.Modprobe(), Collection: general, EditsShared: "/etc/modprobe.d"},
		{Name: "mount", Definition: host.Mount(), Collection: posix, EditsShared: "/etc/fstab"},
		{Name: "mount_facts", Definition: facts.MountFacts()},
		{Name: "openssh_keypair", Definition: accounts.OpenSSHKeypair(), Collection: crypto, EditsOption: "path"},
		{Name: "openssl_csr", Definition: cryptomodules.CSR(), Collection: crypto, EditsOption: "path"},
		{Name: "openssl_csr_info", Definition: cryptomodules.CSRInfo(), Collection: crypto},
		{Name: "openssl_csr_pipe", Definition: cryptomodules.CSRPipe(), Collection: crypto, NeedsCollection: true},
		{Name: "openssl_dhparam", Definition: accounts.OpenSSLDHParam(), Collection: crypto},
		{Name: "openssl_privatekey", Definition: cryptomodules.PrivateKey(), Collection: crypto, EditsOption: "path"},
		{Name: "openssl_privatekey_info", Definition: cryptomodules.PrivateKeyInfo(), Collection: crypto},
		{Name: "openssl_privatekey_pipe", Definition: cryptomodules.PrivateKeyPipe(), Collection: crypto, NeedsCollection: true},
		{Name: "openssl_publickey", Definition: cryptomodules.PublicKey(), Collection: crypto, EditsOption: "path"},
		{Name: "openssl_publickey_info", Definition: cryptomodules.PublicKeyInfo(), Collection: crypto, NeedsCollection: true},
		{Name: "package", Definition: packages.Package(), BackendFact: "pkg_mgr"},
		{Name: "package_facts", Definition: packages.PackageFacts()},
		{Name: "pacman", Definition: packages.Pacman(), Collection: general, BackendOf: "package"},
		{Name: "pam_limits", Definition: accounts.PAMLimits(), Collection: general, EditsShared: "/etc/security/limits.conf"},
		{Name: "pamd", Definition: accounts.PAMD(), Collection: general, EditsShared: "/etc/pam.d"},
		{Name: "ping", Definition: commands.Ping()},
		{Name: "pip", Definition: packages.Pip(), UsesPython: true},
		{Name: "replace", Definition: edits.Replace(), EditsOption: "path"},
		{Name: "rpm_key", Definition: packages.RPMKey()},
		{Name: "script", Definition: commands.Script(), StagesScript: true, HasAction: true, NoAsync: true, Transfer: module.AlwaysTransfers},
		{Name: "seboolean", Definition: host.SEBoolean(), Collection: posix, EditsShared: "/etc/selinux"},
		{Name: "selinux", Definition: host.SELinux(), Collection: posix, EditsShared: "/etc/selinux"},
		{Name: "service", Definition: services.Service(), BackendFact: "service_mgr"},
		{Name: "service_facts", Definition: services.ServiceFacts()},
		{Name: "setup", Definition: facts.Setup(), GathersFacts: true, UsesPython: true},
		{Name: "shell", Definition: commands.Shell(), IsCommand: true, UsesShell: true},
		{Name: "slurp", Definition: files.Slurp(), ReturnsContent: true},
		{Name: "stat", Definition: files.Stat(), AnsibleOnly: []string{"get_size"}},
		{Name: "subversion", Definition: scm.Subversion()},
		{Name: "synchronize", Definition: files.Synchronize(), Collection: posix, HasAction: true, NoAsync: true, Transfer: module.AlwaysTransfers},
		{Name: "sysctl", Definition: host.Sysctl(), Collection: posix, EditsShared: "/etc/sysctl.conf"},
		{Name: "systemd", Definition: services.Systemd(), BackendOf: "service"},
		{Name: "systemd_service", Definition: services.SystemdService()},
		{Name: "sysvinit", Definition: services.Sysvinit(), BackendOf: "service"},
		{Name: "tempfile", Definition: files.Tempfile()},
		{Name: "timezone", Definition: host.Timezone(), Collection: general, EditsShared: "/etc/timezone"},
		{Name: "ufw", Definition: host.UFW(), Collection: general},
		{Name: "unarchive", Definition: archives.Unarchive(), HasAction: true, NoAsync: true, Transfer: module.SendsSource, AnsibleOnly: []string{"copy"}},
		{Name: "uri", Definition: net.URI(), HasAction: true},
		{Name: "user", Definition: accounts.User()},
		{Name: "wait_for", Definition: net.WaitFor(), Waits: true},
		{Name: "x509_certificate", Definition: cryptomodules.Certificate(), Collection: crypto, Alias: "openssl_certificate", EditsOption: "path"},
		{Name: "x509_certificate_info", Definition: cryptomodules.CertificateInfo(), Collection: crypto, Alias: "openssl_certificate_info"},
		{Name: "x509_certificate_pipe", Definition: cryptomodules.CertificatePipe(), Collection: crypto, NeedsCollection: true},
		{Name: "yum_repository", Definition: packages.YumRepository(), EditsShared: "/etc/yum.repos.d"},
		{Name: "zypper", Definition: packages.Zypper(), Collection: general, BackendOf: "package"},
	})
})
