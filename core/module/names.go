package module

import (
	"slices"
	"strings"
)

// The collections that Shevek has actions of.
const (
	builtin = "ansible.builtin"
	legacy  = "ansible.legacy"
	posix   = "ansible.posix"
	general = "community.general"
	crypto  = "community.crypto"
)

// Collection returns the collection that has the action of a short name.
func Collection(short string) string {
	switch short {
	case "acl", "authorized_key", "mount", "synchronize", "sysctl":
		return posix
	case "alternatives", "apk", "archive", "dpkg_divert", "ini_file", "locale_gen", "modprobe", "pam_limits", "pamd", "timezone", "ufw":
		return general
	case "openssh_keypair", "openssl_dhparam":
		return crypto
	}
	return builtin
}

// redirect returns the action that a name in ansible.builtin leads to. Ansible
// keeps the names of what it had before collections, so those need no collection.
func redirect(name string) (short string, ok bool) {
	switch name {
	case "yum":
		return "dnf", true
	case "dpkg_divert":
		return name, false
	}
	return name, true
}

// Resolve returns the short name of the action that a task means, given its
// collections keyword. It fails for a name in a collection that Shevek knows nothing
// of, or in the wrong one, but it does not check that a built-in action exists.
func Resolve(written string, collections []string) (short string, ok bool) {
	dot := strings.LastIndexByte(written, '.')
	collection, name := written[:max(dot, 0)], written[dot+1:]
	switch {
	case dot < 0 && Collection(name) != builtin && slices.Contains(collections, Collection(name)):
		return name, true
	case dot < 0, collection == builtin, collection == legacy:
		return redirect(name)
	}
	return name, collection == Collection(name)
}

// ShortName is Resolve for a name that is written in full or needs no collection.
// It returns any other as it is.
func ShortName(written string) string {
	if short, ok := Resolve(written, nil); ok {
		return short
	}
	return written
}
