package address

import (
	"encoding/hex"
	"fmt"
	"math/big"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"shevek/core/template/internal/py"
	"shevek/core/value"
)

// subject is a network together with how it was written.
type subject struct {
	network
	written string
}

// Query is the ipaddr filter. version is 4 or 6 to take only that kind, or 0.
func Query(in, query value.Value, version int) value.Value {
	if py.IsList(checked(in)) {
		results := py.Map(py.Items(in), func(item value.Value) value.Value { return queryOne(item, query, version) })
		return py.List(slices.DeleteFunc(results, func(v value.Value) bool { return !py.Truth(v) }))
	}
	return queryOne(in, query, version)
}

func checked(in value.Value) value.Value {
	if _, isInteger := py.Integer(in); !isInteger && !py.IsString(in) && !py.IsList(in) {
		py.Fail("expected an address or a list of addresses, not %s", in.Type())
	}
	return in
}

func queryOne(in, query value.Value, version int) value.Value {
	n, ok := parse(in, version == 6)
	if !ok || version != 0 && n.Addr().Is4() != (version == 4) {
		return py.Bool(false)
	}
	s := subject{n, py.Text(in)}
	name := py.Text(query)
	if n.numeric {
		s.written = n.String()
	}
	if i, err := strconv.Atoi(name); err == nil {
		if n.hostBits() > 0 {
			at, ok := n.nth(i)
			return orFalse(ok, netip.PrefixFrom(at, n.Bits()).String())
		}
		name = ""
	}
	for _, answer := range [...]func(string) value.Value{s.part, s.property, s.usablePart, s.converted} {
		if v := answer(name); v != nil {
			return v
		}
	}
	outer, ok := parse(query, false)
	if !ok {
		py.Fail("unknown filter type: %s", query)
	}
	return when(outer.covers(n), s.written)
}

func (s subject) part(name string) value.Value {
	addr := s.Addr().String()
	switch name {
	case "":
		if s.bare {
			return py.Str(addr)
		}
		return py.Str(s.String())
	case "address", "ip":
		return when(s.isHost() || s.Addr().Is6(), addr)
	case "address/prefix", "host/prefix", "gateway", "gw", "hostnet", "router":
		return orFalse(s.hostBits() < 2 || s.isHost() && s.Addr() != s.last(), s.String())
	case "host":
		return when(s.isHost(), s.String())
	case "ip/prefix":
		return when(s.hostBits() > 0 && s.isHost(), s.String())
	case "ip_netmask":
		return when(s.hostBits() > 0 && s.isHost(), addr+" "+s.netmask().String())
	case "cidr":
		return py.Str(s.String())
	case "broadcast":
		return when(s.hostBits() > 1, s.last().String())
	case "net":
		return when(s.hostBits() > 0 && s.Addr() == s.first(), s.String())
	case "network", "network_id":
		return py.Str(s.first().String())
	case "network/prefix", "subnet":
		return py.Str(s.Masked().String())
	case "netmask":
		return py.Str(s.netmask().String())
	case "hostmask", "wildcard":
		return py.Str(s.hostmask().String())
	case "network_netmask":
		return py.Str(s.first().String() + " " + s.netmask().String())
	case "network_wildcard":
		return py.Str(s.first().String() + " " + s.hostmask().String())
	}
	return nil
}

func (s subject) property(name string) value.Value {
	multicast := s.within("224.0.0.0/4 ff00::/8")
	switch name {
	case "bool":
		return py.Bool(true)
	case "prefix":
		return py.Int(s.Bits())
	case "size":
		return value.NewBigInt(s.size())
	case "version":
		return py.Int(map[bool]int{true: 4, false: 6}[s.Addr().Is4()])
	case "type":
		return py.Or(py.Given(when(s.hostBits() > 0 && s.Addr() == s.first(), "network")), py.Str("address"))
	case "link-local":
		return when(s.within("169.254.0.0/16 fe80::/10"), s.written)
	case "lo", "loopback":
		return when(s.within("127.0.0.0/8 ::1/128"), s.written)
	case "multicast", "unicast":
		return when(multicast == (name == "multicast"), s.written)
	case "private":
		return when(!s.global(), s.written)
	case "public":
		return when(s.global() && !multicast, s.written)
	}
	return nil
}

func (s subject) usablePart(name string) value.Value {
	first, last := s.usable()
	if name == "size_usable" {
		count := new(big.Int).Sub(number(last), number(first))
		return value.NewBigInt(count.Add(count, big.NewInt(int64(min(s.hostBits(), 1)))))
	}
	if s.bare && (name == "peer" || strings.HasSuffix(name, "_usable")) {
		py.Fail("Not a network address")
	}
	switch name {
	case "first_usable":
		return when(s.hostBits() > 0, first.String())
	case "last_usable":
		return when(s.hostBits() > 0, last.String())
	case "range_usable":
		return when(s.hostBits() > 0, first.String()+"-"+last.String())
	case "next_usable":
		return s.usableAt(1)
	case "previous_usable":
		return s.usableAt(-1)
	case "peer":
		if first.Next() != last || s.Addr() != first && s.Addr() != last {
			py.Fail("Not a host of a point-to-point network")
		}
		return py.Str(map[netip.Addr]netip.Addr{first: last, last: first}[s.Addr()].String())
	}
	return nil
}

func (s subject) converted(name string) value.Value {
	addr := s.Addr()
	octets := s.Addr().AsSlice()
	length := ""
	if !s.bare {
		length = "/" + strconv.Itoa(s.Bits())
	}
	switch {
	case name == "int" && s.bare:
		return value.NewBigInt(number(addr))
	case name == "int":
		return py.Str(number(addr).String() + length)
	case name == "wrap" && addr.Is6():
		return py.Str("[" + addr.String() + "]" + length)
	case name == "ipv4" && addr.Is6():
		inner := netip.PrefixFrom(netip.AddrFrom4([4]byte(octets[12:])), s.Bits()-96)
		return orFalse(s.within("::/96 ::ffff:0:0/96") && inner.IsValid(), inner.String())
	case name == "ipv6" && addr.Is4():
		return py.Str(netip.PrefixFrom(netip.AddrFrom16(addr.As16()), s.Bits()+96).String())
	case name == "wrap" || name == "ipv4" || name == "ipv6":
		return py.Str(s.written)
	case name == "6to4" && addr.Is4():
		usable := (s.hostBits() == 0 || addr != s.first()) && !addr.IsMulticast()
		return orFalse(usable, fmt.Sprintf("2002:%x:%x::1/48", octets[:2], octets[2:]))
	case name == "6to4":
		return orFalse(s.within("2002::/16"), s.written)
	case name == "revdns":
		return py.Str(reverseName(addr))
	}
	return nil
}

func reverseName(addr netip.Addr) string {
	labels := strings.Split(addr.String(), ".")
	zone := ".in-addr.arpa."
	if addr.Is6() {
		labels = py.Chars(hex.EncodeToString(addr.AsSlice()))
		zone = ".ip6.arpa."
	}
	slices.Reverse(labels)
	return strings.Join(labels, ".") + zone
}
