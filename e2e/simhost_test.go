package e2e

import (
	"testing"

	"shevek/e2e/lab"
)

func TestSimulatedHostsHaveTheUsualFacts(t *testing.T) {
	dir := workdir(t, lab.Access{}, map[string]string{"site.yml": `
- hosts: all
  tasks:
    - assert:
        that:
          - ansible_default_ipv4 == route4
          - ansible_default_ipv6.keys() | sort == 'address gateway interface macaddress mtu prefix scope type'.split()
          - ansible_all_ipv4_addresses == [route4.address]
          - ansible_all_ipv6_addresses == ansible_eth0.ipv6 | map(attribute='address') | list
          - ansible_all_ipv6_addresses | length == 2
          - ansible_interfaces | sort == ['eth0', 'lo']
          - ansible_eth0.active and ansible_eth0.ipv4.address == route4.address
          - ansible_lo.type == 'loopback' and ansible_lo.ipv4.address == '127.0.0.1'
          - ansible_dns.nameservers == ['10.0.0.1']
          - hostvars.values() | map(attribute='ansible_machine_id') | unique | length == 2
          - ansible_lsb.codename == 'trixie' and ansible_lsb.major_release == '13'
          - ansible_virtualization_type == 'kvm' and ansible_virtualization_role == 'guest'
          - ansible_selinux.status == 'disabled' and not ansible_is_chroot
          - ansible_devices.vda.partitions.vda1.size == '64.00 GB' and ansible_mounts[0].device == '/dev/vda1'
      vars:
        last: "{{ {'a': 2, 'b': 3}[inventory_hostname] }}"
        route4:
          {address: "10.0.0.{{ last }}", macaddress: "02:00:0a:00:00:0{{ last }}", alias: eth0, interface: eth0, broadcast: 10.255.255.255,
           gateway: 10.0.0.1, mtu: 1500, netmask: 255.0.0.0, network: 10.0.0.0, prefix: "8", type: ether}
`})
	for _, mode := range []string{"agent", "shell"} {
		expect(t, dir, "shevek playbook -i a,b site.yml --sim --delivery "+mode, 0, "All assertions passed")
	}
}

func TestCommandsOfPopularRolesAreConclusive(t *testing.T) {
	dir := workdir(t, lab.Access{}, map[string]string{"site.yml": `
- hosts: all
  become: true
  gather_facts: false
  tasks:
    - shell: "{{ item }}"
      loop:
        - /usr/sbin/sshd -t
        - ssh -V
        - sudo --version
        - visudo --check --file /etc/sudoers
        - getent passwd root | awk 'BEGIN{FS=":"} $3==0{print $1}' | grep -P ^root
        - find -L /srv -perm /go+w -type f
        - ss -ltn
        - findmnt /
    - lineinfile: {path: /etc/ssh/sshd_config, regexp: "^#?PermitRootLogin", line: PermitRootLogin no, validate: sshd -T -f %s}
    - lineinfile: {path: /etc/ssh/sshd_config, line: PermitRootLogin never, validate: sshd -t -f %s}
      register: edit
      failed_when: "'unsupported option' not in edit.msg"
    - file: {path: /etc/x, state: touch, attributes: +i, modification_time: preserve, access_time: preserve}
    - file: {path: /etc/y, state: touch, attributes: +i} # Ansible too sets the flag before the times
      register: touching
      failed_when: "'Error while updating modification or access time' not in touching.msg"
    - file: {path: /etc/x, state: absent}
      register: removal
      failed_when: removal.msg != 'Unlinking failed.'
`})
	for _, mode := range []string{"agent", "shell"} {
		expect(t, dir, "shevek playbook -i a, site.yml --sim --delivery "+mode, 0, "failed=0")
	}
}

func TestDiagnoseWarnsOfAFullLogFolderAndAReadOnlyEtc(t *testing.T) {
	dir := workdir(t, lab.Access{}, map[string]string{"fleet.yml": `version: 1
nodes:
- {hosts: a, users: &u {ops: {sudo: nopasswd}}, mounts: {/var/log: {free: 0}}}
- {hosts: b, users: *u, mounts: {/etc: {read_only: true}}}
- {hosts: c, users: *u, faults: [dpkg-lock]}
`})
	expect(t, dir, "shevek diagnose all -i a,b,c, --sim fleet.yml", 0, "WARNING on", "/var/log", "a file system is read-only", "/var/lib/dpkg/lock-frontend")
}
