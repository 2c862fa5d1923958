package address

import (
	"net/netip"

	"shevek/core/template/internal/py"
	"shevek/core/value"
)

// Tests returns the tests by their short names. They are stricter than the filters:
// a network has no host bits, and a number is not an address.
func Tests() map[string]func(value.Value) bool {
	test := func(version int, networks bool) func(value.Value) bool {
		return func(in value.Value) bool {
			if scoped, err := netip.ParseAddr(py.Text(in)); err == nil && scoped.Zone() != "" {
				return version != 4
			}
			n, ok := parse(in, false)
			if !ok || n.numeric || version != 0 && n.Addr().Is4() != (version == 4) {
				return false
			}
			return n.bare || networks && n.Masked() == n.Prefix
		}
	}
	return map[string]func(value.Value) bool{
		"ip": test(0, true), "ipv4": test(4, true), "ipv6": test(6, true),
		"ip_address": test(0, false), "ipv4_address": test(4, false), "ipv6_address": test(6, false),
	}
}
