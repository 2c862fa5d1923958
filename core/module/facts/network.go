package facts

import (
	"cmp"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"shevek/core/module"
	"shevek/core/module/argspec"
	"shevek/core/module/internal/strs"
	"shevek/core/python/ospath"
	"shevek/core/system"
	"shevek/core/value"
)

func dnsFacts(s *Collector) {
	dns := &value.Map{}
	for line := range strings.Lines(s.text("/etc/resolv.conf")) {
		words := strings.Fields(line)
		if len(words) < 2 {
			continue
		}
		key := words[0]
		rest := words[1:]
		switch key {
		case "nameserver":
			dns.Set("nameservers", value.Strs(append(value.Texts(argspec.Get(dns, "nameservers")), rest...)))
		case "domain":
			dns.Set(key, value.Str(rest[0]))
		case "search", "sortlist":
			dns.Set(key, value.Strs(rest))
		case "options":
			options := &value.Map{}
			for _, option := range rest {
				name, setting, ok := strings.Cut(option, ":")
				options.Set(name, value.Bool(true))
				if ok {
					options.Set(name, value.Str(setting))
				}
			}
			dns.Set(key, options)
		}
	}
	s.set("dns", dns)
}

// network is the interfaces and addresses of a node, being read.
type network struct {
	interfaces *value.Map
	default4   *value.Map
	default6   *value.Map
	all4, all6 []string
}

const netDir = "/sys/class/net/"

func networkFacts(s *Collector) {
	interfaces := readInterfaces(s)
	if s.program("ip") == "" { // as in Ansible, though the agent needs none
		return
	}
	known := s.network
	if known == nil {
		known = askIP(s)
	}
	n := network{interfaces: interfaces, default4: routeFields(known.Default4), default6: routeFields(known.Default6)}
	for _, address := range known.Addresses {
		if strings.Contains(address.IP, ":") {
			n.addIPv6(address)
		} else {
			n.addIPv4(address)
		}
	}
	var names []string
	for name, facts := range n.interfaces.All() {
		name = strings.ReplaceAll(name, ":", "_")
		names = append(names, name)
		s.set(name, facts)
	}
	s.set("interfaces", names, "default_ipv4", n.default4, "default_ipv6", n.default6, "all_ipv4_addresses", n.all4,
		"all_ipv6_addresses", n.all6, "locally_reachable_ips", reachable(known.Local))
}

func readInterfaces(s *Collector) *value.Map {
	attributes := map[string]string{}
	for _, name := range []string{"address", "mtu", "operstate", "type", "speed", "flags", "bridge/bridge_id", "bridge/stp_state", "bonding/slaves", "bonding/mode",
		"bonding/miimon", "bonding/lacp_rate", "bonding/primary", "bonding/all_slaves_active", "bonding_slave/perm_hwaddr"} {
		for _, file := range s.textsOf(netDir + "*/" + name) {
			attributes[file.Path] = strings.TrimSpace(file.Data)
		}
	}
	adapterFacts(s, "") // so that its first questions join this batch
	ports := s.glob(netDir + "*/brif/*")
	interfaces := &value.Map{}
	for _, dir := range s.glob(netDir + "*/") {
		name := ospath.Base(strings.TrimSuffix(dir, "/"))
		at := func(attribute string) string { return attributes[dir+attribute] }
		facts := module.Fields("device", name)
		if mac := at("address"); mac != "" && mac != "00:00:00:00:00:00" {
			facts.Set("macaddress", value.Str(mac))
		}
		kinds := map[string]string{"1": "ether", "32": "infiniband", "512": "ppp", "772": "loopback", "65534": "tunnel"}
		facts.Update(module.Fields("mtu", strs.Number(at("mtu")), "active", at("operstate") != "down", "type", cmp.Or(kinds[at("type")], "unknown")))
		if id := at("bridge/bridge_id"); id != "" {
			var members []string
			for _, port := range ports {
				if strings.HasPrefix(port, dir) {
					members = append(members, ospath.Base(port))
				}
			}
			facts.Update(module.Fields("type", "bridge", "interfaces", members, "id", id, "stp", at("bridge/stp_state") == "1"))
		}
		if mode := strings.Fields(at("bonding/mode")); len(mode) > 0 {
			facts.Update(module.Fields("type", "bonding", "slaves", strings.Fields(at("bonding/slaves")), "mode", mode[0], "miimon", at("bonding/miimon"),
				"lacp_rate", strs.First(strings.Fields(at("bonding/lacp_rate")))))
		}
		if primary := at("bonding/primary"); primary != "" {
			facts.Update(module.Fields("primary", primary, "all_slaves_active", at("bonding/all_slaves_active") == "1"))
		}
		if mac := at("bonding_slave/perm_hwaddr"); mac != "" {
			facts.Set("perm_macaddress", value.Str(mac))
		}
		facts.Update(adapterFacts(s, name))
		if at("speed") != "" {
			facts.Set("speed", value.NewInt(strs.Number(at("speed"))))
		}
		flags, _ := value.ParseInt(strings.TrimPrefix(at("flags"), "0x"), 16)
		bits, _ := flags.Int64()
		interfaces.Set(name, facts.Set("promisc", value.Bool(bits&0x100 != 0)))
	}
	return interfaces
}

