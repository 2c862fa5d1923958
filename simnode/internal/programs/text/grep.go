package text

import (
	"cmp"
	"context"
	"errors"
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

func grepMatcher(given []string, o progutil.Options) (matcher, error) {
	patterns := strings.Split(strings.Join(given, "\n"), "\n")
	frame := simutil.Pick(o.Has('i'), "(?i)", "") + simutil.Pick(o.Has('x'), "^(?:%s)$", simutil.Pick(o.Has('w'), `\b(?:%s)\b`, "%s"))
	if o.Has('P') && len(patterns) > 1 {
		return nil, errors.ErrUnsupported
	} else if o.Has('P') {
		return perlMatcher(fmt.Sprintf(strings.Replace(frame, `\b(?:%s)\b`, `(?<!\w)(?:%s)(?!\w)`, 1), patterns[0]))
	}
	translated := simutil.Collect(patterns, func(text string) string {
		return simutil.Pick(o.Has('F'), regexp.QuoteMeta(text), posixPattern(text, o.Has('E')))
	})
	if o.Has('w') && regexp.MustCompile(`(?m)^[-/#%@:=]|[-/#%@:=]$`).MatchString(strings.Join(patterns, "\n")) { // \b would want a letter beside it
		return perlMatcher(fmt.Sprintf(strings.Replace(frame, `\b(?:%s)\b`, `(?<!\w)(?:%s)(?!\w)`, 1), strings.Join(translated, "|")))
	}
	pattern, err := compilePOSIX(fmt.Sprintf(frame, strings.Join(translated, "|")))
	return func(line string, all bool) ([]string, error) {
		return pattern.FindAllString(line, simutil.Pick(all, -1, 1)), nil
	}, err
}

func runGrep(ctx context.Context, p machine.Process, o progutil.Options) int {
	given := o.Set['e']
	files := o.Operands
	if given == nil && len(files) > 0 {
		given = files[:1]
		files = files[1:]
	}
	match, err := grepMatcher(given, o)
	if err != nil || given == nil {
		return p.NotModelled()
	} else if o.Has('s') {
		p.Stderr = io.Discard
	}
	labelled := !o.Has('h') && (o.Has('H') || len(files) > 1 || o.Has('r') && (len(files) == 0 || p.IsDir(files[0])))
	matched := false
	failed := 0
	if o.Has('r') {
		files, failed = filesBelow(p, files)
		if files == nil {
			return 1 + failed
		}
	}
	failed |= p.EachInput(files, func(name string, content io.Reader) error {
		data, unread := machine.ReadAll(content)
		name = simutil.Pick(name == "-", "(standard input)", name)
		label := simutil.Pick(labelled, name+":", "")
		count, err := grepText(ctx, p, match, o, label, string(data))
		matched = matched || count > 0
		switch {
		case o.Has('q'):
		case o.Has('l') && count > 0, o.Has('L') && count == 0:
			p.Println(name)
		case o.Has('c') && !o.Has('l') && !o.Has('L'):
			p.Println(label + strconv.Itoa(count))
		}
		return cmp.Or(unread, err)
	})
	return simutil.Pick(matched && o.Has('q'), 0, max(2*failed, simutil.StatusOf(matched)))
}

// filesBelow follows a link only if it is one of the tops.
func filesBelow(p machine.Process, tops []string) (files []string, status int) {
	status = p.Each(simutil.Pick(len(tops) == 0, []string{"."}, tops), func(top string) error {
		if _, err := p.FS.Stat(top, true); err == nil && !p.IsDir(top) {
			files = append(files, top)
			return nil
		}
		return p.Walk(strings.TrimSuffix(top, "/")+"/", true, func(name string, info system.Info) error {
			if info.Kind == system.KindFile {
				files = append(files, simutil.Pick(len(tops) == 0, strings.TrimPrefix(name, "./"), name))
			}
			return nil
		})
	})
	return files, status
}

// grepText prints the lines that are selected, and counts them.
func grepText(ctx context.Context, p machine.Process, match matcher, o progutil.Options, label, text string) (count int, _ error) {
	for n, line := range simutil.SplitLines(text) {
		parts, err := match(line, o.Has('o'))
		if err != nil || ctx.Err() != nil {
			p.Doubt("grep gave up on a pattern that took too long")
			return count, errors.New("the pattern takes too long")
		} else if (len(parts) > 0) == o.Has('v') || o.Has('m') && count == simutil.Number(o.Value('m')) {
			continue
		}
		count++
		if o.Has('c') || o.Has('q') || o.Has('l') || o.Has('L') {
			continue
		}
		for _, shown := range simutil.Pick(o.Has('o'), simutil.Without(parts, ""), []string{line}) {
			p.Println(label + simutil.Pick(o.Has('n'), strconv.Itoa(n+1)+":", "") + shown)
		}
	}
	return count, nil
}
