package facts

import (
	"cmp"
	"slices"
	"strings"

	"shevek/core/module/internal/strs"
	"shevek/core/system"
)

// askIP learns of the network from the ip program, on a System that cannot ask the kernel.
func askIP(s *Collector) *system.Network {
	n := &system.Network{
		Default4: parseRoute(s.stdout("ip", "-4", "route", "get", system.Public4)),
		Default6: parseRoute(s.stdout("ip", "-6", "route", "get", system.Public6)),
	}
	var device string
	for line := range strings.Lines(s.stdout("ip", "addr", "show")) {
		switch words := strings.Fields(line); {
		case len(words) < 2:
		case line[0] != ' ':
			device, _, _ = strings.Cut(strings.TrimSuffix(words[1], ":"), "@")
		case words[0] == "inet" || words[0] == "inet6":
			n.Addresses = append(n.Addresses, parseAddress(device, words))
		}
	}
	for line := range strings.Lines(s.stdout("ip", "route", "show", "table", "all", "type", "local")) {
		if words := strings.Fields(line); len(words) > 1 && words[0] == "local" {
			n.Local = append(n.Local, words[1])
		}
	}
	return n
}

func parseAddress(device string, words []string) system.Address {
	ip, bits, _ := strings.Cut(words[1], "/")
	peer, peerBits, _ := strings.Cut(wordAfter(words, "peer"), "/")
	return system.Address{
		Device: device, Label: cmp.Or(strs.If(words[0] == "inet", words[len(words)-1]), device), IP: ip, Peer: peer, Bits: strs.Number(cmp.Or(bits, peerBits, "32")),
		Broadcast: wordAfter(words, "brd"), Scope: wordAfter(words, "scope"), Secondary: slices.Contains(words, "secondary"),
	}
}

func parseRoute(text string) system.Route {
	words := strings.Fields(text)
	return system.Route{Gateway: wordAfter(words, "via"), Device: wordAfter(words, "dev"), Source: wordAfter(words, "src")}
}

// wordAfter returns the word that follows key, or "".
func wordAfter(words []string, key string) string {
	if i := slices.Index(words, key); i >= 0 && i+1 < len(words) {
		return words[i+1]
	}
	return ""
}
