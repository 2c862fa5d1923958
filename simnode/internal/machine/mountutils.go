package machine

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"shevek/simnode/internal/vfs"
)

func mountPrograms() toolbox {
	return toolbox{
		"df":      {run: withOptions("Pkih", runDf)},
		"setfacl": {run: gnu("m:x:bdRP recursive=R physical=P test mask", runSetfacl)},
		"getfacl": {run: gnu("cpdRP omit-header=c absolute-names=p recursive=R physical=P", runGetfacl)},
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
