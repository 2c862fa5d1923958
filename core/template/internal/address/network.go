// Package address has the IP and MAC address filters of ansible.utils.
package address

import (
	"math/big"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"shevek/core/template/internal/py"
	"shevek/core/value"
)

// network is an address with its prefix length, which is all its bits if none was given.
type network struct {
	netip.Prefix
	bare    bool // no length was written
	numeric bool // the address was written as a number
}

// parse reads an address or a network. A bare number is IPv4 if it fits, unless v6.
func parse(v value.Value, v6 bool) (n network, ok bool) {
	if _, isInt := v.(value.Int); !isInt && !py.IsString(v) || !py.Truth(v) {
		return n, false
	}
	host, length, hasLength := strings.Cut(py.Text(v), "/")
	addr, err := netip.ParseAddr(host)
	if number, isNumber := new(big.Int).SetString(host, 10); isNumber {
		addr, n.numeric = fromNumber(number, 32)
		if !n.numeric || v6 && !hasLength {
			addr, n.numeric = fromNumber(number, 128)
		}
	}
	if err != nil && !n.numeric || addr.Zone() != "" {
		return n, false
	}
	bits := addr.BitLen()
	n.bare = !hasLength
	if hasLength {
		bits = prefixLength(length, addr)
	}
	n.Prefix = netip.PrefixFrom(addr, bits)
	return n, n.IsValid()
}

// prefixLength reads a length, a netmask or a host mask. It returns -1 for anything else.
func prefixLength(text string, addr netip.Addr) int {
	if bits, err := strconv.Atoi(text); err == nil {
		return bits
	}
	mask, _ := netip.ParseAddr(text)
	for _, of := range [...]func(network) netip.Addr{network.netmask, network.hostmask} {
		for bits := range addr.BitLen() + 1 {
			if of(network{Prefix: netip.PrefixFrom(addr, bits)}) == mask {
				return bits
			}
		}
	}
	return -1
}

func number(a netip.Addr) *big.Int { return new(big.Int).SetBytes(a.AsSlice()) }

func fromNumber(n *big.Int, bits int) (netip.Addr, bool) {
	if n.Sign() < 0 || n.BitLen() > bits {
		return netip.Addr{}, false
	}
	return netip.AddrFromSlice(n.FillBytes(make([]byte, bits/8)))
}

// offset returns the address that is by after a, which is invalid if there is none.
func offset(a netip.Addr, by *big.Int) netip.Addr {
	moved, _ := fromNumber(new(big.Int).Add(number(a), by), a.BitLen())
	return moved
}

func powerOfTwo(n int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(n)) }

func (n network) hostBits() int { return n.Addr().BitLen() - n.Bits() }

func (n network) size() *big.Int { return powerOfTwo(n.hostBits()) }

func (n network) first() netip.Addr { return n.Masked().Addr() }

func (n network) last() netip.Addr { return offset(n.first(), number(n.hostmask())) }

func (n network) hostmask() netip.Addr {
	mask, _ := fromNumber(new(big.Int).Sub(n.size(), big.NewInt(1)), n.Addr().BitLen())
	return mask
}

func (n network) netmask() netip.Addr {
	mask, _ := fromNumber(new(big.Int).Sub(powerOfTwo(n.Addr().BitLen()), n.size()), n.Addr().BitLen())
	return mask
}

// isHost reports whether the address can be a host's, and not only the network's.
func (n network) isHost() bool { return n.hostBits() < 2 || n.Addr() != n.first() }

// usable returns the first and last address that a host may have.
func (n network) usable() (first, last netip.Addr) {
	if n.hostBits() < 2 {
		return n.first(), n.last()
	}
	return n.first().Next(), n.last().Prev()
}

// usableAt returns the address that is by after this one, if a host may have it.
func (n network) usableAt(by int) value.Value {
	first, last := n.usable()
	at := offset(n.Addr(), big.NewInt(int64(by)))
	return when(n.hostBits() > 0 && at.IsValid() && !at.Less(first) && !last.Less(at), at.String())
}

// nth counts from the start of the network, or if negative from its end.
func (n network) nth(i int) (netip.Addr, bool) {
	at := offset(n.first(), big.NewInt(int64(i)))
	if i < 0 {
		at = offset(n.last(), big.NewInt(int64(i+1)))
	}
	return at, n.Contains(at)
}

func (n network) covers(other network) bool {
	return n.Bits() <= other.Bits() && n.Contains(other.Addr())
}

func (n network) within(prefixes string) bool {
	return slices.ContainsFunc(strings.Fields(prefixes), func(p string) bool { return netip.MustParsePrefix(p).Contains(n.Addr()) })
}

// global follows IANA's registries of special-purpose addresses.
func (n network) global() bool {
	const (
		local = "0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 192.0.2.0/24 " +
			"192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 240.0.0.0/4 " +
			"::/127 ::ffff:0:0/96 64:ff9b:1::/48 100::/64 2001::/23 2001:db8::/32 2002::/16 fc00::/7 fe80::/10"
		exceptions = "192.0.0.9/32 192.0.0.10/32 2001:1::1/128 2001:1::2/128 2001:3::/32 2001:4:112::/48 2001:20::/28 2001:30::/28"
	)
	return !n.within(local) || n.within(exceptions)
}

// when returns text, or None.
func when(holds bool, text string) value.Value {
	if !holds {
		return py.None()
	}
	return py.Str(text)
}

// orFalse returns text, or False.
func orFalse(holds bool, text string) value.Value {
	return py.Or(py.Given(when(holds, text)), py.Bool(false))
}
