package files

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"shevek/core/system"
	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
)

func runStat(_ context.Context, p machine.Process, o progutil.Options) int {
	if !o.Has('c') {
		return p.NotModelled()
	}
	if o.Has('f') || strings.ContainsAny(o.Value('c'), "xyzY") {
		p.SpoilLogin()
	}
	refused := false
	status := p.Each(o.Operands, func(name string) error {
		info, err := p.FS.Stat(name, o.Has('L') || o.Has('f'))
		if err != nil {
			return err
		}
		field := func(letter byte) (string, bool) { return statField(p.Machine, name, info, letter) }
		if o.Has('f') {
			mount, _ := p.FS.MountOf(name)
			s := mount.Space()
			field = func(letter byte) (string, bool) {
				return decimal(letter, "sSbacd", s.BlockSize, s.FragmentSize, s.Blocks, s.BlocksAvailable, s.Inodes, s.InodesFree)
			}
		}
		text, ok := progutil.ExpandFormat(o.Value('c'), field)
		if !ok {
			refused = true
			return nil
		}
		p.Printf("%s\n", text)
		return nil
	})
	if refused {
		return p.NotModelled()
	}
	return status
}

// decimal returns the number that has letter's place among letters.
func decimal(letter byte, letters string, numbers ...int64) (string, bool) {
	i := strings.IndexByte(letters, letter)
	if i < 0 {
		return "", false
	}
	return strconv.FormatInt(numbers[i], 10), true
}

func statField(m *machine.Machine, name string, info system.Info, letter byte) (string, bool) {
	const layout = "2006-01-02 15:04:05.000000000 -0700"
	kinds := [...]system.Perm{system.KindFile: 0o100000, system.KindDir: 0o40000, system.KindLink: 0o120000, system.KindChar: 0o20000}
	switch letter {
	case 'n':
		return name, true
	case 'f':
		return fmt.Sprintf("%x", kinds[info.Kind]|info.Perm), true
	case 'a':
		return fmt.Sprintf("%o", info.Perm), true
	case 'x':
		return info.Atime.UTC().Format(layout), true
	case 'y':
		return info.Mtime.UTC().Format(layout), true
	case 'z':
		return info.Ctime.UTC().Format(layout), true
	case 'A':
		return modeText(info), true
	case 'U':
		return cmp.Or(m.WithNames(info).Owner, "UNKNOWN"), true
	case 'G':
		return cmp.Or(m.WithNames(info).Group, "UNKNOWN"), true
	}
	return decimal(letter, "ugsidhbotTY", int64(info.UID), int64(info.GID), info.Size, int64(info.Inode), int64(info.Dev),
		int64(info.Links), info.Blocks, info.BlockSize, 0, 0, info.Mtime.Unix())
}
