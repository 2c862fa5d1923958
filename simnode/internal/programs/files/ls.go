package files

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"shevek/core/system"
	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
)

// modeText is a mode as ls shows it.
func modeText(info system.Info) string {
	text := []byte(map[system.Kind]string{system.KindFile: "-", system.KindDir: "d", system.KindLink: "l", system.KindChar: "c"}[info.Kind])
	for i := range 3 {
		text = append(text, permText(info.Perm>>(6-3*i))...)
		last := &text[len(text)-1]
		if info.Perm&(0o4000>>i) != 0 {
			*last = simutil.Pick(*last == 'x', "sst", "SST")[i]
		}
	}
	return string(text)
}

func permText(perm system.Perm) string {
	return simutil.Pick(perm&4 != 0, "r", "-") + simutil.Pick(perm&2 != 0, "w", "-") + simutil.Pick(perm&1 != 0, "x", "-")
}

func runLs(_ context.Context, p machine.Process, o progutil.Options) int {
	show := func(file, name string) {
		info, _ := p.FS.Stat(file, false)
		if o.Has('l') {
			target, _ := p.FS.Readlink(file)
			info = p.Machine.WithNames(info)
			name = fmt.Sprintf("%s %d %s %s %4s %s %s", modeText(info), info.Links, info.Owner, info.Group,
				simutil.Pick(o.Has('h'), progutil.HumanSize(info.Size), strconv.FormatInt(info.Size, 10)), info.Mtime.UTC().Format("Jan _2 15:04"), name+simutil.Pick(target == "", "", " -> "+target))
		}
		p.Println(name)
	}
	var dirs []string
	shown := false
	status := p.Each(slices.Sorted(slices.Values(simutil.Pick(len(o.Operands) == 0, []string{"."}, o.Operands))), func(name string) error {
		_, err := p.FS.Stat(name, false)
		if err == nil && p.IsDir(name) && !o.Has('d') {
			dirs = append(dirs, name)
		} else if err == nil {
			shown = true
			show(name, name)
		}
		return err
	})
	return 2 * (status | p.Each(dirs, func(dir string) error {
		names, err := p.FS.List(dir)
		p.Print(simutil.Pick(shown, "\n", "") + simutil.Pick(len(o.Operands) > 1, dir+":\n", "") + simutil.Pick(o.Has('l'), fmt.Sprintf("total %d\n", 4*len(names)), ""))
		shown = true
		for _, name := range append(simutil.Pick(o.Has('a'), []string{".", ".."}, nil), names...) {
			if name[0] != '.' || o.Has('A') || o.Has('a') {
				show(dir+"/"+name, name)
			}
		}
		return err
	}))
}
