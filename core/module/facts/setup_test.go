package facts_test

import (
	"testing"

	"shevek/core/module"
	"shevek/core/module/all"
	"shevek/core/module/internal/moduletest"
	"shevek/core/system"
	"shevek/core/value"
)

// server is a usual Debian machine, with a disk and an adapter that raise further questions.
func server() moduletest.Machine {
	return moduletest.Machine{
		Host:     system.Host{Sysname: "Linux", Nodename: "web1", Machine: "x86_64", User: system.User{Name: "root"}},
		Network:  &system.Network{Addresses: []system.Address{{Device: "eth0", Label: "eth0", IP: "192.0.2.1", Bits: 24, Scope: "global"}}},
		Programs: []string{"/usr/bin/python3", "/usr/sbin/ip", "/usr/sbin/ethtool", "/usr/bin/systemctl"},
		Files: map[string]string{
			"/etc/os-release":         "PRETTY_NAME=\"Debian GNU/Linux 13 (trixie)\"\nNAME=\"Debian GNU/Linux\"\nVERSION_ID=\"13\"\nID=debian\n",
			"/etc/debian_version":     "13.0\n",
			"/etc/hosts":              "127.0.0.1 localhost\n",
			"/proc/1/comm":            "systemd\n",
			"/proc/self/mounts":       "/dev/sda1 / ext4 rw 0 0\n",
			"/sys/block/sda":          "",
			"/sys/block/sda/size":     "2048\n",
			"/sys/class/net/eth0/":    "",
			"/sys/class/net/eth0/mtu": "1500\n",
		},
		Outputs: map[string]string{
			"/usr/bin/python3 -V": "Python 3.13.5\n",
			"getent hosts web1":   "192.0.2.1 web1.example.com web1\n",
			"ethtool -k eth0":     "rx-checksumming: on\n",
		},
	}
}

func TestFactsTakeTwoRoundTrips(t *testing.T) {
	sys := &moduletest.Counter{System: server()}
	res, err := all.Modules().Run(t.Context(), sys, module.Call{Name: "setup", Check: true})
	if err != nil || res.Failed || sys.Trips != 2 {
		t.Fatalf("%d round trips, %s, %v", sys.Trips, value.Repr(res.Data), err)
	}
	facts := value.Field[*value.Map](res.Data, "ansible_facts")
	features := value.Field[*value.Map](value.Field[*value.Map](facts, "ansible_eth0"), "features")
	if !features.Has("rx_checksumming") {
		t.Errorf("eth0 lacks what ethtool has said: %s", value.Repr(facts))
	}
	for name, want := range map[string]string{
		"ansible_os_family": "Debian", "ansible_fqdn": "web1.example.com", "ansible_python_version": "3.13.5", "ansible_service_mgr": "systemd",
	} {
		if got := value.Field[value.String](facts, name).Text; got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
}
