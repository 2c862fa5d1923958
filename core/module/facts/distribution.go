package facts

import (
	"cmp"
	"slices"
	"strings"

	"shevek/core/module"
	"shevek/core/module/argspec"
	"shevek/core/module/internal/strs"
	"shevek/core/system"
)

// distribution is a node's release, as the distribution_* facts tell it.
type distribution struct {
	name, version, release string
	major, minor, cpe      string

	file, variety, searched string // where Ansible would have found the name, and how
	unparsed                bool
}

const osRelease = "/etc/os-release"

func distributionFacts(s *Collector) {
	files := map[string]string{}
	for _, pattern := range []string{"/etc/*-release", "/usr/lib/os-release", "/etc/debian_version"} {
		for _, file := range s.textsOf(pattern) {
			files[file.Path] = strings.TrimSpace(file.Data)
		}
	}
	sap := s.exists("/etc/products.d/SLES_SAP.prod")
	d := identify(files, cmp.Or(strs.If(s.host.Sysname != "Linux", s.host.Sysname), "OtherLinux"))
	if d.name == "SLES" && sap {
		d.name = "SLES_SAP"
	}
	s.set("distribution", d.name, "distribution_release", d.release, "distribution_version", d.version, "distribution_major_version", d.major)
	s.set("distribution_cpe_name", nil)
	if d.cpe != "" {
		s.set("distribution_cpe_name", d.cpe)
	}
	if d.file != "" {
		s.set("distribution_file_path", d.file, "distribution_file_variety", d.variety)
	}
	if d.file != "" && !d.unparsed {
		s.set("distribution_file_parsed", true)
	}
	if d.searched != "" {
		s.set("distribution_file_search_string", d.searched)
	}
	if d.minor != "" {
		s.set("distribution_minor_version", d.minor)
	}
	s.set("os_family", familyOf(d.name))
}

func identify(files map[string]string, fallback string) distribution {
	text := cmp.Or(files[osRelease], files["/usr/lib/os-release"])
	fields := strs.Settings(text, "=")
	d := distribution{name: cmp.Or(fields["NAME"], fallback), version: cmp.Or(fields["VERSION_ID"], "NA"), variety: "NA", cpe: fields["CPE_NAME"]}
	if text != "" {
		d.file = osRelease
	}
	_, named, _ := strings.Cut(fields["VERSION"], "(")
	d.release = cmp.Or(fields["VERSION_CODENAME"], fields["UBUNTU_CODENAME"], strings.TrimSuffix(named, ")"), "NA")
	if codename, set := fields["VERSION_CODENAME"]; set {
		d.release = codename
	}
	if !d.readRedHat(files, fields["ID"]) && !d.readDebian(text, fields["ID"], files["/etc/debian_version"]) {
		d.readOthers(files, fields)
	}
	d.major, _, _ = strings.Cut(d.version, ".")
	return d
}

func (d *distribution) readRedHat(files map[string]string, id string) bool {
	redhat := files["/etc/redhat-release"]
	switch {
	case strings.Contains(files["/etc/oracle-release"], "Oracle Linux"):
		d.name = "OracleLinux"
		d.file = "/etc/oracle-release"
		d.variety = "OracleLinux"
		d.searched = "Oracle Linux"
	case strings.Contains(files["/etc/centos-release"], "CentOS Stream"):
		d.name = "CentOS"
		d.file = "/etc/centos-release"
		d.variety = "CentOS"
		d.release = "Stream"
	case strings.Contains(redhat, "Red Hat"):
		d.name = "RedHat"
		d.file = "/etc/redhat-release"
		d.variety = "RedHat"
		d.searched = "Red Hat"
	case redhat != "":
		d.name = strings.Fields(redhat)[0]
		d.file = "/etc/redhat-release"
		d.variety = "RedHat"
	default:
		return false
	}
	if _, rest, ok := strings.Cut(redhat, " release "); ok && id == "centos" {
		parts := strings.Split(strings.Fields(rest)[0], ".")
		d.version = strings.Join(parts[:min(len(parts), 2)], ".")
	}
	return true
}

func (d *distribution) readDebian(text, id, debianVersion string) bool {
	for _, kind := range [][2]string{
		{"Debian", "Debian"}, {"Raspbian", "Debian"}, {"Ubuntu", "Ubuntu"}, {"SteamOS", "SteamOS"}, {"Kali", "Kali"},
		{"Parrot", "Parrot"}, {"Devuan", "Devuan"}, {"Cumulus", "Cumulus Linux"}, {"Mint", "Linux Mint"}, {"Deepin", "Deepin"},
	} {
		if !strings.Contains(text, kind[0]) {
			continue
		}
		d.name = kind[1]
		d.variety = "Debian"
		if d.name == "Debian" {
			_, d.minor, _ = strings.Cut(debianVersion, ".")
		}
		if id == "debian" && (d.minor != "" || d.version == "NA") {
			d.version = cmp.Or(debianVersion, d.version)
		}
		return true
	}
	return false
}

