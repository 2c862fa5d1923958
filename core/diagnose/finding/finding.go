// Package finding asks a host, read-only, about what a failed task touched. It has the names of
// those questions and the wording of their answers, which recordings hold.
package finding

import (
	"slices"
	"strings"
)

// Topic is what a question at a failure is about. A finding's name is its topic, and then its
// subject if it has one: "space /var". Recordings hold these names.
type Topic string

// The topics.
const (
	AboutPath       Topic = "path"
	AboutContent    Topic = "content"
	AboutEntries    Topic = "entries"
	AboutListing    Topic = "listing" // the names in a folder, one a line
	AboutEntry      Topic = "entry"   // one of those; it is made from the listing
	AboutACL        Topic = "acl"
	AboutProcesses  Topic = "processes of"
	AboutFlags      Topic = "attributes"
	AboutAccess     Topic = "access"
	AboutMount      Topic = "mount"
	AboutSpace      Topic = "space"
	AboutInodes     Topic = "inodes"
	AboutLock       Topic = "lock"
	AboutUser       Topic = "user"
	AboutGroup      Topic = "unix group"
	AboutPackage    Topic = "package"
	AboutHolds      Topic = "held packages"
	AboutDpkg       Topic = "dpkg"
	AboutProgram    Topic = "program"
	AboutSearchPath Topic = "PATH"
	AboutTrust      Topic = "certificates"
	AboutPort       Topic = "port"
	AboutProxy      Topic = "proxy"
	AboutName       Topic = "name"
	AboutResolver   Topic = "name servers"
	AboutSudo       Topic = "sudo -l"
	AboutBecome     Topic = "become"
	AboutConnection Topic = "connection"
	AboutLogin      Topic = "login"
	AboutTmp        Topic = "remote_tmp"
	AboutRelease    Topic = "release"
	AboutPython     Topic = "python"
	AboutLimit      Topic = "limit"
	AboutUmask      Topic = "umask"
	AboutClock      Topic = "clock"
	AboutSELinux    Topic = "selinux"
	AboutFacts      Topic = "facts named" // by the task's text; it is no answer of the host's
)

// The answers that are read again.
const (
	OK         = "ok"
	Missing    = "missing"
	Undefined  = "undefined"
	HasRoom    = "has room"
	Full       = "full"
	NearlyFull = "nearly full"
	Free       = "free"
	None       = "none"
	isWritable = "writable"
	ReadOnly   = "read-only"
	NoExec     = "noexec"
	isRight    = "right"
	OnMount    = ", on " // comes before the mount point that is at fault

	FromPackage = "from " // comes before the name and the version of a program's dpkg package
	NoPackage   = "from no package"
)

// Of returns the name of the finding about a subject.
func (t Topic) Of(subject string) string { return strings.TrimSpace(string(t) + " " + subject) }

// Split is the reverse of Topic.Of.
func Split(name string) (Topic, string) {
	for _, t := range []Topic{AboutGroup, AboutHolds, AboutResolver, AboutSudo, AboutFacts, AboutProcesses} {
		if subject, ok := strings.CutPrefix(name, string(t)); ok {
			return t, strings.TrimSpace(subject)
		}
	}
	first, subject, _ := strings.Cut(name, " ")
	return Topic(first), subject
}

// Alarms reports whether an answer is a likely fault, whatever other hosts say.
func (t Topic) Alarms(answer string) bool {
	switch t {
	case AboutSpace, AboutInodes:
		return answer != HasRoom
	case AboutMount:
		return strings.HasPrefix(answer, ReadOnly)
	case AboutLock:
		return answer != Free
	case AboutFlags, AboutHolds:
		return answer != None
	case AboutBecome, AboutConnection, AboutTmp, AboutDpkg:
		return answer != OK
	case AboutClock:
		return answer != isRight
	case AboutSudo:
		return strings.HasPrefix(answer, OnlyCommands)
	}
	return false
}

// Signs are the words by which an error points to a topic.
func (t Topic) Signs() []string {
	switch t {
	case AboutSpace, AboutInodes:
		return []string{"no space", "quota", "enough free space", "disk full", "failed to transfer", "temporary directory"}
	case AboutMount:
		return []string{"read-only", "not writable", "permission denied", "busy"}
	case AboutSearchPath:
		return []string{"not found", "executable", "no such file"}
	case AboutTrust:
		return []string{"certificate"}
	case AboutUmask:
		return []string{"permission denied"}
	case AboutPath:
		return []string{"permission denied", "not writable", "not readable", "a directory", "file exists", "already exists", "symbolic link", "symlink", "refusing to convert"}
	case AboutProcesses:
		return []string{"used by process", "logged in", "busy", "in use"}
	case AboutAccess, AboutACL:
		return []string{"permission denied", "not writable", "not readable"}
	case AboutFlags:
		return []string{"not permitted", "not writable"}
	case AboutLock:
		return []string{"lock"}
	case AboutHolds, AboutDpkg:
		return []string{"held", "dpkg was interrupted"}
	case AboutPort:
		return []string{"in use", "bind", "refused", "waiting for"}
	case AboutProxy:
		return []string{"proxy", "connect", "urlopen", "fetch", "download", "request failed", "http error"}
	case AboutName, AboutResolver:
		return []string{"resolv", "name or service", "resolution"}
	case AboutSudo, AboutBecome:
		return []string{"sudo", "become", "privilege"}
	case AboutEntries:
		return []string{"no package", "locate package", "repositor", "apt cache", "candidate"}
	case AboutProgram:
		return []string{"option", "usage", "version", "unknown", "unrecognized", "not supported", "unsupported"}
	case AboutRelease:
		return []string{"no package", "locate package", "release", "distribution", "unsupported", "not supported"}
	case AboutPython:
		return []string{"python", "syntaxerror", "interpreter"}
	case AboutLimit:
		return []string{"too many open", "too large", "size limit", "cannot fork", "temporarily unavailable", "limit"}
	case AboutClock:
		return []string{"not yet valid", "not valid yet", "expired", "in the future", "skew"}
	case AboutSELinux:
		return []string{"selinux", "permission denied"}
	}
	return nil
}

// ContainsAny reports whether text has one of the words, even within another.
func ContainsAny(text string, words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}

// SaysMissing reports whether an error, in lower case, complains that something is not there.
func SaysMissing(text string) bool {
	return ContainsAny(text, []string{
		"no such", "not exist", "not found", "not find", "failed to find", "missing", "absent", "not present", "look up", "nonexistent",
		"unknown user", "unknown group", "invalid user", "invalid group", "cannot open", "can't open", "not installed",
	})
}