// adapterFacts tells of the hardware behind an interface, and of what ethtool says.
func adapterFacts(s *Collector, name string) *value.Map {
	facts := &value.Map{}
	for _, link := range [][2]string{{"module", "/device/driver/module"}, {"pciid", "/device"}} {
		if path := netDir + name + link[1]; slices.Contains(s.glob(netDir+"*"+link[1]), path) {
			facts.Set(link[0], value.Str(ospath.Base(s.file("stat", system.PathQuery{Path: path}).Link)))
		}
	}
	if s.program("ethtool") == "" || name == "" {
		return facts
	}
	if out := s.output(module.CLocaleCommand("ethtool", "-k", name)); out.OK() {
		features := &value.Map{}
		for _, line := range strs.Lines(string(out.Stdout)) {
			if feature, state, ok := strings.Cut(strings.TrimSpace(line), ": "); ok {
				features.Set(strings.ReplaceAll(feature, "-", "_"), value.Str(state))
			}
		}
		facts.Set("features", features)
	}
	if out := s.output(module.CLocaleCommand("ethtool", "-T", name)); out.OK() {
		named := func(prefix string) (names []string) {
			for _, rest := range strings.Split(string(out.Stdout), prefix)[1:] {
				names = append(names, strings.ToLower(strings.TrimSuffix(strs.First(strings.Fields(rest)), ")")))
			}
			return names
		}
		facts.Update(module.Fields("timestamping", named("SOF_TIMESTAMPING_"), "hw_timestamp_filters", named("HWTSTAMP_FILTER_")))
		if index, ok := value.ParseInt(strs.Settings(string(out.Stdout), ":")["PTP Hardware Clock"], 10); ok {
			facts.Set("phc_index", index)
		}
	}
	return facts
}

func routeFields(r system.Route) *value.Map {
	route := &value.Map{}
	for _, pair := range [][2]string{{"gateway", r.Gateway}, {"interface", r.Device}, {"address", r.Source}} {
		if pair[1] != "" {
			route.Set(pair[0], value.Str(pair[1]))
		}
	}
	return route
}

func (n *network) named(name string) *value.Map {
	if !n.interfaces.Has(name) {
		n.interfaces.Set(name, &value.Map{})
	}
	return argspec.Get(n.interfaces, name).(*value.Map)
}

func appendTo(m *value.Map, key string, item value.Value) {
	m.Set(key, value.NewList(append(value.Items(argspec.Get(m, key)), item)...))
}

// link returns what the default route's facts repeat of its interface.
func (n *network) link(device string) *value.Map {
	facts := n.named(device)
	return module.Fields("macaddress", argspec.Text(facts, "macaddress"), "mtu", argspec.Get(facts, "mtu"), "type", cmp.Or(argspec.Text(facts, "type"), "unknown"))
}

func (n *network) addIPv4(a system.Address) {
	if a.Peer != "" { // to Ansible, the prefix is the peer's alone
		a.Bits = 32
	}
	prefix, err := netip.ParsePrefix(a.IP + "/" + strconv.Itoa(a.Bits))
	if err != nil {
		return
	}
	entry := module.Fields("address", a.IP, "broadcast", a.Broadcast, "netmask", net.IP(net.CIDRMask(a.Bits, 32)).String(),
		"network", prefix.Masked().Addr().String(), "prefix", strconv.Itoa(a.Bits))
	if labelled := n.named(a.Label); !a.Secondary && !labelled.Has("ipv4") {
		labelled.Set("ipv4", entry)
	} else {
		appendTo(labelled, "ipv4_secondaries", entry)
		if a.Secondary && a.Label != a.Device {
			appendTo(n.named(a.Device), "ipv4_secondaries", entry)
		}
	}
	if argspec.Text(n.default4, "address") == a.IP {
		n.default4.Update(entry).Update(n.link(a.Device)).Set("alias", value.Str(a.Label))
	}
	if !strings.HasPrefix(a.IP, "127.") {
		n.all4 = append(n.all4, a.IP)
	}
}

func (n *network) addIPv6(a system.Address) {
	entry := module.Fields("address", a.IP, "prefix", strconv.Itoa(a.Bits), "scope", a.Scope)
	appendTo(n.named(a.Device), "ipv6", entry)
	if argspec.Text(n.default6, "address") == a.IP {
		n.default6.Update(entry).Update(n.link(a.Device))
	}
	if a.IP != "::1" {
		n.all6 = append(n.all6, a.IP)
	}
}

func reachable(destinations []string) *value.Map {
	var four, six []string
	for _, to := range destinations {
		switch {
		case slices.Contains(four, to) || slices.Contains(six, to):
		case strings.Contains(to, ":"):
			six = append(six, to)
		default:
			four = append(four, to)
		}
	}
	return module.Fields("ipv4", four, "ipv6", six)
}
