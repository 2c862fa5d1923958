package host

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
	"shevek/simnode/internal/vfs"
)

// runDf prints each mount on one line, as POSIX asks.
func runDf(_ context.Context, p machine.Process, o progutil.Options) int {
	mounts := p.FS.FS.Mounts()
	names := o.Operands
	if len(names) == 0 {
		for _, mount := range mounts {
			names = append(names, mount.Path)
		}
	}
	heading := simutil.Pick(o.Has('P'), "1024-blocks Used Available Capacity", "1K-blocks Used Available Use%")
	show := func(n int64) string { return strconv.FormatInt(n*vfs.BlockSize/1024, 10) }
	if o.Has('i') {
		heading = "Inodes IUsed IFree IUse%"
		show = func(n int64) string { return strconv.FormatInt(n, 10) }
	} else if o.Has('h') {
		heading = "Size Used Avail Use%"
		show = func(n int64) string { return progutil.HumanSize(n * vfs.BlockSize) }
	}
	row := func(name string, f []string, dir string) {
		p.Printf("%-14s %11s %9s %9s %8s %s\n", name, f[0], f[1], f[2], f[3], dir)
	}
	row("Filesystem", strings.Fields(heading), "Mounted on")
	return p.Each(names, func(name string) error {
		mount, err := p.FS.MountOf(name)
		if err != nil {
			return err
		}
		total := mount.Space().Blocks
		free := mount.FreeBlocks
		if o.Has('i') {
			total = mount.Space().Inodes
			free = mount.FreeInodes
		}
		index := slices.IndexFunc(mounts, func(m vfs.Mount) bool { return m.Path == mount.Path })
		row(machine.DeviceName(index), []string{show(total), show(total - free), show(free), fmt.Sprint(((total-free)*100+total-1)/total, "%")}, mount.Path)
		return nil
	})
}
