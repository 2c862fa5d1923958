package system

import (
	"cmp"
	"encoding/binary"
	"errors"
	"net/netip"
	"slices"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// readNetwork asks the kernel what ip would, or returns nil if it will not say.
func readNetwork() *Network {
	fd, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_RAW|unix.SOCK_CLOEXEC, unix.NETLINK_ROUTE)
	if err != nil {
		return nil
	}
	defer unix.Close(fd)
	// With this, Linux 4.20 and later sends only the routes that are asked for, and not a router's million.
	_ = unix.SetsockoptInt(fd, unix.SOL_NETLINK, unix.NETLINK_GET_STRICT_CHK, 1)
	k := &routing{fd: fd, buf: make([]byte, 64<<10), devices: map[uint32]string{}}
	n := &Network{}
	if errors.Join(k.readDevices(), k.readAddresses(n), k.readLocal(n, unix.AF_INET), k.readLocal(n, unix.AF_INET6)) != nil {
		return nil
	}
	n.Default4 = k.routeTo(unix.AF_INET, Public4)
	n.Default6 = k.routeTo(unix.AF_INET6, Public6)
	return n
}

// routing is a netlink socket for the kernel's routing tables.
type routing struct {
	fd      int
	buf     []byte
	devices map[uint32]string // names by index
}

// attributes is what follows the header of a message, by type.
type attributes map[uint16][]byte

func (a attributes) ip(kind uint16) string {
	if addr, ok := netip.AddrFromSlice(a[kind]); ok {
		return addr.String()
	}
	return ""
}

// ask sends a request, and passes on each message of the reply while it is in the buffer.
func (k *routing) ask(kind, flags uint16, body []byte, each func(header []byte, a attributes)) error {
	request, _ := binary.Append(nil, binary.NativeEndian, unix.NlMsghdr{Len: uint32(unix.NLMSG_HDRLEN + len(body)), Type: kind, Flags: unix.NLM_F_REQUEST | flags})
	if err := unix.Sendto(k.fd, append(request, body...), 0, &unix.SockaddrNetlink{Family: unix.AF_NETLINK}); err != nil {
		return err
	}
	headerSize := map[uint16]int{unix.RTM_GETLINK: unix.SizeofIfInfomsg, unix.RTM_GETADDR: unix.SizeofIfAddrmsg, unix.RTM_GETROUTE: unix.SizeofRtMsg}[kind]
	for {
		size, err := unix.Read(k.fd, k.buf)
		if err != nil {
			return err
		}
		messages, err := syscall.ParseNetlinkMessage(k.buf[:size])
		if err != nil {
			return err
		}
		for _, m := range messages {
			if m.Header.Type == unix.NLMSG_DONE {
				return nil
			}
			attrs, err := syscall.ParseNetlinkRouteAttr(&m)
			if err != nil || len(m.Data) < headerSize { // as for the kernel's refusal
				return unix.EINVAL
			}
			byType := attributes{}
			for _, attr := range attrs {
				byType[attr.Attr.Type] = attr.Value
			}
			each(m.Data[:headerSize], byType)
		}
		if flags&unix.NLM_F_DUMP == 0 {
			return nil
		}
	}
}

func (k *routing) readDevices() error {
	return k.ask(unix.RTM_GETLINK, unix.NLM_F_DUMP, make([]byte, unix.SizeofIfInfomsg), func(header []byte, a attributes) {
		k.devices[binary.NativeEndian.Uint32(header[4:])] = unix.ByteSliceToString(a[unix.IFLA_IFNAME])
	})
}

func (k *routing) readAddresses(n *Network) error {
	scopes := map[byte]string{
		unix.RT_SCOPE_UNIVERSE: "global", unix.RT_SCOPE_SITE: "site", unix.RT_SCOPE_LINK: "link", unix.RT_SCOPE_HOST: "host", unix.RT_SCOPE_NOWHERE: "nowhere",
	}
	indexes := map[string]uint32{}
	err := k.ask(unix.RTM_GETADDR, unix.NLM_F_DUMP, make([]byte, unix.SizeofIfAddrmsg), func(header []byte, a attributes) {
		family := header[0]
		bits := header[1]
		flags := header[2]
		scope := header[3]
		index := binary.NativeEndian.Uint32(header[4:])
		if family != unix.AF_INET && family != unix.AF_INET6 {
			return
		}
		address := Address{
			Device: k.devices[index], Label: cmp.Or(unix.ByteSliceToString(a[unix.IFA_LABEL]), k.devices[index]),
			IP: cmp.Or(a.ip(unix.IFA_LOCAL), a.ip(unix.IFA_ADDRESS)), Bits: int(bits), Broadcast: a.ip(unix.IFA_BROADCAST),
			Scope: cmp.Or(scopes[scope], strconv.Itoa(int(scope))), Secondary: family == unix.AF_INET && flags&unix.IFA_F_SECONDARY != 0,
		}
		if peer := a.ip(unix.IFA_ADDRESS); peer != address.IP {
			address.Peer = peer
		}
		n.Addresses = append(n.Addresses, address)
		indexes[address.Device] = index
	})
	slices.SortStableFunc(n.Addresses, func(a, b Address) int { return cmp.Compare(indexes[a.Device], indexes[b.Device]) })
	return err
}

func (k *routing) readLocal(n *Network, family byte) error {
	request, _ := binary.Append(nil, binary.NativeEndian, unix.RtMsg{Family: family, Type: unix.RTN_LOCAL})
	return k.ask(unix.RTM_GETROUTE, unix.NLM_F_DUMP, request, func(header []byte, a attributes) {
		bits := int(header[1])
		kind := header[7]
		switch to := a.ip(unix.RTA_DST); {
		case header[0] != family || kind != unix.RTN_LOCAL:
		case to == "":
			n.Local = append(n.Local, "default")
		case bits == 8*len(a[unix.RTA_DST]):
			n.Local = append(n.Local, to)
		default:
			n.Local = append(n.Local, to+"/"+strconv.Itoa(bits))
		}
	})
}

func (k *routing) routeTo(family byte, address string) (r Route) {
	to := netip.MustParseAddr(address).AsSlice()
	request, _ := binary.Append(nil, binary.NativeEndian, unix.RtMsg{Family: family, Dst_len: uint8(8 * len(to))})
	request, _ = binary.Append(request, binary.NativeEndian, unix.RtAttr{Len: uint16(unix.SizeofRtAttr + len(to)), Type: unix.RTA_DST})
	// A refusal means that there is no route.
	_ = k.ask(unix.RTM_GETROUTE, 0, append(request, to...), func(header []byte, a attributes) {
		if header[7] != unix.RTN_UNICAST {
			return
		}
		r.Gateway = a.ip(unix.RTA_GATEWAY)
		r.Source = a.ip(unix.RTA_PREFSRC)
		if index := a[unix.RTA_OIF]; len(index) == 4 {
			r.Device = k.devices[binary.NativeEndian.Uint32(index)]
		}
	})
	return r
}
