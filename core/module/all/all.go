// Package all holds the one table of Shevek's modules.
package all

import (
	"sync"

	"shevek/core/module"
	"shevek/core/module/accounts"
	"shevek/core/module/archives"
	"shevek/core/module/async"
	"shevek/core/module/commands"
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
		{Name: "acl", Definition: files.ACL(), Collection: posix},
		{Name: "alternatives", Definition: host.Alternatives(), Collection: general},
		{Name: "apk", Definition: packages.Apk(), Collection: general, BackendOf: "package"},
		{Name: "apt", Definition: packages.Apt(), BackendOf: "package"},
		{Name: "apt_key", Definition: packages.AptKey()},
		{Name: "apt_repository", Definition: packages.AptRepository()},
		{Name: "archive", Definition: archives.Archive(), Collection: general},
		{Name: "assemble", Definition: files.Assemble()},
		{Name: "async_status", Definition: async.Status()},
		{Name: "authorized_key", Definition: accounts.AuthorizedKey(), Collection: posix},
		{Name: "blockinfile", Definition: edits.BlockInFile()},
		{Name: "command", Definition: commands.Command(), IsCommand: true},
		{Name: "copy", Definition: files.Copy()},
		{Name: "cron", Definition: host.Cron()},
		{Name: "deb822_repository", Definition: packages.Deb822Repository()},
		{Name: "debconf", Definition: packages.Debconf()},
		{Name: "dnf", Definition: packages.Dnf(), Alias: "yum", BackendOf: "package"},
		{Name: "dnf5", Definition: packages.Dnf5(), BackendOf: "package"},
		{Name: "dpkg_divert", Definition: packages.DpkgDivert(), Collection: general, NeedsCollection: true},
		{Name: "dpkg_selections", Definition: packages.DpkgSelections()},
		{Name: "expect", Definition: commands.Expect()},
		{Name: "fetch", Definition: files.Fetch()},
		{Name: "file", Definition: files.File()},
		{Name: "find", Definition: files.Find()},
		{Name: "get_url", Definition: net.GetURL()},
		{Name: "getent", Definition: accounts.Getent()},
		{Name: "git", Definition: scm.Git()},
		{Name: "group", Definition: accounts.Group()},
		{Name: "hostname", Definition: host.Hostname()},
		{Name: "ini_file", Definition: edits.INIFile(), Collection: general},
		{Name: "iptables", Definition: host.Iptables()},
		{Name: "known_hosts", Definition: accounts.KnownHosts()},
		{Name: "lineinfile", Definition: edits.LineInFile()},
		{Name: "locale_gen", Definition: host.LocaleGen(), Collection: general},
		{Name: "modprobe", Definition: host.Modprobe(), Collection: general},
		{Name: "mount", Definition: host.Mount(), Collection: posix},
		{Name: "mount_facts", Definition: facts.MountFacts()},
		{Name: "openssh_keypair", Definition: accounts.OpenSSHKeypair(), Collection: crypto},
		{Name: "openssl_dhparam", Definition: accounts.OpenSSLDHParam(), Collection: crypto},
		{Name: "package", Definition: packages.Package()},
		{Name: "package_facts", Definition: packages.PackageFacts()},
		{Name: "pam_limits", Definition: accounts.PAMLimits(), Collection: general},
		{Name: "pamd", Definition: accounts.PAMD(), Collection: general},
		{Name: "ping", Definition: commands.Ping()},
		{Name: "pip", Definition: packages.Pip(), UsesPython: true},
		{Name: "replace", Definition: edits.Replace()},
		{Name: "rpm_key", Definition: packages.RPMKey()},
		{Name: "script", Definition: commands.Script(), StagesScript: true},
		{Name: "service", Definition: services.Service()},
		{Name: "service_facts", Definition: services.ServiceFacts()},
		{Name: "setup", Definition: facts.Setup()},
		{Name: "shell", Definition: commands.Shell(), IsCommand: true, UsesShell: true},
		{Name: "slurp", Definition: files.Slurp()},
		{Name: "stat", Definition: files.Stat()},
		{Name: "subversion", Definition: scm.Subversion()},
		{Name: "synchronize", Definition: files.Synchronize(), Collection: posix},
		{Name: "sysctl", Definition: host.Sysctl(), Collection: posix},
		{Name: "systemd", Definition: services.Systemd(), BackendOf: "service"},
		{Name: "systemd_service", Definition: services.SystemdService()},
		{Name: "sysvinit", Definition: services.Sysvinit(), BackendOf: "service"},
		{Name: "tempfile", Definition: files.Tempfile()},
		{Name: "timezone", Definition: host.Timezone(), Collection: general},
		{Name: "ufw", Definition: host.UFW(), Collection: general},
		{Name: "unarchive", Definition: archives.Unarchive()},
		{Name: "uri", Definition: net.URI()},
		{Name: "user", Definition: accounts.User()},
		{Name: "wait_for", Definition: net.WaitFor(), Waits: true},
		{Name: "yum_repository", Definition: packages.YumRepository()},
	})
})
