package host

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
	"shevek/simnode/internal/vfs"
)

func mountPoint(p machine.Process, dir string) string {
	return strings.ReplaceAll(p.Real(dir), " ", `\040`)
}

// runMount changes only the kernel's tables: the folder keeps its files and its limits.
func runMount(_ context.Context, p machine.Process, o progutil.Options) int {
	fstab := slices.DeleteFunc(p.Machine.Rows(cmp.Or(o.Value('T'), "/etc/fstab"), "", 4), func(row []string) bool { return row[1] == "" || row[0][0] == '#' })
	status := 0
	switch n := len(o.Operands); {
	case len(p.Args) == 1:
		for _, row := range p.Machine.MountTable() {
			p.Printf("%s on %s type %s (%s)\n", row[0], row[1], row[2], row[3])
		}
	case p.FS.UID != 0:
		return p.Failf(32, "%s: must be superuser to use mount.", p.Args[len(p.Args)-1])
	case o.Has('a'):
		for _, row := range fstab {
			if simutil.RowWith(p.Machine.MountTable(), 1, row[1]) < 0 && row[2] != "swap" && !strings.Contains(row[3], "noauto") {
				status = cmp.Or(mountFS(p, row[0], row[1], row[2], row[3]), status)
			}
		}
	case n == 2:
		return mountFS(p, o.Operands[0], o.Operands[1], o.Value('t'), o.Value('o'))
	case n != 1:
		return p.NotModelled()
	default:
		known := append(fstab, simutil.Pick(strings.Contains(o.Value('o'), "remount"), p.Machine.MountTable(), nil)...)
		i := simutil.RowWith(known, 1, mountPoint(p, o.Operands[0]))
		if i < 0 {
			return p.Failf(1, "%s: can't find in /etc/fstab.", o.Operands[0])
		}
		return mountFS(p, known[i][0], known[i][1], known[i][2], known[i][3]+","+o.Value('o'))
	}
	return status
}

func mountFS(p machine.Process, source, dir, kind, given string) int {
	dir = strings.ReplaceAll(dir, `\040`, " ")
	m := p.Machine
	table := p.Machine.MountTable()
	flags := strings.Split(given, ",")
	at := simutil.RowWith(table, 1, mountPoint(p, dir))
	remount := slices.Contains(flags, "remount")
	switch {
	case slices.Contains(flags, "bind") || simutil.OneOf(kind, "nfs nfs4 cifs") || remount && slices.ContainsFunc(p.FS.FS.Mounts(), func(m vfs.Mount) bool { return m.Path == dir }):
		return p.NotModelled()
	case !p.IsDir(dir):
		return p.Failf(32, "%s: mount point does not exist.", dir)
	case remount && at < 0:
		return p.Failf(32, "%s: mount point not mounted or bad option.", dir)
	case !simutil.OneOf(kind, "tmpfs ramfs proc sysfs devpts") && !m.Exists(source) && !m.Assume("device", source):
		return p.Failf(32, "%s: special device %s does not exist.", dir, source)
	}
	access := simutil.Pick(slices.Contains(flags, "ro"), "ro", "rw")
	flags = slices.DeleteFunc(flags, func(flag string) bool {
		return flag == "" || simutil.OneOf(flag, "defaults remount ro rw noauto nofail relatime")
	})
	if kind == "tmpfs" && slices.ContainsFunc(flags, func(flag string) bool {
		return !strings.Contains(flag, "=") && !strings.HasPrefix(flag, "x-") && !simutil.OneOf(strings.TrimPrefix(flag, "no"), "exec suid dev atime diratime strictatime sync async auto user users swap _netdev")
	}) {
		return p.Failf(32, "%s: wrong fs type, bad option, bad superblock on %s, missing codepage or helper program, or other error.", dir, source)
	}
	row := []string{source, mountPoint(p, dir), cmp.Or(kind, "ext4"), strings.Join(slices.Concat([]string{access, "relatime"}, flags), ","), "0", "0"}
	if remount {
		table = slices.Delete(table, at, at+1)
	}
	return p.Check(m.SaveMounts(append(table, row)))
}
