package address

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"math/big"
	"net/netip"
	"slices"
	"strings"

	"shevek/core/python"
	"shevek/core/template/internal/py"
	"shevek/core/value"
)

// Filter is a filter that needs nothing but its arguments.
type Filter = func(a py.Args, in value.Value) value.Value

// Filters returns the filters by their short names.
func Filters() map[string]Filter {
	version := func(n int) Filter {
		return func(a py.Args, in value.Value) value.Value {
			return Query(in, py.Or(a.Bind("query?")[0], py.Str("")), n)
		}
	}
	return map[string]Filter{
		"ipaddr": version(0), "ipv4": version(4), "ipv6": version(6), "ipwrap": wrap,
		"ipsubnet": onNetwork(subnet), "nthhost": onNetwork(nthHost), "slaac": onNetwork(slaac),
		"next_nth_usable":     onNetwork(func(a py.Args, n network) value.Value { return n.usableAt(py.AsInt(a.Bind("offset")[0])) }),
		"previous_nth_usable": onNetwork(func(a py.Args, n network) value.Value { return n.usableAt(-py.AsInt(a.Bind("offset")[0])) }),
		"network_in_network":  onNetwork(holds(func(n network) (netip.Addr, netip.Addr) { return n.first(), n.last() })),
		"network_in_usable":   onNetwork(holds(network.usable)),
		"ipmath":              add, "ip4_hex": inHex, "cidr_merge": merge, "reduce_on_network": reduce, "usable_range": everyAddress,
		"hwaddr": hardware, "macaddr": hardware,
	}
}

// onNetwork makes a filter whose result is False if its input is not an address.
func onNetwork(run func(py.Args, network) value.Value) Filter {
	return func(a py.Args, in value.Value) value.Value {
		if n, ok := parse(in, false); ok {
			return run(a, n)
		}
		return py.Bool(false)
	}
}

func must(v value.Value) network {
	n, ok := parse(v, false)
	if !ok {
		py.Fail("%s is not a valid IP address or network", v)
	}
	return n
}

func wrap(a py.Args, in value.Value) value.Value {
	query := py.Or(a.Bind("query?")[0], py.Str(""))
	one := func(item value.Value) value.Value {
		if py.Truth(queryOne(item, query, 0)) {
			return queryOne(queryOne(item, py.Str(""), 0), py.Str("wrap"), 0)
		}
		return item
	}
	if py.IsList(checked(in)) {
		return py.List(py.Map(py.Items(in), one))
	}
	return one(in)
}

func subnet(a py.Args, n network) value.Value {
	p := a.Bind("query?", "index?")
	if !py.Flag(p[0], false) {
		return py.Str(n.Masked().String())
	}
	if strings.ContainsAny(py.Text(p[0]), ".:") {
		outer := must(p[0])
		if !outer.covers(n) {
			py.Fail("%s is not in the subnet %s", python.Data(n.String()), p[0])
		}
		place := new(big.Int).Sub(number(n.first()), number(outer.first()))
		return py.Str(place.Add(place.Rsh(place, uint(n.hostBits())), big.NewInt(1)).String())
	}
	bits := py.AsInt(py.ToInt(p[0]))
	width := n.Addr().BitLen()
	index := py.AsInt(py.ToInt(py.Or(p[1], py.Int(0))))
	switch {
	case bits < 0 || bits > width:
		return py.Bool(false)
	case n.hostBits() == 0: // one of the networks around the address, from the largest
		length, ok := py.Subscript(py.Range{Start: bits, Stop: width, Step: 1}, py.Int(index))
		if !ok && p[1] == nil {
			py.Fail("Requested subnet size of %d is invalid", bits)
		}
		return orFalse(ok, netip.PrefixFrom(n.Addr(), py.IntOr(length, 0)).Masked().String())
	case bits < n.Bits() && p[1] == nil:
		py.Fail("Requested subnet size of %d is invalid", bits)
	case bits < n.Bits():
		return orFalse(index == 0, netip.PrefixFrom(n.first(), bits).String())
	case p[1] == nil:
		return py.Str(powerOfTwo(bits - n.Bits()).String())
	}
	by := new(big.Int).Lsh(big.NewInt(int64(index)), uint(width-bits))
	if index < 0 {
		by.Add(by, n.size())
	}
	start := offset(n.first(), by)
	return orFalse(n.Contains(start), netip.PrefixFrom(start, bits).String())
}

func nthHost(a py.Args, n network) value.Value {
	at, ok := n.nth(py.AsInt(py.ToInt(a.Bind("query")[0])))
	return orFalse(ok, at.String())
}

func holds(span func(network) (first, last netip.Addr)) func(py.Args, network) value.Value {
	return func(a py.Args, n network) value.Value {
		inner, ok := parse(a.Bind("test")[0], false)
		first, last := span(n)
		return py.Bool(ok && !inner.first().Less(first) && !last.Less(inner.last()))
	}
}

func add(a py.Args, in value.Value) value.Value {
	amount, ok := py.Integer(a.Bind("amount")[0])
	moved := offset(must(in).Addr(), amount.Big())
	if !ok || !moved.IsValid() {
		py.Fail("the amount must be an integer that leads to a valid address")
	}
	return py.Str(moved.String())
}

