package diagnose

import (
	"slices"
	"strings"
)

// topic is what a question at a failure is about. A finding's name is its topic, and then its
// subject if it has one: "space /var". Recordings hold these names.
type topic string

// The topics.
const (
	aboutPath       topic = "path"
	aboutContent    topic = "content"
	aboutEntries    topic = "entries"
	aboutFlags      topic = "attributes"
	aboutAccess     topic = "access"
	aboutMount      topic = "mount"
	aboutSpace      topic = "space"
	aboutInodes     topic = "inodes"
	aboutLock       topic = "lock"
	aboutUser       topic = "user"
	aboutGroup      topic = "unix group"
	aboutPackage    topic = "package"
	aboutHolds      topic = "held packages"
	aboutDpkg       topic = "dpkg"
	aboutProgram    topic = "program"
	aboutSearchPath topic = "PATH"
	aboutTrust      topic = "certificates"
	aboutPort       topic = "port"
	aboutProxy      topic = "proxy"
	aboutName       topic = "name"
	aboutResolver   topic = "name servers"
	aboutSudo       topic = "sudo -l"
	aboutBecome     topic = "become"
	aboutConnection topic = "connection"
	aboutLogin      topic = "login"
	aboutTmp        topic = "remote_tmp"
	aboutRelease    topic = "release"
	aboutPython     topic = "python"
	aboutLimit      topic = "limit"
	aboutUmask      topic = "umask"
	aboutClock      topic = "clock"
	aboutSELinux    topic = "selinux"
	aboutFacts      topic = "facts named" // by the task's text; it is no answer of the host's
)

// The answers that are read again.
const (
	isOK        = "ok"
	isMissing   = "missing"
	isUndefined = "undefined"
	hasRoom     = "has room"
	isFull      = "full"
	nearlyFull  = "nearly full"
	isFree      = "free"
	isNone      = "none"
	isWritable  = "writable"
	isReadOnly  = "read-only"
	isNoExec    = "noexec"
	isRight     = "right"
	onMount     = ", on " // comes before the mount point that is at fault
)

func (t topic) of(subject string) string { return strings.TrimSpace(string(t) + " " + subject) }

// splitFinding is the reverse of topic.of.
func splitFinding(name string) (topic, string) {
	for _, t := range []topic{aboutGroup, aboutHolds, aboutResolver, aboutSudo, aboutFacts} {
		if subject, ok := strings.CutPrefix(name, string(t)); ok {
			return t, strings.TrimSpace(subject)
		}
	}
	first, subject, _ := strings.Cut(name, " ")
	return topic(first), subject
}

// alarms reports whether an answer is a likely fault, whatever other hosts say.
func (t topic) alarms(answer string) bool {
	switch t {
	case aboutSpace, aboutInodes:
		return answer != hasRoom
	case aboutMount:
		return strings.HasPrefix(answer, isReadOnly)
	case aboutLock:
		return answer != isFree
	case aboutFlags, aboutHolds:
		return answer != isNone
	case aboutBecome, aboutConnection, aboutTmp, aboutDpkg:
		return answer != isOK
	case aboutClock:
		return answer != isRight
	case aboutSudo:
		return strings.HasPrefix(answer, onlyCommands)
	}
	return false
}

// signs are the words by which an error points to a topic.
func (t topic) signs() []string {
	switch t {
	case aboutSpace, aboutInodes:
		return []string{"no space", "quota", "enough free space", "disk full", "failed to transfer", "temporary directory"}
	case aboutMount:
		return []string{"read-only", "not writable", "permission denied", "busy"}
	case aboutSearchPath:
		return []string{"not found", "executable", "no such file"}
	case aboutTrust:
		return []string{"certificate"}
	case aboutUmask:
		return []string{"permission denied"}
	case aboutPath:
		return []string{"permission denied", "not writable", "not readable", "a directory", "file exists", "already exists", "symbolic link", "symlink", "refusing to convert"}
	case aboutAccess:
		return []string{"permission denied", "not writable", "not readable"}
	case aboutFlags:
		return []string{"not permitted", "not writable"}
	case aboutLock:
		return []string{"lock"}
	case aboutHolds, aboutDpkg:
		return []string{"held", "dpkg was interrupted"}
	case aboutPort:
		return []string{"in use", "bind", "refused", "waiting for"}
	case aboutProxy:
		return []string{"proxy", "connect", "urlopen", "fetch", "download", "request failed", "http error"}
	case aboutName, aboutResolver:
		return []string{"resolv", "name or service", "resolution"}
	case aboutSudo, aboutBecome:
		return []string{"sudo", "become", "privilege"}
	case aboutEntries:
		return []string{"no package", "locate package", "repositor", "apt cache", "candidate"}
	case aboutProgram:
		return []string{"option", "usage", "version", "unknown", "unrecognized", "not supported", "unsupported"}
	case aboutRelease:
		return []string{"no package", "locate package", "release", "distribution", "unsupported", "not supported"}
	case aboutPython:
		return []string{"python", "syntaxerror", "interpreter"}
	case aboutLimit:
		return []string{"too many open", "too large", "size limit", "cannot fork", "temporarily unavailable", "limit"}
	case aboutClock:
		return []string{"not yet valid", "not valid yet", "expired", "in the future", "skew"}
	case aboutSELinux:
		return []string{"selinux", "permission denied"}
	}
	return nil
}

func containsAny(text string, words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}

// saysMissing reports whether an error, in lower case, complains that something is not there.
func saysMissing(text string) bool {
	return containsAny(text, []string{
		"no such", "not exist", "not found", "not find", "failed to find", "missing", "absent", "not present", "look up", "nonexistent",
		"unknown user", "unknown group", "invalid user", "invalid group", "cannot open", "can't open", "not installed",
	})
}
