package network

import (
	"context"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/simutil"
)

// ipCommand is one run of ip, which only shows: it changes nothing.
type ipCommand struct {
	machine.Process
	own            machine.Addresses
	family         string // inet, inet6, or "" for both
	oneLine, brief bool
}

// device is a network interface, in the words of ip.
type device struct {
	name, flags, queue, state, link string
	addresses                       []string
}

func runIP(_ context.Context, p machine.Process) int {
	c := ipCommand{Process: p, own: p.Machine.Addresses()}
	args := p.Args[1:]
	for ; len(args) > 0 && strings.HasPrefix(args[0], "-"); args = args[1:] {
		switch args[0] {
		case "-4":
			c.family = "inet"
		case "-6":
			c.family = "inet6"
		case "-o", "-oneline", "--oneline":
			c.oneLine = true
		case "-br", "-brief", "--brief":
			c.brief = true
		default:
			return p.NotModelled()
		}
	}
	if len(args) == 0 || args[0] == "" {
		return p.NotModelled()
	}
	rest := args[1:]
	if len(rest) > 0 && simutil.OneOf(rest[0], "s sh show l ls list") && (rest[0] != "s" || args[0][0] != 'l') { // to link, s is set
		rest = rest[1:]
	}
	switch {
	case strings.HasPrefix("address", args[0]):
		return c.showDevices(rest, c.showAddresses)
	case strings.HasPrefix("link", args[0]) && !c.brief:
		return c.showDevices(rest, c.showLink)
	case strings.HasPrefix("route", args[0]) && !c.oneLine:
		return c.showRoutes(rest)
	}
	return p.NotModelled()
}

func (c ipCommand) devices() []device {
	return []device{
		{
			name: "lo", flags: "<LOOPBACK,UP,LOWER_UP> mtu 65536", queue: "noqueue", state: "UNKNOWN",
			link:      "link/loopback 00:00:00:00:00:00 brd 00:00:00:00:00:00",
			addresses: []string{"inet 127.0.0.1/8 scope host lo", "inet6 ::1/128 scope host "},
		},
		{
			name: "eth0", flags: "<BROADCAST,MULTICAST,UP,LOWER_UP> mtu 1500", queue: "fq_codel", state: "UP",
			link: "link/ether " + c.own.MAC.String() + " brd ff:ff:ff:ff:ff:ff",
			addresses: []string{
				"inet " + c.own.IPv4.String() + "/8 brd 10.255.255.255 scope global eth0",
				"inet6 " + c.own.IPv6.String() + "/64 scope global ",
				"inet6 " + c.own.LinkLocal.String() + "/64 scope link ",
			},
		},
	}
}

// showDevices takes [dev] NAME, up, and scope SCOPE.
func (c ipCommand) showDevices(words []string, show func(number int, d device)) int {
	words = simutil.Without(simutil.Without(words, "dev"), "up")
	scope := ""
	if i := slices.Index(words, "scope"); i >= 0 && i+1 < len(words) {
		scope = " scope " + words[i+1] + " "
		words = slices.Delete(words, i, i+2)
	}
	if len(words) > 1 || len(words) == 1 && simutil.OneOf(words[0], "add del flush set help primary secondary permanent dynamic") {
		return c.NotModelled()
	} else if len(words) == 1 && !simutil.OneOf(words[0], "lo eth0") {
		c.Doubt("the interfaces were taken to be lo and eth0, without " + words[0])
		return c.Complain(1, "Device %q does not exist.", words[0])
	}
	for i, d := range c.devices() {
		d.addresses = slices.DeleteFunc(d.addresses, func(address string) bool {
			return c.family != "" && !strings.HasPrefix(address, c.family+" ") || !strings.Contains(address, scope)
		})
		if len(d.addresses) > 0 && (len(words) == 0 || words[0] == d.name) {
			show(i+1, d)
		}
	}
	return 0
}

