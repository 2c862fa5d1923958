package machine

import (
	"cmp"
	"strconv"
	"strings"

	"shevek/core/system"
	"shevek/simnode/internal/simutil"
)

// ACLOf returns the named entries of a path, such as user:ops:r-x and default:group:adm:r--.
func (p Process) ACLOf(name string) []string { return strings.Fields(p.FS.ACL(name)) }

// ACLEntry spells out an entry that names a user or a group. key is all but the permissions.
func (p Process) ACLEntry(text string, info system.Info, byDefault bool) (key string, perm system.Perm, ok bool) {
	if lead, rest, _ := strings.Cut(text, ":"); lead == "d" || lead == "default" {
		text = rest
		byDefault = true
	}
	parts := append(strings.Split(text, ":"), "", "")
	kind := map[string]string{"u": "user", "user": "user", "g": "group", "group": "group"}[parts[0]]
	entity := p.Machine.Entry(simutil.Pick(kind == "user", "passwd", kind), parts[1])
	perm, ok = ChangeMode(simutil.Pick(simutil.IsID(parts[2]), parts[2], "a="+strings.ReplaceAll(parts[2], "-", "")), info, 0)
	if entity == nil {
		return "", 0, false
	}
	return simutil.Pick(byDefault, "default:", "") + kind + ":" + entity[0] + ":", perm & 7, ok
}

// StoreACL replaces a file's access control list.
func (p Process) StoreACL(name string, acl []string) error {
	grants := map[int]system.Perm{}
	for _, entry := range acl {
		if key, perm, ok := p.ACLEntry(entry, system.Info{}, false); ok && strings.HasPrefix(key, "user:") {
			grants[p.Machine.User(strings.Split(key, ":")[1]).UID] = perm
		}
	}
	return p.FS.SetACL(name, strings.Join(acl, " "), grants)
}

// ChangeMode returns what an octal or symbolic mode makes of a file's.
func ChangeMode(mode string, info system.Info, umask system.Perm) (perm system.Perm, valid bool) {
	if octal, err := strconv.ParseUint(mode, 8, 12); err == nil {
		return system.Perm(octal), true
	}
	perm = info.Perm
	for clause := range strings.SplitSeq(mode, ",") {
		actions := strings.TrimLeft(clause, "ugoa")
		var who system.Perm
		for _, letter := range clause[:len(clause)-len(actions)] {
			who |= map[rune]system.Perm{'u': 0o4700, 'g': 0o2070, 'o': 0o1007, 'a': 0o7777}[letter]
		}
		who = cmp.Or(who, 0o7777&^umask)
		if strings.IndexAny(actions, "+-=") != 0 {
			return 0, false
		}
		bits := map[rune]system.Perm{'r': 0o444, 'w': 0o222, 'x': 0o111, 's': 0o6000, 't': 0o1000, 'X': 0, 'u': perm >> 6 & 7 * 0o111, 'g': perm >> 3 & 7 * 0o111, 'o': perm & 7 * 0o111}
		if info.Kind == system.KindDir || perm&0o111 != 0 {
			bits['X'] = 0o111
		}
		removing := false
		for _, letter := range actions {
			switch bit, known := bits[letter]; {
			case letter == '=':
				perm = perm &^ who
				removing = false
			case letter == '+' || letter == '-':
				removing = letter == '-'
			case !known:
				return 0, false
			case removing:
				perm &^= bit & who
			default:
				perm |= bit & who
			}
		}
	}
	return perm, true
}
