package module

import (
	"fmt"
	"strconv"
	"strings"

	"shevek/core/system"
	"shevek/core/value"
)

// Octal writes a mode as results show it.
func Octal(perm system.Perm) string { return fmt.Sprintf("0%03o", perm) }

// ParseMode returns the permissions that a mode argument gives to a file. It
// calls umask only for a symbolic clause that names no user.
func ParseMode(mode value.Value, file system.Info, umask func() system.Perm) (system.Perm, *Failure) {
	malformed := Failf("mode must be in octal or symbolic form")
	switch mode := mode.(type) {
	case value.Int:
		return numericMode(mode.String(), 10)
	case value.String:
		digits := strings.TrimPrefix(strings.ToLower(strings.TrimSpace(mode.Text)), "0o")
		if digits != "" && strings.Trim(strings.TrimPrefix(digits, "+"), "01234567") == "" && digits != "+" {
			return numericMode(digits, 8)
		}
		perm := file.Perm
		for clause := range strings.SplitSeq(mode.Text, ",") {
			var ok bool
			if perm, ok = applyClause(clause, perm, file.Kind == system.KindDir, umask); !ok {
				return 0, malformed.With("details", "bad symbolic permission for mode: "+clause)
			}
		}
		return perm, nil
	}
	return 0, malformed.With("details", fmt.Sprintf("'%s' object has no attribute 'split'", mode.Type()))
}

func numericMode(digits string, base int) (system.Perm, *Failure) {
	n, err := strconv.ParseInt(digits, base, 32)
	if err != nil || n < 0 {
		return 0, Failf("Invalid mode supplied, only permission info is allowed").With("details", digits)
	}
	return system.Perm(n) & 0o7777, nil
}

// applyClause applies one clause, such as ug+rw-x, to perm.
func applyClause(clause string, perm system.Perm, isDir bool, umask func() system.Perm) (system.Perm, bool) {
	split := strings.IndexAny(clause, "+-=")
	if split < 0 {
		split = len(clause)
	}
	users := clause[:split]
	actions := clause[split:]
	var masked system.Perm
	if users == "" {
		masked = umask()
	}
	if users == "" || users == "a" {
		users = "ugo"
	}
	if strings.Trim(users, "ugo") != "" || strings.Trim(actions, "+-=rwxXstugo") != "" {
		return 0, false
	}
	for actions != "" {
		end := 1 + strings.IndexAny(actions[1:]+"=", "+-=")
		for _, user := range users {
			class := classOf(user)
			bits := class.bits(actions[1:end], perm, isDir, masked)
			switch actions[0] {
			case '+':
				perm |= bits
			case '-':
				perm &^= bits
			default:
				perm = perm&^(7<<class.shift|class.special) | bits
			}
		}
		actions = actions[end:]
	}
	return perm, true
}

// userClass is where the owner, the group or the others have their bits.
type userClass struct {
	shift         int
	special       system.Perm
	specialLetter rune
}

func classOf(user rune) userClass {
	switch user {
	case 'u':
		return userClass{6, 0o4000, 's'}
	case 'g':
		return userClass{3, 0o2000, 's'}
	}
	return userClass{0, 0o1000, 't'}
}

// bits returns what permission letters mean for the class, given the present perm.
func (c userClass) bits(letters string, perm system.Perm, isDir bool, umask system.Perm) (bits system.Perm) {
	for _, letter := range letters {
		switch letter {
		case 'r', 'w', 'x':
			bits |= 1 << strings.IndexRune("xwr", letter) << c.shift &^ umask
		case 'X':
			if isDir || perm&0o111 != 0 {
				bits |= 1 << c.shift
			}
		case 'u', 'g', 'o':
			bits |= perm >> classOf(letter).shift & 7 << c.shift
		case c.specialLetter:
			bits |= c.special
		}
	}
	return bits
}
