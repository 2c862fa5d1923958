package machine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"shevek/simnode/internal/vfs"
)

func mountPrograms() toolbox {
	return toolbox{
		"df":         {run: withOptions("Pkih", runDf)},
		"mount":      {run: gnu("at:o:T:", exclusive(runMount))},
		"umount":     {run: gnu("lf", privileged("umount: must be superuser to unmount.", runUmount))},
		"mountpoint": {run: gnu("q", runMountpoint)},
	}
}

// runDf prints the format of POSIX.
func runDf(_ context.Context, p Process, o options) int {
	mounts, names := p.fs.FS.Mounts(), o.operands
	if len(names) == 0 {
		for _, mount := range mounts {
			names = append(names, mount.Path)
		}
	}
	heading, show := "1024-blocks Used Available Capacity", func(n int64) string { return strconv.FormatInt(n*vfs.BlockSize/1024, 10) }
	if o.has('i') {
		heading, show = "Inodes IUsed IFree IUse%", func(n int64) string { return strconv.FormatInt(n, 10) }
	} else if o.has('h') {
		heading, show = "Size Used Avail Use%", func(n int64) string { return humanSize(n * vfs.BlockSize) }
	}
	row := func(name string, f []string, dir string) {
		p.printf("%-14s %11s %9s %9s %8s %s\n", name, f[0], f[1], f[2], f[3], dir)
	}
	row("Filesystem", strings.Fields(heading), "Mounted on")
	return p.each(names, func(name string) error {
		mount, err := p.fs.MountOf(name)
		if err != nil {
			return err
		}
		total, free := mount.Space().Blocks, mount.FreeBlocks
		if o.has('i') {
			total, free = mount.Space().Inodes, mount.FreeInodes
		}
		index := slices.IndexFunc(mounts, func(m vfs.Mount) bool { return m.Path == mount.Path })
		row(device(index), []string{show(total), show(total - free), show(free), fmt.Sprint(((total-free)*100+total-1)/total, "%")}, mount.Path)
		return nil
	})
}

func humanSize(bytes int64) string {
	size, units := float64(bytes), []string{"", "K", "M", "G", "T"}
	for ; size >= 1024 && len(units) > 1; units = units[1:] {
		size /= 1024
	}
	if size < 10 && units[0] != "" {
		return fmt.Sprintf("%.1f%s", size, units[0])
	}
	return fmt.Sprintf("%.0f%s", size, units[0])
}

func (m *Machine) mountTable() [][]string { return m.rows("/proc/mounts", "", 6) }

func (m *Machine) addMountInfo() error { return m.saveMounts(m.mountTable()) }

// saveMounts writes the kernel's two tables.
func (m *Machine) saveMounts(table [][]string) error {
	info := ""
	for i, row := range table {
		info += fmt.Sprintf("%d 1 254:%d / %s %s - %s %s %[4]s\n", i+20, i+1, row[1], row[3], row[2], row[0])
	}
	return cmp.Or(m.WriteFile("/proc/mounts", joinRows(table, " "), 0o444), m.WriteFile("/proc/self/mountinfo", info, 0o444))
}

func (p Process) mountPoint(dir string) string { return strings.ReplaceAll(p.real(dir), " ", `\040`) }

