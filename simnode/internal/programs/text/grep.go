package text

import (
	"context"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"shevek/core/system"
	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
)

// posixPattern words a basic or extended regular expression as Go does.
func posixPattern(pattern string, extended bool) string {
	swaps := []string{`\\`, `\\`, `\<`, `\b`, `\>`, `\b`}
	for _, c := range simutil.Pick(extended, "", "+?|(){}") {
		swaps = append(swaps, `\`+string(c), string(c), string(c), `\`+string(c))
	}
	return strings.NewReplacer(swaps...).Replace(pattern)
}

func grepPattern(given []string, o progutil.Options) (*regexp.Regexp, error) {
	edge := simutil.Pick(o.Has('x'), "^(?:%s)$", simutil.Pick(o.Has('w'), `\b(?:%s)\b`, "%s"))
	return regexp.Compile(simutil.Pick(o.Has('i'), "(?i)", "") + fmt.Sprintf(edge, strings.Join(simutil.Collect(strings.Split(strings.Join(given, "\n"), "\n"), func(text string) string {
		return simutil.Pick(o.Has('F'), regexp.QuoteMeta(text), posixPattern(text, o.Has('E')))
	}), "|")))
}

func runGrep(_ context.Context, p machine.Process, o progutil.Options) int {
	given := o.Set['e']
	files := o.Operands
	if given == nil && len(files) > 0 {
		given = files[:1]
		files = files[1:]
	}
	pattern, err := grepPattern(given, o)
	if err != nil || given == nil {
		return p.NotModelled()
	} else if o.Has('s') {
		p.Stderr = io.Discard
	}
	labelled := !o.Has('h') && (o.Has('H') || len(files) > 1 || o.Has('r'))
	matched := false
	failed := 0
	tops := files
	if o.Has('r') {
		files = nil
		p.Stdin = strings.NewReader("")
		failed = p.Each(simutil.Pick(len(tops) == 0, []string{"."}, tops), func(top string) error {
			return p.Walk(top, true, func(name string, info system.Info) error {
				files = append(files, simutil.Pick(info.Kind == system.KindFile, []string{name}, nil)...)
				return nil
			})
		})
	}
	failed |= progutil.EachText(p, files, func(name string, content []byte) {
		matched = grepText(p, pattern, o, name, simutil.Pick(labelled, name+":", ""), string(content)) || matched
	})
	return simutil.Pick(matched && o.Has('q'), 0, max(2*failed, simutil.StatusOf(matched)))
}

func grepText(p machine.Process, pattern *regexp.Regexp, o progutil.Options, name, label, text string) bool {
	count := 0
	for n, line := range simutil.SplitLines(text) {
		if pattern.MatchString(line) == o.Has('v') || o.Has('m') && count == simutil.Number(o.Value('m')) {
			continue
		}
		count++
		if o.Has('c') || o.Has('q') || o.Has('l') {
			continue
		}
		for _, shown := range simutil.Pick(o.Has('o'), simutil.Without(pattern.FindAllString(line, -1), ""), []string{line}) {
			p.Println(label + simutil.Pick(o.Has('n'), strconv.Itoa(n+1)+":", "") + shown)
		}
	}
	p.Print(simutil.Pick(o.Has('c'), label+strconv.Itoa(count)+"\n", simutil.Pick(o.Has('l') && count > 0, name+"\n", "")))
	return count > 0
}
