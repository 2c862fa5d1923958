package files

import (
	"cmp"
	"context"
	"fmt"
	"strconv"

	"shevek/core/system"
	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
)

func runStat(_ context.Context, p machine.Process, o progutil.Options) int {
	if !o.Has('c') {
		return p.NotModelled()
	}
	refused := false
	status := p.Each(o.Operands, func(name string) error {
		info, err := p.FS.Stat(name, o.Has('L') || o.Has('f'))
		if err != nil {
			return err
		}
		fields := statFields(name, p.Machine.WithNames(info))
		mount, _ := p.FS.MountOf(name)
		if o.Has('f') {
			s := mount.Space()
			fields = decimals("sSbacd", s.BlockSize, s.FragmentSize, s.Blocks, s.BlocksAvailable, s.Inodes, s.InodesFree)
		}
		text, ok := progutil.ExpandFormat(o.Value('c'), fields)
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

func decimals(letters string, numbers ...int64) map[byte]string {
	fields := map[byte]string{}
	for i, n := range numbers {
		fields[letters[i]] = strconv.FormatInt(n, 10)
	}
	return fields
}

func statFields(name string, info system.Info) map[byte]string {
	const layout = "2006-01-02 15:04:05.000000000 -0700"
	kinds := [...]system.Perm{system.KindFile: 0o100000, system.KindDir: 0o40000, system.KindLink: 0o120000, system.KindChar: 0o20000}
	fields := decimals("ugsidhbotTY", int64(info.UID), int64(info.GID), info.Size, int64(info.Inode), int64(info.Dev),
		int64(info.Links), info.Blocks, info.BlockSize, 0, 0, info.Mtime.Unix())
	fields['n'] = name
	fields['f'] = fmt.Sprintf("%x", kinds[info.Kind]|info.Perm)
	fields['a'] = fmt.Sprintf("%o", info.Perm)
	fields['x'] = info.Atime.UTC().Format(layout)
	fields['y'] = info.Mtime.UTC().Format(layout)
	fields['z'] = info.Ctime.UTC().Format(layout)
	fields['A'] = modeText(info)
	fields['U'] = cmp.Or(info.Owner, "UNKNOWN")
	fields['G'] = cmp.Or(info.Group, "UNKNOWN")
	return fields
}