func inHex(a py.Args, in value.Value) value.Value {
	n := must(in)
	if !n.bare || !n.Addr().Is4() {
		py.Fail("%s is not an IPv4 address", in)
	}
	octets := py.Map(n.Addr().AsSlice(), func(b byte) string { return fmt.Sprintf("%02x", b) })
	return py.Str(strings.Join(octets, py.StringOr(a.Bind("delimiter?")[0], "")))
}

func reduce(a py.Args, in value.Value) value.Value {
	outer := must(a.Bind("network")[0])
	return py.List(slices.DeleteFunc(slices.Clone(py.Items(in)), func(item value.Value) bool {
		n, ok := parse(item, false)
		return !ok || !outer.covers(n)
	}))
}

func everyAddress(a py.Args, in value.Value) value.Value {
	a.Bind()
	n := must(in)
	if n.Addr() != n.first() {
		py.Fail("%s has host bits set", in)
	}
	py.CheckItems(1 << min(n.hostBits(), 32))
	var all []string
	for at := n.first(); n.Contains(at); at = at.Next() {
		all = append(all, at.String())
	}
	return value.NewMap(2).Set("usable_ips", value.Strs(all)).Set("number_of_ips", py.Int(len(all)))
}

func (n network) parent() network {
	return network{Prefix: netip.PrefixFrom(n.Addr(), n.Bits()-1).Masked()}
}

func merge(a py.Args, in value.Value) value.Value {
	networks := py.Map(py.Items(in), must)
	slices.SortFunc(networks, func(x, y network) int { return cmp.Or(x.first().Compare(y.first()), x.Bits()-y.Bits()) })
	switch action := py.StringOr(a.Bind("action?")[0], "merge"); action {
	case "span":
		return span(networks)
	case "merge":
	default:
		py.Fail("cidr_merge: invalid action %s", py.Str(action))
	}
	var merged []network
	for _, n := range networks {
		if len(merged) > 0 && merged[len(merged)-1].covers(n) {
			continue
		}
		for len(merged) > 0 && merged[len(merged)-1].parent() == n.parent() && n.Bits() > 0 {
			merged = merged[:len(merged)-1]
			n = n.parent()
		}
		merged = append(merged, n)
	}
	return value.Strs(py.Map(merged, func(n network) string { return n.Masked().String() }))
}

func span(networks []network) value.Value {
	if len(networks) == 0 {
		return py.None()
	}
	whole := networks[0]
	for _, n := range networks {
		for !whole.covers(n) {
			if whole.Bits() == 0 {
				py.Fail("cidr_merge cannot span IPv4 and IPv6 addresses")
			}
			whole = whole.parent()
		}
	}
	return py.Str(whole.String())
}

// parseMAC returns the six octets of a hardware address in any usual notation, or nil.
func parseMAC(v value.Value) []byte {
	groups := strings.FieldsFunc(py.Text(v), func(r rune) bool { return strings.ContainsRune(":-.", r) })
	digits := strings.Join(py.Map(groups, func(group string) string {
		if len(groups) < 3 {
			return group
		}
		return py.Pad(group, 12/len(groups), "0", '>')
	}), "")
	octets, err := hex.DecodeString(digits)
	if err != nil || len(octets) != 6 || len(groups) == 4 || len(groups) > 6 {
		return nil
	}
	return octets
}

func hardware(a py.Args, in value.Value) value.Value {
	query := py.StringOr(a.Bind("query?")[0], "")
	m := parseMAC(in)
	switch {
	case m == nil && (query == "" || query == "bool"):
		return py.None()
	case m == nil:
		py.Fail("not a hardware address: %s", in)
	}
	pgsql := py.Str(fmt.Sprintf("%x:%x", m[:3], m[3:]))
	windows := py.Str(strings.ReplaceAll(fmt.Sprintf("% X", m), " ", "-"))
	found, ok := map[string]value.Value{
		"": in, "bool": py.Bool(true), "int": value.NewBigInt(new(big.Int).SetBytes(m)),
		"bare": py.Str(fmt.Sprintf("%X", m)), "cisco": py.Str(fmt.Sprintf("%x.%x.%x", m[:2], m[2:4], m[4:])),
		"linux": py.Str(strings.ReplaceAll(fmt.Sprintf("% x", m), " ", ":")),
		"unix":  py.Str(fmt.Sprintf("%x:%x:%x:%x:%x:%x", m[0], m[1], m[2], m[3], m[4], m[5])),
		"eui48": windows, "win": windows, "pgsql": pgsql, "postgresql": pgsql, "psql": pgsql,
	}[query]
	if !ok {
		py.Fail("unknown filter type: %s", py.Str(query))
	}
	return found
}

func slaac(a py.Args, n network) value.Value {
	m := parseMAC(a.Bind("query")[0])
	if m == nil || n.Addr().Is4() {
		return py.Bool(false)
	}
	const universal = 0x02
	id := new(big.Int).SetBytes([]byte{m[0] ^ universal, m[1], m[2], 0xff, 0xfe, m[3], m[4], m[5]})
	return py.Str(offset(n.first(), id).String())
}
