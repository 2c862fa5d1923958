package machine

import (
	"cmp"
	"fmt"

	"shevek/simnode/internal/simutil"
)

// MountTable returns the rows of /proc/mounts.
func (m *Machine) MountTable() [][]string { return m.Rows("/proc/mounts", "", 6) }

func (m *Machine) addMountInfo() error { return m.SaveMounts(m.MountTable()) }

// SaveMounts writes the kernel's two tables.
func (m *Machine) SaveMounts(table [][]string) error {
	info := ""
	for i, row := range table {
		info += fmt.Sprintf("%d 1 254:%d / %s %s - %s %s %[4]s\n", i+20, i+1, row[1], row[3], row[2], row[0])
	}
	return cmp.Or(m.WriteFile("/proc/mounts", simutil.JoinRows(table, " "), 0o444), m.WriteFile("/proc/self/mountinfo", info, 0o444))
}
