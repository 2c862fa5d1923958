package progutil

import (
	"slices"
	"strings"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/simutil"
)

// Entries returns the words of each line of a file like /etc/hosts that has two or more.
func Entries(p machine.Process, file string) (entries [][]string) {
	for _, line := range simutil.SplitLines(p.Machine.FileText(file)) {
		line, _, _ = strings.Cut(line, "#")
		if words := strings.Fields(line); len(words) > 1 {
			entries = append(entries, words)
		}
	}
	return entries
}

// LookUpHost returns the address and the names that /etc/hosts has for a name or an address.
// If it has none the answer is nil, and in doubt, since a real host would go on to ask DNS.
func LookUpHost(p machine.Process, key string) []string {
	for _, entry := range Entries(p, "/etc/hosts") {
		if slices.ContainsFunc(entry, func(word string) bool { return strings.EqualFold(word, key) }) {
			return entry
		}
	}
	if key != p.Machine.Uname().Nodename { // which a task has just made up, or DNS would have known from the start
		p.Doubt("DNS was taken not to know " + key)
	}
	return nil
}
