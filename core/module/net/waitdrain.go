package net

import (
	"encoding/binary"
	"encoding/hex"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"shevek/core/module"
	"shevek/core/system"
)

// connectionState returns the code that /proc/net/tcp has for a state, or "".
func connectionState(name string) string {
	return map[string]string{"ESTABLISHED": "01", "SYN_SENT": "02", "SYN_RECV": "03", "FIN_WAIT1": "04", "FIN_WAIT2": "05", "TIME_WAIT": "06"}[name]
}

// drained reports whether the port has no active connection from a host that counts.
func (w *waiter) drained() (bool, error) {
	local, err := addressesOf(w.Context, w.Host)
	if err != nil {
		return false, err
	}
	excluded, err := addressesOf(w.Context, w.ExcludeHosts...)
	if err != nil {
		return false, err
	}
	a, err := w.Read(system.Query{Paths: []system.PathQuery{{Path: "/proc/net/tcp", Content: true}, {Path: "/proc/net/tcp6", Content: true}}})
	if err != nil {
		return false, err
	}
	if a.Paths[0].Data == nil {
		return false, module.Failf("state=drained needs /proc/net/tcp, which this node lacks")
	}
	anyAddress := slices.ContainsFunc(local, netip.Addr.IsUnspecified)
	for line := range strings.Lines(string(a.Paths[0].Data) + string(a.Paths[1].Data)) {
		columns := strings.Fields(line)
		if len(columns) < 4 || !slices.ContainsFunc(w.ActiveStates, func(name string) bool { return connectionState(name) == columns[3] }) {
			continue
		}
		ours := socketAddress(columns[1])
		theirs := socketAddress(columns[2])
		if int(ours.Port()) == w.port && (anyAddress || slices.Contains(local, ours.Addr())) && !slices.Contains(excluded, theirs.Addr()) {
			return false, nil
		}
	}
	return true, nil
}

// socketAddress reads an address of /proc/net/tcp, whose words are little-endian.
func socketAddress(text string) netip.AddrPort {
	digits, portDigits, _ := strings.Cut(text, ":")
	raw, _ := hex.DecodeString(digits)
	for i := 0; i+4 <= len(raw); i += 4 {
		binary.BigEndian.PutUint32(raw[i:], binary.LittleEndian.Uint32(raw[i:]))
	}
	address, _ := netip.AddrFromSlice(raw)
	port, _ := strconv.ParseUint(portDigits, 16, 16)
	return netip.AddrPortFrom(address.Unmap(), uint16(port))
}

// addressesOf resolves names on the node.
func addressesOf(t *module.Context, hosts ...string) (addresses []netip.Addr, err error) {
	for _, host := range hosts {
		if address, err := netip.ParseAddr(host); err == nil {
			addresses = append(addresses, address.Unmap())
			continue
		}
		out, err := t.Probe(system.Command{Argv: []string{"getent", "ahosts", host}})
		if err != nil {
			return nil, err
		}
		if !out.OK() {
			return nil, module.Crashf("[Errno -2] Name or service not known: %s", host)
		}
		for word := range strings.FieldsSeq(string(out.Stdout)) {
			if address, err := netip.ParseAddr(word); err == nil {
				addresses = append(addresses, address.Unmap())
			}
		}
	}
	return addresses, nil
}