// runMount changes only the kernel's tables: the folder keeps its files and its limits.
func runMount(_ context.Context, p Process, o options) int {
	fstab := slices.DeleteFunc(p.machine.rows(cmp.Or(o.value('T'), "/etc/fstab"), "", 4), func(row []string) bool { return row[1] == "" || row[0][0] == '#' })
	status := 0
	switch n := len(o.operands); {
	case len(p.args) == 1:
		for _, row := range p.machine.mountTable() {
			p.printf("%s on %s type %s (%s)\n", row[0], row[1], row[2], row[3])
		}
	case p.fs.UID != 0:
		return p.failf(32, "%s: must be superuser to use mount.", p.args[len(p.args)-1])
	case o.has('a'):
		for _, row := range fstab {
			if rowWith(p.machine.mountTable(), 1, row[1]) < 0 && row[2] != "swap" && !strings.Contains(row[3], "noauto") {
				status = cmp.Or(p.mount(row[0], row[1], row[2], row[3]), status)
			}
		}
	case n == 2:
		return p.mount(o.operands[0], o.operands[1], o.value('t'), o.value('o'))
	case n != 1:
		return p.notModelled()
	default:
		known := append(fstab, pick(strings.Contains(o.value('o'), "remount"), p.machine.mountTable(), nil)...)
		i := rowWith(known, 1, p.mountPoint(o.operands[0]))
		if i < 0 {
			return p.failf(1, "%s: can't find in /etc/fstab.", o.operands[0])
		}
		return p.mount(known[i][0], known[i][1], known[i][2], known[i][3]+","+o.value('o'))
	}
	return status
}

func (p Process) mount(source, dir, kind, given string) int {
	dir = strings.ReplaceAll(dir, `\040`, " ")
	m, table, flags := p.machine, p.machine.mountTable(), strings.Split(given, ",")
	at, remount := rowWith(table, 1, p.mountPoint(dir)), slices.Contains(flags, "remount")
	switch {
	case slices.Contains(flags, "bind") || oneOf(kind, "nfs nfs4 cifs") || remount && slices.ContainsFunc(p.fs.FS.Mounts(), func(m vfs.Mount) bool { return m.Path == dir }):
		return p.notModelled()
	case !p.isDir(dir):
		return p.failf(32, "%s: mount point does not exist.", dir)
	case remount && at < 0:
		return p.failf(32, "%s: mount point not mounted or bad option.", dir)
	case !oneOf(kind, "tmpfs ramfs proc sysfs devpts") && !m.exists(source) && !m.assume("device", source):
		return p.failf(32, "%s: special device %s does not exist.", dir, source)
	}
	access := pick(slices.Contains(flags, "ro"), "ro", "rw")
	flags = slices.DeleteFunc(flags, func(flag string) bool {
		return flag == "" || oneOf(flag, "defaults remount ro rw noauto nofail relatime")
	})
	if kind == "tmpfs" && slices.ContainsFunc(flags, func(flag string) bool {
		return !strings.Contains(flag, "=") && !strings.HasPrefix(flag, "x-") && !oneOf(strings.TrimPrefix(flag, "no"), "exec suid dev atime diratime strictatime sync async auto user users swap _netdev")
	}) {
		return p.failf(32, "%s: wrong fs type, bad option, bad superblock on %s, missing codepage or helper program, or other error.", dir, source)
	}
	row := []string{source, p.mountPoint(dir), cmp.Or(kind, "ext4"), strings.Join(slices.Concat([]string{access, "relatime"}, flags), ","), "0", "0"}
	if remount {
		table = slices.Delete(table, at, at+1)
	}
	return p.check(m.saveMounts(append(table, row)))
}

func runUmount(_ context.Context, p Process, o options) int {
	return 32 * p.each(o.operands, func(dir string) error {
		table := p.machine.mountTable()
		at := rowWith(table, 1, p.mountPoint(dir))
		if at < 0 {
			return errors.New("not mounted.")
		} else if at < len(p.fs.FS.Mounts()) { // those of the boot
			return errors.New("target is busy.")
		}
		return p.machine.saveMounts(slices.Delete(table, at, at+1))
	})
}

func runMountpoint(_ context.Context, p Process, o options) int {
	dir, _ := o.verb()
	mounted := rowWith(p.machine.mountTable(), 1, p.mountPoint(dir)) >= 0
	if !o.has('q') {
		p.printf("%s is %sa mountpoint\n", dir, pick(mounted, "", "not "))
	}
	return pick(mounted, 0, 32)
}
