package accounts

import (
	"context"
	"slices"
	"strings"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
)

func runGetent(_ context.Context, p machine.Process, o progutil.Options) int {
	database, keys := o.Verb()
	separator := simutil.Pick(simutil.OneOf(database, "passwd group shadow"), ":", "")
	if separator == "" && !simutil.OneOf(database, "hosts ahosts ahostsv4 services") || o.Has('s') && o.Value('s') != "files" {
		return simutil.Pick(simutil.OneOf(database, "gshadow aliases ethers initgroups netgroup networks protocols rpc ahostsv6") || o.Has('s'),
			p.NotModelled, func() int { return p.Complain(1, "Unknown database: %s", database) })()
	}
	text, _ := p.Input("/etc/" + simutil.Pick(strings.Contains(database, "hosts"), "hosts", database))
	lines := slices.DeleteFunc(simutil.SplitLines(text), func(line string) bool { return strings.TrimSpace(line) == "" || line[0] == '#' })
	if len(keys) == 0 {
		return p.Print(simutil.JoinLines(lines))
	}
	status := 0
	for _, key := range keys {
		i := slices.IndexFunc(lines, func(line string) bool {
			row := append(strings.Split(line, ":"), "", "")
			return separator == "" && simutil.OneOf(key, line) || separator != "" && (row[0] == key || row[2] == key && database != "shadow")
		})
		if i < 0 {
			status = 2
		} else {
			p.Println(lines[i])
		}
	}
	return status
}
