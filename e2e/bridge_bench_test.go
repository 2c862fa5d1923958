//go:build containers

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"shevek/e2e/lab"
)

// BenchmarkBridged times a converged playbook of modules that Shevek runs through Python. Run it with -benchtime=1x.
func BenchmarkBridged(b *testing.B) {
	const tasks = `
    - community.general.filesize: {path: /opt/sized, size: 8B}
    - community.general.read_csv: {path: /etc/group, delimiter: ":", fieldnames: [name, x, id, members]}
    - community.general.interfaces_file: {dest: /opt/interfaces, iface: eth0, option: mtu, value: "9000"}
    - community.general.kernel_blacklist: {name: floppy, blacklist_file: /opt/blacklist}
`
	bench := startPlaybookBench(b)
	bench.onNodes(b, "echo 'iface eth0 inet dhcp' >/opt/interfaces")
	play := "- hosts: all\n  gather_facts: false\n  become: true\n  tasks:" + strings.Repeat(tasks, 10)
	check(b, os.WriteFile(filepath.Join(bench.dir, "bridged.yml"), []byte(play), 0o644))
	inventory := bench.over(b, &lab.Link{})
	bench.time(b, contenders()[0], inventory, "bridged.yml", 1, "failed=0")
	for _, c := range contenders("shevek", "mitogen") {
		b.Run(c.name, func(b *testing.B) {
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(bench.time(b, c, inventory, "bridged.yml", 3, "ok=40   changed=0"), "converged-s")
		})
	}
}
