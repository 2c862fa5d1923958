package text

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
)

// runAwk models one rule that prints: fields, NR, NF and strings, for the lines that match
// a pattern or pass one comparison.
func runAwk(_ context.Context, p machine.Process, o progutil.Options) int {
	const term = `\$?NF|\$?\d+|NR|"[^"]*"`
	script, files := o.Verb()
	rule := regexp.MustCompile(`^\s*(?:(!?)/((?:[^/\\]|\\.)*)/|(` + term + `)\s*([=!<>]=|[<>])\s*(` + term + `))?\s*(?:\{\s*print\b((?:` + term + `|[\s,])*);?\s*\})?\s*$`).FindStringSubmatch(script)
	if rule == nil || len(unescape(o.Value('F'))) > 1 {
		return p.NotModelled()
	}
	pattern, err := regexp.Compile(rule[2])
	if err != nil {
		return p.NotModelled()
	}
	terms := regexp.MustCompile(term+"|,").FindAllString(cmp.Or(strings.TrimSpace(rule[6]), "$0"), -1)
	return filterLines(p, files, func(lines []string) (out []string) {
		for n, line := range lines {
			fields := simutil.Pick(strings.Trim(o.Value('F'), " ") == "", strings.Fields(line), strings.Split(line, unescape(o.Value('F'))))
			evaluate := func(term string) string {
				if strings.HasPrefix(term, `"`) {
					return unescape(strings.Trim(term, `"`))
				}
				term = strings.NewReplacer("NF", strconv.Itoa(len(fields)), "NR", strconv.Itoa(n+1), ",", " ").Replace(term)
				if index, isField := strings.CutPrefix(term, "$"); isField {
					return slices.Concat([]string{line}, fields, []string{""})[min(simutil.Number(index), len(fields)+1)]
				}
				return term
			}
			if pattern.MatchString(line) != (rule[1] == "!") && (rule[4] == "" || compares(evaluate(rule[3]), rule[4], evaluate(rule[5]))) {
				out = append(out, strings.Join(simutil.Collect(terms, evaluate), ""))
			}
		}
		return out
	})
}

func compares(a, operator, b string) bool {
	x, errX := strconv.ParseFloat(a, 64)
	y, errY := strconv.ParseFloat(b, 64)
	order := simutil.Pick(errX == nil && errY == nil, cmp.Compare(x, y), cmp.Compare(a, b))
	return strings.Contains(strings.Replace(operator, "!=", "<>", 1), "<=>"[order+1:][:1])
}