func (c ipCommand) lineBreak() string { return simutil.Pick(c.oneLine, `\`, "\n") }

func (d device) heading(number int, mode string) string {
	return fmt.Sprintf("%d: %s: %s qdisc %s state %s %sgroup default qlen 1000", number, d.name, d.flags, d.queue, d.state, mode)
}

func (c ipCommand) showLink(number int, d device) {
	c.Println(d.heading(number, "mode DEFAULT ") + c.lineBreak() + "    " + d.link)
}

func (c ipCommand) showAddresses(number int, d device) {
	if c.brief {
		prefixes := simutil.Collect(d.addresses, func(address string) string { return strings.Fields(address)[1] })
		c.Printf("%-16s %-14s %s \n", d.name, d.state, strings.Join(prefixes, " "))
		return
	}
	lead := ""
	if c.oneLine {
		lead = fmt.Sprintf("%d: %s", number, d.name)
	} else {
		c.Println(d.heading(number, "") + simutil.Pick(c.family == "", "\n    "+d.link, ""))
	}
	for _, address := range d.addresses {
		c.Println(lead + "    " + address + c.lineBreak() + "       valid_lft forever preferred_lft forever")
	}
}

func (c ipCommand) showRoutes(words []string) int {
	routes := []string{
		"default via " + machine.Gateway4 + " dev eth0 ",
		machine.Subnet4 + " dev eth0 proto kernel scope link src " + c.own.IPv4.String() + " ",
	}
	if c.family == "inet6" {
		routes = []string{
			machine.Subnet6 + " dev eth0 proto kernel metric 256 pref medium",
			"fe80::/64 dev eth0 proto kernel metric 256 pref medium",
			"default via " + machine.Gateway6 + " dev eth0 metric 1024 pref medium",
		}
	}
	switch query := strings.Join(words, " "); {
	case query == "":
	case query == "default":
		routes = slices.DeleteFunc(routes, func(route string) bool { return !strings.HasPrefix(route, "default") })
	case query == "table all type local" && c.family == "":
		routes = c.localRoutes()
	case len(words) == 2 && words[0] == "get":
		return c.showRouteTo(words[1])
	default:
		return c.NotModelled()
	}
	return c.Print(simutil.JoinLines(routes))
}

func (c ipCommand) localRoutes() []string {
	const (
		four = "local %s dev %s table local proto kernel scope host src %s "
		six  = "local %s dev %s table local proto kernel metric 0 pref medium"
	)
	return []string{
		fmt.Sprintf(four, c.own.IPv4, "eth0", c.own.IPv4),
		fmt.Sprintf(four, "127.0.0.0/8", "lo", "127.0.0.1"),
		fmt.Sprintf(four, "127.0.0.1", "lo", "127.0.0.1"),
		fmt.Sprintf(six, "::1", "lo"),
		fmt.Sprintf(six, c.own.IPv6, "eth0"),
		fmt.Sprintf(six, c.own.LinkLocal, "eth0"),
	}
}

func (c ipCommand) showRouteTo(destination string) int {
	if simutil.IsID(destination) { // ip fills in the rest
		destination += ".0.0.0"
	}
	to, err := netip.ParseAddr(destination)
	via := func(subnet, gateway string) string {
		return simutil.Pick(netip.MustParsePrefix(subnet).Contains(to), "", "via "+gateway+" ")
	}
	switch {
	case err != nil || !to.IsGlobalUnicast() || to == c.own.IPv4 || to == c.own.IPv6:
		return c.NotModelled()
	case to.Is4():
		return c.Println(fmt.Sprintf("%s %sdev eth0 src %s uid %d \n    cache ", to, via(machine.Subnet4, machine.Gateway4), c.own.IPv4, c.FS.UID))
	}
	return c.Println(fmt.Sprintf("%s from :: %sdev eth0 src %s metric 1024 pref medium", to, via(machine.Subnet6, machine.Gateway6), c.own.IPv6))
}
