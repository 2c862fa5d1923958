package address

import (
	"net/netip"

	"shevek/core/template/internal/py"
	"shevek/core/value"
)

// Relations returns the tests that compare an address or a network with others, by their short names.
func Relations() map[string]Filter {
	pair := func(name string, holds func(a, b value.Value) bool) Filter {
		return func(a py.Args, in value.Value) value.Value { return py.Bool(holds(in, a.Bind(name)[0])) }
	}
	return map[string]Filter{
		"in_network": pair("network", isInside), "subnet_of": pair("network_b", isInside),
		"supernet_of":    pair("network_b", func(a, b value.Value) bool { return isInside(b, a) }),
		"in_any_network": pair("networks", func(a, b value.Value) bool { return countAround(a, b) > 0 }),
		"in_one_network": pair("networks", func(a, b value.Value) bool { return countAround(a, b) == 1 }),
	}
}

// strictNetwork reads an address, or a network with no host bits.
func strictNetwork(v value.Value) (network, bool) {
	n, ok := parse(v, false)
	return n, ok && !n.numeric && n.Masked() == n.Prefix
}

func isInside(inner, outer value.Value) bool {
	a, okA := strictNetwork(inner)
	b, okB := strictNetwork(outer)
	return okA && okB && b.covers(a)
}

func countAround(inner, networks value.Value) (count int) {
	if !py.IsList(networks) {
		py.Fail("expected a list of networks, not %s", networks.Type())
	}
	for _, outer := range py.Items(networks) {
		if isInside(inner, outer) {
			count++
		}
	}
	return count
}

var hardwareAddress = value.LazyRegexp(`(?i)^(([0-9a-f]{2}[:-]){5}[0-9a-f]{2}|([0-9a-f]{4}\.){2}[0-9a-f]{4}|[0-9a-f]{12})$`)

// KindTests returns the tests of what an address is for, by their short names.
func KindTests() map[string]func(value.Value) bool {
	kind := func(holds func(network) bool) func(value.Value) bool {
		return func(in value.Value) bool {
			n, ok := strictNetwork(in)
			return ok && n.bare && holds(n)
		}
	}
	mask := func(of func(network) netip.Addr) func(value.Value) bool {
		return func(in value.Value) bool {
			n, ok := parse(py.Str("0.0.0.0/"+py.Text(in)), false)
			return ok && py.Text(in) != "0.0.0.0" && of(n).String() == py.Text(in)
		}
	}
	return map[string]func(value.Value) bool{
		"loopback":     kind(func(n network) bool { return n.Addr().IsLoopback() }),
		"multicast":    kind(func(n network) bool { return n.Addr().IsMulticast() }),
		"unspecified":  kind(func(n network) bool { return n.Addr().IsUnspecified() }),
		"private":      kind(func(n network) bool { return !n.global() && !n.within("100.64.0.0/10") }),
		"public":       kind(network.global),
		"ipv4_netmask": mask(network.netmask), "ipv4_hostmask": mask(network.hostmask),
		"mac": func(in value.Value) bool { return hardwareAddress().MatchString(py.Text(in)) },
	}
}
