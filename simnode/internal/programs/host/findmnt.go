package host

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
)

// runFindmnt prints a list, never a tree.
func runFindmnt(_ context.Context, p machine.Process, o progutil.Options) int {
	names := strings.Split(strings.ToUpper(cmp.Or(o.Value('o'), "TARGET,SOURCE,FSTYPE,OPTIONS")), ",")
	columns := simutil.Collect(names, func(name string) int {
		return slices.Index([]string{"SOURCE", "TARGET", "FSTYPE", "OPTIONS"}, name)
	})
	if slices.Contains(columns, -1) || len(o.Operands) > 1 || strings.HasPrefix(o.Value('t'), "no") {
		return p.NotModelled()
	}
	var rows [][]string
	for _, mount := range findMounts(p, o) {
		rows = append(rows, simutil.Collect(columns, func(i int) string { return mount[i] }))
	}
	if rows == nil {
		return 1
	} else if !o.Has('n') {
		rows = slices.Insert(rows, 0, names)
	}
	widths := make([]int, len(columns))
	for _, row := range simutil.Pick(o.Has('r'), nil, rows) {
		for i, cell := range row {
			widths[i] = max(widths[i], len(cell))
		}
	}
	for _, row := range rows {
		line := ""
		for i, cell := range row {
			line += fmt.Sprintf("%-*s ", widths[i], cell)
		}
		p.Println(strings.TrimRight(line, " "))
	}
	return 0
}

func findMounts(p machine.Process, o progutil.Options) [][]string {
	table := p.Machine.MountTable()
	wanted := cmp.Or(o.Value('T'), o.Value('M'), strings.Join(o.Operands, ""))
	dir := mountPoint(p, wanted)
	if o.Has('T') && p.Machine.Exists(p.Real(wanted)) {
		for len(dir) > 1 && simutil.RowWith(table, 1, dir) < 0 {
			dir = dir[:max(strings.LastIndexByte(dir, '/'), 1)]
		}
	}
	found := slices.DeleteFunc(table, func(row []string) bool {
		return wanted != "" && row[1] != dir && row[0] != wanted || o.Has('t') && !slices.Contains(strings.Split(o.Value('t'), ","), row[2])
	})
	if wanted == "" || slices.Contains([]string{"/dev", "/dev/pts", "/dev/shm", "/proc", "/run", "/sys"}, wanted) {
		p.Doubt("findmnt left out the kernel's own file systems, such as /proc and /dev/shm")
	}
	return found
}
