package module

import (
	"cmp"
	"net"
	"net/netip"
	"slices"
	"strings"

	"shevek/core/system"
	"shevek/core/value"
)

func dnsFacts(s *survey) {
	dns := &value.Map{}
	for line := range strings.Lines(s.text("/etc/resolv.conf")) {
		words := strings.Fields(line)
		if len(words) < 2 {
			continue
		}
		switch key, rest := words[0], words[1:]; key {
		case "nameserver":
			dns.Set("nameservers", value.Strs(append(value.Texts(get(dns, "nameservers")), rest...)))
		case "domain":
			dns.Set(key, value.Str(rest[0]))
		case "search", "sortlist":
			dns.Set(key, value.Strs(rest))
		case "options":
			options := &value.Map{}
			for _, option := range rest {
				name, setting, ok := strings.Cut(option, ":")
				if options.Set(name, value.Bool(true)); ok {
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

func networkFacts(s *survey) {
	// Asking for the route to a public address sends nothing; it is how Ansible
	// picks the default interface.
	n := network{
		interfaces: readInterfaces(s),
		default4:   parseRoute(s.stdout("ip", "-4", "route", "get", "8.8.8.8")),
		default6:   parseRoute(s.stdout("ip", "-6", "route", "get", "2404:6800:400a:800::1012")),
	}
	addresses, local := s.stdout("ip", "addr", "show"), s.stdout("ip", "route", "show", "table", "all", "type", "local")
	if s.program("ip") == "" {
		return
	}
	var device string
	for line := range strings.Lines(addresses) {
		switch words := strings.Fields(line); {
		case len(words) < 2:
		case line[0] != ' ':
			device, _, _ = strings.Cut(strings.TrimSuffix(words[1], ":"), "@")
		case words[0] == "inet":
			n.addIPv4(device, words)
		case words[0] == "inet6":
			n.addIPv6(device, words)
		}
	}
	var names []string
	for name, facts := range n.interfaces.All() {
		name = strings.ReplaceAll(name, ":", "_")
		names = append(names, name)
		s.set(name, facts)
	}
	s.set("interfaces", names, "default_ipv4", n.default4, "default_ipv6", n.default6, "all_ipv4_addresses", n.all4,
		"all_ipv6_addresses", n.all6, "locally_reachable_ips", reachable(local))
}

func readInterfaces(s *survey) *value.Map {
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
		name := baseName(strings.TrimSuffix(dir, "/"))
		at := func(attribute string) string { return attributes[dir+attribute] }
		facts := fields("device", name)
		if mac := at("address"); mac != "" && mac != "00:00:00:00:00:00" {
			facts.Set("macaddress", value.Str(mac))
		}
		kinds := map[string]string{"1": "ether", "32": "infiniband", "512": "ppp", "772": "loopback", "65534": "tunnel"}
		facts.Update(fields("mtu", number(at("mtu")), "active", at("operstate") != "down", "type", cmp.Or(kinds[at("type")], "unknown")))
		if id := at("bridge/bridge_id"); id != "" {
			var members []string
			for _, port := range ports {
				if strings.HasPrefix(port, dir) {
					members = append(members, baseName(port))
				}
			}
			facts.Update(fields("type", "bridge", "interfaces", members, "id", id, "stp", at("bridge/stp_state") == "1"))
		}
		if mode := strings.Fields(at("bonding/mode")); len(mode) > 0 {
			facts.Update(fields("type", "bonding", "slaves", strings.Fields(at("bonding/slaves")), "mode", mode[0], "miimon", at("bonding/miimon"),
				"lacp_rate", firstOf(strings.Fields(at("bonding/lacp_rate")))))
		}
		if primary := at("bonding/primary"); primary != "" {
			facts.Update(fields("primary", primary, "all_slaves_active", at("bonding/all_slaves_active") == "1"))
		}
		if mac := at("bonding_slave/perm_hwaddr"); mac != "" {
			facts.Set("perm_macaddress", value.Str(mac))
		}
		facts.Update(adapterFacts(s, name))
		if at("speed") != "" {
			facts.Set("speed", value.NewInt(number(at("speed"))))
		}
		flags, _ := value.ParseInt(strings.TrimPrefix(at("flags"), "0x"), 16)
		bits, _ := flags.Int64()
		interfaces.Set(name, facts.Set("promisc", value.Bool(bits&0x100 != 0)))
	}
	return interfaces
}

// adapterFacts tells of the hardware behind an interface, and of what ethtool says.
func adapterFacts(s *survey, name string) *value.Map {
	facts := &value.Map{}
	for _, link := range [][2]string{{"module", "/device/driver/module"}, {"pciid", "/device"}} {
		if path := netDir + name + link[1]; slices.Contains(s.glob(netDir+"*"+link[1]), path) {
			facts.Set(link[0], value.Str(baseName(s.file("stat", system.PathQuery{Path: path}).Link)))
		}
	}
	if s.program("ethtool") == "" || name == "" {
		return facts
	}
	if out := s.output(plain("ethtool", "-k", name)); out.OK() {
		features := &value.Map{}
		for _, line := range linesOf(string(out.Stdout)) {
			if feature, state, ok := strings.Cut(strings.TrimSpace(line), ": "); ok {
				features.Set(strings.ReplaceAll(feature, "-", "_"), value.Str(state))
			}
		}
		facts.Set("features", features)
	}
	if out := s.output(plain("ethtool", "-T", name)); out.OK() {
		named := func(prefix string) (names []string) {
			for _, rest := range strings.Split(string(out.Stdout), prefix)[1:] {
				names = append(names, strings.ToLower(strings.TrimSuffix(firstOf(strings.Fields(rest)), ")")))
			}
			return names
		}
		facts.Update(fields("timestamping", named("SOF_TIMESTAMPING_"), "hw_timestamp_filters", named("HWTSTAMP_FILTER_")))
		if index, ok := value.ParseInt(settings(string(out.Stdout), ":")["PTP Hardware Clock"], 10); ok {
			facts.Set("phc_index", index)
		}
	}
	return facts
}

// wordAfter returns the word that follows key, or "".
func wordAfter(words []string, key string) string {
	if i := slices.Index(words, key); i >= 0 && i+1 < len(words) {
		return words[i+1]
	}
	return ""
}

func parseRoute(text string) *value.Map {
	route, words := &value.Map{}, strings.Fields(text)
	for _, key := range [][2]string{{"gateway", "via"}, {"interface", "dev"}, {"address", "src"}} {
		if word := wordAfter(words, key[1]); word != "" {
			route.Set(key[0], value.Str(word))
		}
	}
	return route
}

func (n *network) named(name string) *value.Map {
	if !n.interfaces.Has(name) {
		n.interfaces.Set(name, &value.Map{})
	}
	return get(n.interfaces, name).(*value.Map)
}

func appendTo(m *value.Map, key string, item value.Value) {
	m.Set(key, value.NewList(append(value.Items(get(m, key)), item)...))
}

// link returns what the default route's facts repeat of its interface.
func (n *network) link(device string) *value.Map {
	facts := n.named(device)
	return fields("macaddress", textAt(facts, "macaddress"), "mtu", get(facts, "mtu"), "type", cmp.Or(textAt(facts, "type"), "unknown"))
}

func (n *network) addIPv4(device string, words []string) {
	address, length, _ := strings.Cut(words[1], "/")
	prefix, err := netip.ParsePrefix(address + "/" + cmp.Or(length, "32"))
	if err != nil {
		return
	}
	entry := fields("address", address, "broadcast", wordAfter(words, "brd"), "netmask", net.IP(net.CIDRMask(prefix.Bits(), 32)).String(),
		"network", prefix.Masked().Addr().String(), "prefix", cmp.Or(length, "32"))
	label := words[len(words)-1]
	secondary := slices.Contains(words, "secondary")
	if labelled := n.named(label); !secondary && !labelled.Has("ipv4") {
		labelled.Set("ipv4", entry)
	} else {
		appendTo(labelled, "ipv4_secondaries", entry)
		if secondary && label != device {
			appendTo(n.named(device), "ipv4_secondaries", entry)
		}
	}
	if textAt(n.default4, "address") == address {
		n.default4.Update(entry).Update(n.link(device)).Set("alias", value.Str(label))
	}
	if !strings.HasPrefix(address, "127.") {
		n.all4 = append(n.all4, address)
	}
}

func (n *network) addIPv6(device string, words []string) {
	address, _, _ := strings.Cut(words[1], "/")
	_, length, _ := strings.Cut(cmp.Or(wordAfter(words, "peer"), words[1]), "/")
	entry := fields("address", address, "prefix", length, "scope", wordAfter(words, "scope"))
	appendTo(n.named(device), "ipv6", entry)
	if textAt(n.default6, "address") == address {
		n.default6.Update(entry).Update(n.link(device))
	}
	if address != "::1" {
		n.all6 = append(n.all6, address)
	}
}

func reachable(routes string) *value.Map {
	var four, six []string
	for line := range strings.Lines(routes) {
		switch words := strings.Fields(line); {
		case len(words) < 2 || words[0] != "local" || slices.Contains(four, words[1]) || slices.Contains(six, words[1]):
		case strings.Contains(words[1], ":"):
			six = append(six, words[1])
		default:
			four = append(four, words[1])
		}
	}
	return fields("ipv4", four, "ipv6", six)
}
