package machine

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"shevek/simnode/internal/simutil"
)

// Family is a kind of distribution, by its package manager.
type Family string

// The families.
const (
	Debian Family = "debian"
	RedHat Family = "redhat"
	Alpine Family = "alpine"
)

// Distribution is one release of an operating system.
type Distribution struct {
	ID, Version    string // as in os-release
	Name, Codename string
	Family         Family
	Python         string // the version that it ships
}

type vendor struct {
	name     string
	family   Family
	releases map[string]string // the Python and code name of each; "" serves those not listed
}

func vendors() map[string]vendor {
	enterprise := map[string]string{"7": "3.6", "8": "3.6", "9": "3.9", "": "3.12"}
	return map[string]vendor{
		"debian": {"Debian GNU/Linux", Debian, map[string]string{"10": "3.7 buster", "11": "3.9 bullseye", "12": "3.11 bookworm", "13": "3.13 trixie", "": "3.13"}},
		"ubuntu": {"Ubuntu", Debian, map[string]string{"18.04": "3.6 bionic", "20.04": "3.8 focal", "22.04": "3.10 jammy", "24.04": "3.12 noble", "": "3.13"}},
		"rhel":   {"Red Hat Enterprise Linux", RedHat, enterprise}, "centos": {"CentOS Stream", RedHat, enterprise},
		"rocky": {"Rocky Linux", RedHat, enterprise}, "almalinux": {"AlmaLinux", RedHat, enterprise},
		"alpine": {"Alpine Linux", Alpine, map[string]string{"": "3.12"}},
		"fedora": {"Fedora Linux", RedHat, map[string]string{"": "3.13"}}, "amzn": {"Amazon Linux", RedHat, map[string]string{"": "3.9"}},
	}
}

// DistributionIDs returns what may stand before the version in a distribution's name.
func DistributionIDs() []string { return slices.Sorted(maps.Keys(vendors())) }

// FindDistribution reads ID-VERSION. "" is Debian 13.
func FindDistribution(name string) (Distribution, bool) {
	id, version, _ := strings.Cut(cmp.Or(name, "debian-13"), "-")
	v, known := vendors()[id]
	if !known || version == "" || version[0] == '.' || strings.Trim(version, "0123456789.") != "" {
		return Distribution{}, false
	}
	d := Distribution{ID: id, Version: version, Name: v.name, Family: v.family}
	d.Python, d.Codename, _ = strings.Cut(cmp.Or(v.releases[version], v.releases[d.major()], v.releases[""]), " ")
	return d, true
}

func (d Distribution) major() string {
	major, _, _ := strings.Cut(d.Version, ".")
	return major
}

// releaseFiles returns the files by which a distribution is recognised.
func (d Distribution) releaseFiles() map[string]string {
	version := d.Version
	more := ""
	if d.ID == "debian" {
		version = d.major()
	}
	long := version
	if d.Codename != "" {
		long = version + " (" + d.Codename + ")"
		more = "VERSION_CODENAME=" + d.Codename + "\n"
	}
	release := fmt.Sprintf("PRETTY_NAME=\"%s %s\"\nNAME=\"%[1]s\"\nVERSION_ID=\"%[3]s\"\nVERSION=\"%[2]s\"\n%[4]sID=%[5]s\n", d.Name, long, version, more, d.ID)
	name := strings.TrimSuffix(d.Name, " Linux")
	switch d.ID {
	case "debian":
		point := d.Version
		if point == version {
			point += ".0"
		}
		return map[string]string{"/etc/os-release": release, "/etc/debian_version": point + "\n"}
	case "ubuntu":
		return map[string]string{
			"/etc/os-release": release + "ID_LIKE=debian\n", "/etc/debian_version": "trixie/sid\n",
			"/etc/lsb-release": fmt.Sprintf("DISTRIB_ID=Ubuntu\nDISTRIB_RELEASE=%s\nDISTRIB_CODENAME=%s\nDISTRIB_DESCRIPTION=\"Ubuntu %[1]s\"\n", version, d.Codename),
		}
	case "alpine":
		return map[string]string{"/etc/os-release": release, "/etc/alpine-release": version + "\n"}
	case "amzn":
		return map[string]string{"/etc/os-release": release + "ID_LIKE=\"fedora\"\n", "/etc/system-release": "Amazon Linux release " + version + "\n"}
	case "fedora":
		return map[string]string{"/etc/os-release": release, "/etc/redhat-release": name + " release " + version + "\n"}
	}
	return map[string]string{"/etc/os-release": release + "ID_LIKE=\"rhel centos fedora\"\n", "/etc/redhat-release": d.Name + " release " + version + "\n"}
}

// Versions are those of the programs that roles ask for theirs.
type Versions struct {
	OpenSSH, Sudo string
	Guessed       bool // the release is not known, so they are Debian 13's
}

// Programs returns the versions that the release ships.
func (d Distribution) Programs() Versions {
	release := d.ID + "-" + d.major()
	if slices.Contains([]string{"rhel", "centos", "rocky", "almalinux"}, d.ID) {
		release = "el-" + d.major()
	} else if d.ID == "ubuntu" {
		release = d.ID + "-" + d.Version
	}
	pair, known := map[string]string{
		"debian-10": "7.9p1 1.8.27", "debian-11": "8.4p1 1.9.5p2", "debian-12": "9.2p1 1.9.13p3", "debian-13": "10.0p2 1.9.16p2",
		"ubuntu-18.04": "7.6p1 1.8.21p2", "ubuntu-20.04": "8.2p1 1.8.31", "ubuntu-22.04": "8.9p1 1.9.9", "ubuntu-24.04": "9.6p1 1.9.15p5",
		"el-7": "7.4p1 1.8.23", "el-8": "8.0p1 1.9.5p2", "el-9": "8.7p1 1.9.5p2",
	}[release]
	ssh, sudo, _ := strings.Cut(cmp.Or(pair, "10.0p2 1.9.16p2"), " ")
	return Versions{OpenSSH: ssh, Sudo: sudo, Guessed: !known}
}

// SSHNumber is OpenSSH's version as a number: 92 for 9.2p1.
func (v Versions) SSHNumber() int {
	version, _, _ := strings.Cut(v.OpenSSH, "p")
	return simutil.Number(strings.Replace(version, ".", "", 1))
}