func (d *distribution) readOthers(files, fields map[string]string) {
	_, hasArchFile := files["/etc/arch-release"]
	_, minor, _ := strings.Cut(d.version, ".")
	switch {
	case strings.Contains(d.name, "Amazon"):
		d.name = "Amazon"
		d.variety = "Amazon"
		d.minor = minor
	case fields["ID"] == "uos" && strings.HasPrefix(fields["PLATFORM_ID"], "platform:uel"):
		d.name = "UnionTech"
		d.variety = "UnionTech"
	case fields["ID"] == "uos":
		d.name = "Uos"
		d.variety = "Debian"
	case files["/etc/alpine-release"] != "":
		d.name = "Alpine"
		d.file = "/etc/alpine-release"
		d.variety = "Alpine"
		d.version = files["/etc/alpine-release"]
	case hasArchFile:
		d.name = "Archlinux"
		d.file = "/etc/arch-release"
		d.variety = "Archlinux"
		d.unparsed = true
	case strings.Contains(d.name, "Arch Linux"):
		d.name = "Archlinux"
		d.variety = "Archlinux"
	case strings.Contains(strings.ToLower(fields["ID"]+fields["ID_LIKE"]+fields["PRETTY_NAME"]), "suse"):
		d.variety = "SUSE"
		d.release = minor
		if !strings.HasPrefix(d.name, "open") {
			d.release = cmp.Or(minor, "0")
		}
	}
}

func familyOf(name string) string {
	for family, members := range map[string]string{
		"RedHat": "RedHat,RHEL,Fedora,CentOS,Scientific,CloudLinux,OracleLinux,Amazon,Virtuozzo,XenServer,Alibaba,EulerOS,openEuler," +
			"AlmaLinux,Rocky,TencentOS,EuroLinux,MIRACLE,UnionTech",
		"Debian": "Debian,Ubuntu,Raspbian,Neon,KDE neon,Linux Mint,SteamOS,Devuan,Kali,Cumulus Linux,Pop!_OS,Parrot,Pardus GNU/Linux,Uos,Deepin,OSMC," +
			"Univention Corporate Server",
		"Suse":      "SLES,SLED,SLES_SAP,SL-Micro,openSUSE,openSUSE Leap,openSUSE Tumbleweed,openSUSE MicroOS",
		"Archlinux": "Archlinux,Antergos,Manjaro",
	} {
		if slices.Contains(strings.Split(members, ","), name) {
			return family
		}
	}
	return name
}

func lsbFacts(s *Collector) {
	said := strs.Settings(s.stdout("lsb_release", "-a"), ":")
	file := strs.Settings(s.text("/etc/lsb-release"), "=")
	lsb := module.Fields()
	for _, key := range [][3]string{
		{"id", "Distributor ID", "DISTRIB_ID"}, {"description", "Description", "DISTRIB_DESCRIPTION"},
		{"release", "Release", "DISTRIB_RELEASE"}, {"codename", "Codename", "DISTRIB_CODENAME"},
	} {
		if text := cmp.Or(said[key[1]], file[key[2]]); text != "" {
			lsb.Update(module.Fields(key[0], text))
		}
	}
	if major, _, _ := strings.Cut(argspec.Text(lsb, "release"), "."); major != "" {
		lsb.Update(module.Fields("major_release", major))
	}
	s.set("lsb", lsb)
}

// PackageManager is a value of the pkg_mgr fact, with the program that shows it.
type PackageManager struct{ path, Name string }

// PackageManagers is in rising order of preference.
func PackageManagers() []PackageManager {
	return []PackageManager{
		{"/usr/bin/yum", "dnf"}, {"/usr/bin/microdnf", "dnf"}, {"/usr/bin/dnf", "dnf"}, {"/usr/bin/apt-get", "apt"},
		{"/usr/bin/zypper", "zypper"}, {"/usr/sbin/urpmi", "urpmi"}, {"/usr/bin/pacman", "pacman"}, {"/bin/opkg", "opkg"},
		{"/usr/local/bin/brew", "homebrew"}, {"/opt/homebrew/bin/brew", "homebrew"}, {"/sbin/apk", "apk"},
		{"/usr/bin/emerge", "portage"}, {"/usr/bin/xbps-install", "xbps"}, {"/usr/bin/swupd", "swupd"},
	}
}

func packageManagerFacts(s *Collector) {
	name := "unknown"
	for _, m := range PackageManagers() {
		if s.exists(m.path) {
			name = m.Name
		}
	}
	ostree := s.exists("/run/ostree-booted")
	switch s.earlier("distribution", "os_family") {
	case "Debian":
		name = "apt"
	case "RedHat":
		name = cmp.Or(strs.If(ostree, "atomic_container"), s.dnfName(), strs.If(s.exists("/usr/bin/yum"), "yum"), "unknown")
	}
	s.set("pkg_mgr", name)
}

func (s *Collector) dnfName() string {
	for _, path := range []string{"/usr/bin/dnf", "/usr/bin/microdnf"} {
		if s.exists(path) {
			return "dnf" + strs.If(s.file("stat", system.PathQuery{Path: path}).Real == "/usr/bin/dnf5", "5")
		}
	}
	return ""
}
