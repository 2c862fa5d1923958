package packages

import (
	"context"
	"slices"
	"strings"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
)

// debconfFile has a row for each answer: its owner, question, type, value and mark of being seen.
const debconfFile = "/var/cache/debconf/config.dat"

func runDebconfShow(_ context.Context, p machine.Process, o progutil.Options) int {
	for _, row := range p.Machine.Rows(debconfFile, "\t", 5) {
		if secret := row[2] == "password"; len(o.Operands) == 0 && (!secret || p.FS.UID == 0) {
			p.Println(strings.Join(row[:4], "\t"))
		} else if slices.Contains(o.Operands, row[0]) {
			p.Printf("%1s %s: %s\n", row[4], row[1], simutil.Pick(secret, "(password omitted)", row[3]))
		}
	}
	return 0
}

func runDebconfSet(_ context.Context, p machine.Process, o progutil.Options) int {
	rows := p.Machine.Rows(debconfFile, "\t", 5)
	status := progutil.EachText(p, o.Operands, func(_ string, content []byte) {
		for _, line := range simutil.SplitLines(string(content)) {
			if words := strings.Fields(line); len(words) >= 3 && line[0] != '#' {
				rows = slices.DeleteFunc(rows, func(row []string) bool { return row[1] == words[1] })
				rows = append(rows, append(words[:3:3], strings.Join(words[3:], " "), simutil.Pick(o.Has('u'), "", "*")))
			}
		}
	})
	return status | p.Save(debconfFile, simutil.JoinRows(rows, "\t")) | p.Check(p.FS.Chmod(debconfFile, 0o600))
}
