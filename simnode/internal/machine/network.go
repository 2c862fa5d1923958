package machine

import (
	"net"
	"net/netip"
	"strings"
)

// The network that all machines of a fleet are on. Nothing is ever sent to it.
const (
	Subnet4  = "10.0.0.0/8"
	Gateway4 = "10.0.0.1"
	Subnet6  = "fd00::/64"
	Gateway6 = "fd00::1"

	macFile = "/sys/class/net/eth0/address"
)

// Addresses are those of a machine's eth0.
type Addresses struct {
	MAC                   net.HardwareAddr
	IPv4, IPv6, LinkLocal netip.Addr
}

// macOf returns the hardware address of the machine that booted as number n, from 1. It ends
// with the IPv4 address, whose last byte is from 2 to 251.
func macOf(n int64) net.HardwareAddr {
	const perBlock = 250
	block := (n - 1) / perBlock
	return net.HardwareAddr{2, 0, 10, byte(block >> 8), byte(block), byte((n-1)%perBlock + 2)}
}

// Addresses derives them all from the hardware address.
func (m *Machine) Addresses() Addresses {
	mac := make(net.HardwareAddr, 6)
	stored, _ := net.ParseMAC(strings.TrimSpace(m.FileText(macFile))) // zeros if a task has spoilt the file
	copy(mac, stored)
	return Addresses{
		MAC:       mac,
		IPv4:      netip.AddrFrom4([4]byte(mac[2:])),
		IPv6:      netip.AddrFrom16([16]byte{0: 0xfd, 13: mac[3], 14: mac[4], 15: mac[5]}),
		LinkLocal: netip.AddrFrom16([16]byte{0xfe, 0x80, 8: mac[0] ^ 2, mac[1], mac[2], 0xff, 0xfe, mac[3], mac[4], mac[5]}),
	}
}

// Listener is a TCP port that a service has open on all addresses.
type Listener struct {
	Program, Service string
	Port             int
}

// Listeners returns the ports of the running services, and the services whose ports are not known.
func (m *Machine) Listeners() (known []Listener, others []string) {
	for name, running := range m.RunningNow() {
		switch {
		case !running || name == "cron":
		case name == m.sshService():
			known = append(known, Listener{"sshd", "ssh", 22})
		default:
			others = append(others, name)
		}
	}
	return known, others
}
