package machine

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"io"
	"math"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"shevek/core/system"
)

func textPrograms() toolbox {
	tools := toolbox{
		"cat": {run: withOptions("", runCat)}, "head": {run: withOptions("c:", runHead)}, "base64": {run: withOptions("d", runBase64)},
		"dd": {run: runDd}, "gzip": {run: withOptions("dc", runGzip)}, "sed": {run: withOptions("ne:", runSed)},
		"grep": {run: withOptions("cqF", runGrep)}, "tr": {run: withOptions("d", runTr)},
	}
	for _, algorithm := range []string{"md5", "sha1", "sha224", "sha256", "sha384", "sha512"} {
		tools[algorithm+"sum"] = tool{run: sumProgram(algorithm)}
	}
	return tools
}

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

// runDd takes if, of, bs, skip, count and status, with sizes in bytes.
func runDd(ctx context.Context, p Process) int {
	given := map[string]string{"bs": "512", "skip": "0", "count": strconv.Itoa(math.MaxInt32)}
	for _, arg := range p.args[1:] {
		key, text, _ := strings.Cut(arg, "=")
		if given[key] = text; !slices.Contains([]string{"if", "of", "bs", "skip", "count", "status"}, key) {
			return p.notModelled()
		}
	}
	var size, skip, count int32
	if _, err := fmt.Sscanf(given["bs"]+" "+given["skip"]+" "+given["count"]+"\n", "%d %d %d\n", &size, &skip, &count); err != nil || min(size-1, skip, count) < 0 {
		return p.notModelled()
	}
	in, out := p.Stdin, p.Stdout
	if name, named := given["if"]; named {
		data, err := p.fs.ReadFile(name)
		if in = bytes.NewReader(data); err != nil {
			return p.failf(1, "failed to open '%s': %v", name, err)
		}
	}
	if name, named := given["of"]; named {
		var err error
		if out, err = p.fs.OpenWriter(name, os.O_TRUNC, 0o666&^p.umask); err != nil {
			return p.failf(1, "failed to open '%s': %v", name, err)
		}
	}
	_, _ = io.CopyN(io.Discard, in, int64(skip)*int64(size)) // past the end there is nothing to copy
	copied, err := io.Copy(struct{ io.Writer }{out}, io.LimitReader(untilDone{ctx, in}, int64(count)*int64(size)))
	status := 0
	if err != nil {
		status = p.failf(1, "error writing '%s': %v", cmp.Or(given["of"], "standard output"), err)
	}
	if given["status"] != "none" {
		fmt.Fprintf(p.Stderr, "%d+%d records in\n%[1]d+%[2]d records out\n%d bytes copied\n", copied/int64(size), min(copied%int64(size), 1), copied)
	}
	return status
}

// runTr models the removal of newlines.
func runTr(_ context.Context, p Process, o options) int {
	if !o.has('d') || !slices.Equal(o.operands, []string{`\n`}) {
		return p.notModelled()
	}
	return p.eachText(nil, func(_ string, content []byte) { p.printf("%s", bytes.ReplaceAll(content, []byte("\n"), nil)) })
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
		data, err := readAll(content)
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
