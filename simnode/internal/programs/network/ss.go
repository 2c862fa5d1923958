package network

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
)

// runSs lists the listening TCP and UDP ports.
func runSs(_ context.Context, p machine.Process, o progutil.Options) int {
	if !o.Has('l') || !o.Has('t') && !o.Has('u') || len(o.Operands) > 0 {
		return p.NotModelled()
	}
	listeners, others := p.Machine.Listeners()
	if len(others) > 0 {
		slices.Sort(others)
		p.Doubt("ss left out the ports of " + strings.Join(others, ", "))
	}
	row := func(protocol, state, received, sent, local, peer, process string) {
		line := fmt.Sprintf("%-6s %-6s %-6s %18s %17s%s", state, received, sent, local, peer, process)
		p.Println(simutil.Pick(o.Has('t') && o.Has('u'), fmt.Sprintf("%-5s ", protocol), "") + line)
	}
	if !o.Has('H') {
		row("Netid", "State", "Recv-Q", "Send-Q", "Local Address:Port", "Peer Address:Port", simutil.Pick(o.Has('p'), "Process", ""))
	}
	var addresses []string
	if o.Has('4') || !o.Has('6') {
		addresses = append(addresses, "0.0.0.0")
	}
	if o.Has('6') || !o.Has('4') {
		addresses = append(addresses, "[::]")
	}
	for _, address := range simutil.Pick(o.Has('t'), addresses, nil) {
		for _, l := range listeners {
			port := simutil.Pick(o.Has('n'), strconv.Itoa(l.Port), l.Service)
			process := fmt.Sprintf("    users:((%q,pid=2,fd=3))", l.Program)
			row("tcp", "LISTEN", "0", "128", address+":"+port, address+":*", simutil.Pick(o.Has('p') && p.FS.UID == 0, process, ""))
		}
	}
	return 0
}
