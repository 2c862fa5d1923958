//go:build containers

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"shevek/e2e/lab"
)

// BenchmarkRecordingCost times the converged run of BenchmarkPlaybook with and without --record, in turns.
func BenchmarkRecordingCost(b *testing.B) {
	bench := startPlaybookBench(b)
	shevek := contenders()[0]
	inventory := bench.over(b, &lab.Link{})
	bench.time(b, shevek, inventory, "site.yml", 2, "failed=0")
	var plain, recorded []float64
	for range 31 {
		seconds, _ := bench.timeOnce(b, nil, shevek.program, "-i", inventory, "site.yml")
		plain = append(plain, seconds)
		seconds, _ = bench.timeOnce(b, nil, shevek.program, "-i", inventory, "site.yml", "--record", "run.rec")
		recorded = append(recorded, seconds)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(middle(plain), "plain-s")
	b.ReportMetric(middle(recorded), "recorded-s")
	b.ReportMetric(middle(recorded)/middle(plain), "ratio")
}

// BenchmarkRecordingFleet records facts and 60 tasks on 1,000 simulated hosts, of which 10 fail
// the last. It then replays that, and diagnoses it.
func BenchmarkRecordingFleet(b *testing.B) {
	const round = `
    - {file: {path: /srv/app%[1]d, state: directory, mode: "0755"}}
    - {template: {src: app.conf.j2, dest: /srv/app%[1]d/app.conf, mode: "0644"}}
    - {copy: {content: "release %[1]d\n", dest: /srv/app%[1]d/release, mode: "0644"}}
    - {lineinfile: {path: /srv/app%[1]d/release, line: "host {{ inventory_hostname }}"}}
    - {stat: {path: /srv/app%[1]d/app.conf}, register: conf}
    - {command: cat /srv/app%[1]d/release, register: said, changed_when: false}`
	play := "- hosts: all\n  become: true\n  tasks:"
	for i := range 10 {
		play += fmt.Sprintf(round, i)
	}
	play += "\n    - {file: {path: /srv/app0, group: '{{ team }}'}}\n"
	dir := project(b, "p.yml", play, "hosts", "[web]\nweb[001:990] team=root\n[old]\nold[01:10] team=wheel2\n",
		"app.conf.j2", "name {{ inventory_hostname }}\n{% for n in range(20) %}worker {{ n }} on {{ ansible_distribution }}\n{% endfor %}")
	timed := func(want string, count int, args ...string) float64 {
		start := time.Now()
		out := execute(b, dir, append([]string{program("shevek")}, args...)...)
		if strings.Count(out.Stdout, want) < count {
			b.Fatalf("%v: want %q %d times:\n%.2000s%s", args, want, count, out.Stdout, out.Stderr)
		}
		return time.Since(start).Seconds()
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(timed("ok=62 ", 990, "playbook", "-i", "hosts", "p.yml", "--sim"), "plain-s")
	b.ReportMetric(timed("ok=62 ", 990, "playbook", "-i", "hosts", "p.yml", "--record", "run.rec", "--sim"), "recorded-s")
	b.ReportMetric(float64(must(os.Stat(filepath.Join(dir, "run.rec")))(b).Size())/1e6, "MB")
	b.ReportMetric(timed("ok=62 ", 990, "playbook", "-i", "hosts", "p.yml", "--replay", "run.rec"), "replay-s")
	b.ReportMetric(timed("wheel2", 1, "diagnose", "--from", "run.rec"), "diagnose-s")
}
