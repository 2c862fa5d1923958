package host

import (
	"cmp"
	"regexp"
	"strconv"

	"shevek/core/module"
)

// filesystemKind is the programs of one kind of file system. What it cannot do is nil.
type filesystemKind struct {
	name      string   // as Ansible's messages have it
	make      []string // with the flag that lets it overwrite
	uuidFlags []string // the spellings of make's flag for a UUID
	setUUID   func(uuid, device string) []string

	// size returns the bytes that the file system takes, and the fewest that it can grow by.
	size         func(*filesystemTask) (bytes, step int64, err error)
	grow         []string
	growsMounted bool // grow takes the mount point, and not the device
}

func filesystemKinds() map[string]filesystemKind {
	byFlagU := func(program ...string) func(string, string) []string {
		return func(uuid, device string) []string { return append(program, "-U", uuid, device) }
	}
	ext := func(generation string) filesystemKind {
		return filesystemKind{
			name: "Ext" + generation, make: []string{"mkfs.ext" + generation, "-F"}, uuidFlags: []string{"-U"}, setUUID: byFlagU("tune2fs"),
			size: extSize, grow: []string{"resize2fs"},
		}
	}
	return map[string]filesystemKind{
		"ext2": ext("2"), "ext3": ext("3"), "ext4": ext("4"), "ext4dev": ext("4"),
		"xfs": {
			name: "XFS", make: []string{"mkfs.xfs", "-f"}, setUUID: byFlagU("xfs_admin"),
			size: xfsSize, grow: []string{"xfs_growfs"}, growsMounted: true,
		},
		"btrfs": {
			name: "Btrfs", make: []string{"mkfs.btrfs", "-f"},
			size: btrfsSize, grow: []string{"btrfs", "filesystem", "resize", "max"}, growsMounted: true,
		},
		"lvm": {
			name: "LVM", make: []string{"pvcreate", "-f"}, uuidFlags: []string{"-u", "--uuid"},
			setUUID: func(_, device string) []string { return []string{"pvchange", "-u", device} },
			size:    lvmSize, grow: []string{"pvresize"},
		},
		"vfat":     {name: "VFAT", make: []string{"mkfs.vfat"}, size: vfatSize, grow: []string{"fatresize", "-s", "max"}},
		"swap":     {name: "Swap", make: []string{"mkswap", "-f"}},
		"f2fs":     {name: "F2fs", make: []string{"mkfs.f2fs", "-f"}},
		"bcachefs": {name: "Bcachefs", make: []string{"mkfs.bcachefs", "--force"}},
		"ocfs2":    {name: "Ocfs2", make: []string{"mkfs.ocfs2", "-Fx"}},
		"reiserfs": {name: "Reiserfs", make: []string{"mkfs.reiserfs", "-q"}},
	}
}

// numberAfter finds the number that follows a pattern in a program's output.
func (f *filesystemTask) numberAfter(pattern, text string) (int64, error) {
	match := regexp.MustCompile(`(?m)` + pattern + `\s*(\d+)`).FindStringSubmatch(text)
	if match == nil {
		return 0, module.Failf("Cannot tell the size of %s from this output: %s", f.Device, text)
	}
	return strconv.ParseInt(match[1], 10, 64)
}

// blocks reads a number of blocks and their size.
func (f *filesystemTask) blocks(countLabel, sizeLabel, text string) (bytes, step int64, err error) {
	count, countErr := f.numberAfter(countLabel, text)
	step, err = f.numberAfter(sizeLabel, text)
	return count * step, step, cmp.Or(countErr, err)
}

func extSize(f *filesystemTask) (bytes, step int64, err error) {
	said, err := f.ask("tune2fs", "-l", f.Device)
	if err != nil {
		return 0, 0, err
	}
	return f.blocks(`^Block count:`, `^Block size:`, said)
}

func xfsSize(f *filesystemTask) (bytes, step int64, err error) {
	point, err := f.mountPoint()
	if err != nil {
		return 0, 0, err
	}
	said, err := f.ask("xfs_info", cmp.Or(point, f.Device))
	if err != nil {
		return 0, 0, err
	}
	return f.blocks(`^data .* blocks=`, `^data .* bsize=`, said)
}

func btrfsSize(f *filesystemTask) (bytes, step int64, err error) {
	const sector = 4096
	point, err := f.mustBeMounted()
	if err != nil {
		return 0, 0, err
	}
	said, err := f.ask("btrfs", "filesystem", "usage", "-b", point)
	if err != nil {
		return 0, 0, err
	}
	bytes, err = f.numberAfter(`Device size:`, said)
	return bytes, sector, err
}

// lvmSize counts the metadata before the extents too. A volume that is in no group has no extents.
func lvmSize(f *filesystemTask) (bytes, step int64, err error) {
	said, err := f.ask("pvs", "--noheadings", "--nosuffix", "--units", "b", "--nameprefixes", "-o", "pv_size,pe_start,vg_extent_size", f.Device)
	if err != nil {
		return 0, 0, err
	}
	size, sizeErr := f.numberAfter(`PV_SIZE='`, said)
	start, startErr := f.numberAfter(`PE_START='`, said)
	extent, _ := f.numberAfter(`EXTENT_SIZE='`, said)
	if extent > 0 {
		size += start
	}
	return size, max(extent, 1), cmp.Or(sizeErr, startErr)
}

func vfatSize(f *filesystemTask) (bytes, step int64, err error) {
	said, err := f.ask("fatresize", "--info", f.Device)
	if err != nil {
		return 0, 0, err
	}
	bytes, err = f.numberAfter(`^(?:Cur size|Size):`, said)
	return bytes, 1, err
}
