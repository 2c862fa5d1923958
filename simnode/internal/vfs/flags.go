package vfs

import (
	"strings"

	"shevek/core/system"
)

// Flags are the attributes that chattr sets: a bit for each of FlagLetters.
type Flags uint32

// FlagLetters name the flags, in the order in which lsattr shows them.
const FlagLetters = "suSDiadAcEjItTeCxFNPVm"

// The flags that have an effect, and the one that every new file has.
const (
	Immutable  Flags = 1 << 4
	AppendOnly Flags = 1 << 5
	Extents    Flags = 1 << 14
)

// ParseFlags reads letters. ok is false if one of them names no flag.
func ParseFlags(letters string) (flags Flags, ok bool) {
	for _, letter := range letters {
		i := strings.IndexRune(FlagLetters, letter)
		if i < 0 {
			return 0, false
		}
		flags |= 1 << i
	}
	return flags, true
}

// String has a dash for each flag that is not set.
func (f Flags) String() string {
	text := []byte(FlagLetters)
	for i := range text {
		if f&(1<<i) == 0 {
			text[i] = '-'
		}
	}
	return string(text)
}

func (n *inode) has(flags Flags) bool { return n.flags&flags != 0 }

// Flags returns those of a file or a folder that the user can read.
func (v View) Flags(name string) (flags Flags, err error) {
	err = v.look(name, false, func(at place) error {
		if at.node.Kind != system.KindFile && at.node.Kind != system.KindDir {
			return system.ENOTSUP
		} else if !v.may(at.node, Read) {
			return system.EACCES
		}
		flags = at.node.flags ^ Extents
		return nil
	})
	return flags, err
}

// SetFlags replaces a path's flags. Only root can change Immutable and AppendOnly, and an
// immutable file keeps the others.
func (v View) SetFlags(name string, flags Flags) error {
	flags ^= Extents
	return v.asOwnerUnless(0, name, false, func(n *inode) error {
		changed := n.flags ^ flags
		if changed&(Immutable|AppendOnly) != 0 && v.UID != 0 || changed != 0 && n.flags&flags&Immutable != 0 {
			return system.EPERM
		}
		n.flags = flags
		return nil
	})
}
