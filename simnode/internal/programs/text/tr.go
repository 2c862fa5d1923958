package text

import (
	"bytes"
	"context"
	"regexp"
	"slices"
	"strings"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
)

func unescape(text string) string {
	return strings.NewReplacer(`\n`, "\n", `\t`, "\t", `\r`, "\r", `\0`, "\x00", `\\`, `\`).Replace(text)
}

// characterSet expands an operand of tr.
func characterSet(text string) (set []byte) {
	text = unescape(strings.NewReplacer("[:lower:]", "a-z", "[:upper:]", "A-Z", "[:digit:]", "0-9", "[:space:]", "\t-\r ", "[:blank:]", "\t ",
		"[:alpha:]", "A-Za-z", "[:alnum:]", "0-9A-Za-z").Replace(text))
	for i := 0; i < len(text); i++ {
		low := text[i]
		if i+2 < len(text) && text[i+1] == '-' {
			i += 2
		}
		for c := int(low); c <= int(text[i]); c++ {
			set = append(set, byte(c))
		}
	}
	return set
}

// hasRareSyntax is true of an operand with a class, repeat or escape that characterSet lacks.
func hasRareSyntax(text string) bool {
	return regexp.MustCompile(`\[:(?:cntrl|graph|print|punct|xdigit):\]|\[=.=\]|\[.\*\d*\]|\\[^ntr0]|\\0\d`).MatchString(strings.ReplaceAll(text, `\\`, ""))
}

func runTr(_ context.Context, p machine.Process, o progutil.Options) int {
	sets := simutil.Collect(o.Operands, characterSet)
	if len(sets) == 0 || len(sets) > 2 || len(sets[len(sets)-1]) == 0 || len(sets) == 1 && len(o.Set) == 0 || slices.ContainsFunc(o.Operands, hasRareSyntax) {
		return p.NotModelled()
	}
	return progutil.EachText(p, nil, func(_ string, content []byte) {
		out := content[:0]
		last := sets[len(sets)-1]
		for _, c := range content {
			if i := bytes.IndexByte(sets[0], c); i >= 0 && o.Has('d') {
				continue
			} else if i >= 0 {
				c = last[min(i, len(last)-1)]
			}
			if !o.Has('s') || len(out) == 0 || out[len(out)-1] != c || !slices.Contains(last, c) {
				out = append(out, c)
			}
		}
		p.Print(string(out))
	})
}
