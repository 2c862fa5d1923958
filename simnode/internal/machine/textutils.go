package machine

import (
	"compress/gzip"
	"context"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"shevek/core/system"
)

// copyEach writes each input to standard output through the reader that wrap makes.
func (p Process) copyEach(paths []string, wrap func(io.Reader) (io.Reader, error)) int {
	return p.eachInput(paths, func(_ string, content io.Reader) error {
		content, err := wrap(content)
		if err == nil {
			_, err = io.Copy(struct{ io.Writer }{p.Stdout}, struct{ io.Reader }{content}) // plain reads and writes
		}
		return err
	})
}

func runCat(_ context.Context, p Process, o options) int {
	return p.copyEach(o.operands, func(r io.Reader) (io.Reader, error) { return r, nil })
}

func runHead(_ context.Context, p Process, o options) int {
	size, err := strconv.ParseInt(o.value('c'), 10, 64)
	if err != nil {
		return p.notModelled()
	}
	return p.copyEach(o.operands, func(r io.Reader) (io.Reader, error) { return io.LimitReader(r, size), nil })
}

// runDd models only the printing of blocks: dd if=PATH bs=SIZE skip=N count=N.
func runDd(_ context.Context, p Process) int {
	if len(p.args) != 5 {
		return p.notModelled()
	}
	var size, skip, count int64
	path, named := strings.CutPrefix(p.args[1], "if=")
	if _, err := fmt.Sscanf(strings.Join(p.args[2:], " "), "bs=%d skip=%d count=%d", &size, &skip, &count); err != nil || !named || min(size, skip, count) < 0 {
		return p.notModelled()
	}
	return p.eachText([]string{path}, func(_ string, content []byte) { p.printf("%s", part(content, skip*size, count*size)) })
}

func runGzip(_ context.Context, p Process, o options) int {
	if !o.has('d') || !o.has('c') {
		return p.notModelled()
	}
	return p.copyEach(o.operands, func(r io.Reader) (io.Reader, error) { return gzip.NewReader(r) })
}

// eachText is eachInput for programs that need all of the content.
func (p Process) eachText(paths []string, do func(name string, content []byte)) int {
	return p.eachInput(paths, func(name string, content io.Reader) error {
		data, err := io.ReadAll(content)
		do(name, data)
		return err
	})
}

func runBase64(_ context.Context, p Process, o options) int {
	if o.has('d') {
		return p.copyEach(o.operands, func(r io.Reader) (io.Reader, error) { return base64.NewDecoder(base64.StdEncoding, r), nil })
	}
	const bytesPerLine = 57
	return p.eachText(o.operands, func(_ string, content []byte) {
		for line := range slices.Chunk(content, bytesPerLine) {
			p.printf("%s\n", base64.StdEncoding.EncodeToString(line))
		}
	})
}

func sumProgram(algorithm string) program {
	return withOptions("", func(_ context.Context, p Process, o options) int {
		return p.eachText(o.operands, func(name string, content []byte) { p.printf("%s  %s\n", sum(algorithm, content), name) })
	})
}

func sum(algorithm string, content []byte) string {
	h := system.NewHash(algorithm)
	h.Write(content)
	return hex.EncodeToString(h.Sum(nil))
}

// basicRegexp compiles a POSIX basic regular expression.
func basicRegexp(pattern string) (*regexp.Regexp, error) {
	var swaps []string
	for _, c := range "+?|(){}" {
		swaps = append(swaps, `\`+string(c), string(c), string(c), `\`+string(c))
	}
	return regexp.Compile(strings.NewReplacer(append([]string{`\\`, `\\`}, swaps...)...).Replace(pattern))
}

// runSed models only the printing of ranges: sed -n -e /FIRST/,/LAST/p.
func runSed(_ context.Context, p Process, o options) int {
	type span struct {
		first, last *regexp.Regexp
		open        bool
	}
	var spans []*span
	for _, script := range o.set['e'] {
		if script == "" {
			continue
		}
		first, last, ok := strings.Cut(strings.TrimSuffix(strings.TrimPrefix(script, "/"), "/p"), "/,/")
		firstPattern, firstErr := basicRegexp(first)
		lastPattern, lastErr := basicRegexp(last)
		if !ok || firstErr != nil || lastErr != nil {
			return p.notModelled()
		}
		spans = append(spans, &span{first: firstPattern, last: lastPattern})
	}
	if !o.has('n') || !o.has('e') {
		return p.notModelled()
	}
	return p.eachText(o.operands, func(_ string, content []byte) {
		for line := range strings.Lines(string(content)) {
			for _, s := range spans {
				if text := strings.TrimSuffix(line, "\n"); s.open || s.first.MatchString(text) {
					p.printf("%s", line)
					s.open = !s.open || !s.last.MatchString(text)
				}
			}
		}
	})
}

func runGrep(_ context.Context, p Process, o options) int {
	if len(o.operands) == 0 || len(o.operands) > 2 {
		return p.notModelled()
	}
	pattern, err := basicRegexp(o.operands[0])
	if o.has('F') {
		pattern, err = regexp.Compile(regexp.QuoteMeta(o.operands[0]))
	}
	if err != nil {
		return p.notModelled()
	}
	matches := 0
	failed := p.eachText(o.operands[1:], func(_ string, content []byte) {
		for line := range strings.Lines(string(content)) {
			if line = strings.TrimSuffix(line, "\n"); pattern.MatchString(line) {
				if matches++; !o.has('c') && !o.has('q') {
					p.printf("%s\n", line)
				}
			}
		}
		if o.has('c') {
			p.printf("%d\n", matches)
		}
	})
	return max(2*failed, 1-min(matches, 1))
}
