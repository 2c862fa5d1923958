//go:build containers

package e2e

import (
	"flag"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var hostvarsSample = flag.Int("hostvars-sample", 50, "for how many of the 1,000 hosts Ansible renders in BenchmarkHostVars")

const hostvarsPlaybook = `- hosts: all
  gather_facts: false
  tasks:
    - debug:
        msg: "{{ inventory_hostname }} {{ lookup('template', 'peers.j2') | checksum }}"
`

const hostvarsTemplate = `# for {{ inventory_hostname }}
{% for host in groups['all'] %}
server {{ host }} {{ hostvars[host].address }}:{{ hostvars[host].listen }}
{% endfor %}
`

// BenchmarkHostVars renders a loop over 1,000 hosts' variables for each of them.
// Ansible would take a quarter of an hour, so by default it renders for a sample,
// and at-least-times-as-fast sets its time for those against ours for all.
func BenchmarkHostVars(b *testing.B) {
	const hosts = 1000
	r := newCommandRace(b)
	var inventory strings.Builder
	for i := range hosts {
		fmt.Fprintf(&inventory, "host%d address=10.0.%d.%d\n", i, i/250, i%250+1)
	}
	r.write("hosts", inventory.String()+"[all:vars]\nlisten=8080\n")
	r.write("site.yml", hostvarsPlaybook)
	r.write("peers.j2", hostvarsTemplate)

	theirs, _, want := r.measure(1, "ansible-playbook", "-i", "hosts", "site.yml", "-l", fmt.Sprintf("all[0:%d]", *hostvarsSample-1))
	ours, _, got := r.measure(5, program("ansible-playbook"), "-i", "hosts", "site.yml")
	checksums := regexp.MustCompile(`host\d+ [0-9a-f]{40}`)
	wanted, rendered := checksums.FindAllString(string(want), -1), checksums.FindAllString(string(got), -1)
	differs := func(sum string) bool { return !slices.Contains(rendered, sum) }
	if len(wanted) != *hostvarsSample || len(rendered) != hosts || slices.ContainsFunc(wanted, differs) {
		b.Fatalf("the renderings differ: %d from Ansible, %d from Shevek", len(wanted), len(rendered))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(theirs*1000, "ansible-sample-ms")
	b.ReportMetric(ours*1000, "shevek-ms")
	b.ReportMetric(theirs/ours, "at-least-times-as-fast")
}
