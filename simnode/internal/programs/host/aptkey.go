package host

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
)

// runAptKey keeps a line of fingerprints for each key, in place of a keyring.
func runAptKey(_ context.Context, p machine.Process, o progutil.Options) int {
	ring := cmp.Or(o.Setting("keyring"), "/etc/apt/trusted.gpg")
	keys := p.Machine.Rows(ring, " ", 1)
	switch verb, rest := o.Verb(); {
	case verb == "list" || verb == "adv" && o.Flag("list-public-keys"):
		for _, key := range keys {
			for i, id := range key {
				p.Printf("%s   key/%s\n", simutil.Pick(i == 0, "pub", "sub"), id[max(len(id)-16, 0):])
			}
		}
		return 0
	case verb == "del" && len(rest) == 1:
		keys = slices.DeleteFunc(keys, func(key []string) bool { return strings.HasSuffix(key[0], rest[0]) })
	case verb == "add" && len(rest) == 1:
		text, _ := p.Input(rest[0])
		prints := progutil.Fingerprints(text)
		if prints == nil {
			return p.Complain(2, "gpg: no valid OpenPGP data found.")
		}
		keys = append(slices.DeleteFunc(keys, simutil.Named(prints[0])), prints)
	default:
		return p.NotModelled()
	}
	return p.Save(ring, simutil.JoinRows(keys, " "))
}
