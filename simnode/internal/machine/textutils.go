package machine

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"io"
	"math"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/pmezard/go-difflib/difflib"

	"shevek/core/value/digest"
	"shevek/simnode/internal/vfs"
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
	if o.value('w') == "0" {
		return p.eachText(o.operands, func(_ string, content []byte) { p.print(base64.StdEncoding.EncodeToString(content)) })
	} else if o.has('w') {
		return p.notModelled()
	}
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
	h := digest.New(algorithm)
	h.Write(content)
	return hex.EncodeToString(h.Sum(nil))
}

func textPrograms() toolbox {
	tools := toolbox{
		"cat": {run: gnu("", runCat)}, "base64": {run: gnu("dw: decode=d", runBase64)}, "dd": {run: runDd},
		"head": {run: counting(runHead)}, "tail": {run: counting(runHead)}, "tee": {run: gnu("a", runTee)}, "wc": {run: gnu("lwc", runWc)},
		"sed": {run: gnu("ne:Eri quiet=n in-place=i", runSed)}, "awk": {run: withOptions("F:", runAwk)},
		"grep": {run: gnu("cqFEivwxolhHnrse:m: quiet=q", runGrep)}, "tr": {run: withOptions("ds", runTr)}, "cut": {run: gnu("d:f:c:s", runCut)},
		"sort": {run: gnu("rnuk:t:", runSort)}, "uniq": {run: gnu("cd", runUniq)}, "diff": {run: gnu("qu", runDiff)}, "cmp": {run: gnu("s", runDiff)},
	}
	for _, algorithm := range []string{"md5", "sha1", "sha224", "sha256", "sha384", "sha512"} {
		tools[algorithm+"sum"] = tool{run: sumProgram(algorithm)}
	}
	return tools
}

// counting lets head and tail take -NUMBER.
func counting(run optionProgram) program {
	return func(ctx context.Context, p Process) int {
		if len(p.args) > 1 && strings.HasPrefix(p.args[1], "-") && isID(p.args[1][1:]) {
			p.args = slices.Concat(p.args[:1], []string{"-n", p.args[1][1:]}, p.args[2:])
		}
		return gnu("c:n:", run)(ctx, p)
	}
}

// runHead is tail too.
func runHead(_ context.Context, p Process, o options) int {
	count := cmp.Or(o.value('c'), o.value('n'), "10")
	n, err := strconv.Atoi(count)
	head := path.Base(p.args[0]) == "head"
	if err != nil || n < 0 {
		return p.notModelled()
	}
	gap := ""
	return p.eachInput(o.operands, func(name string, content io.Reader) error {
		if len(o.operands) > 1 {
			p.printf("%s==> %s <==\n", gap, name)
			gap = "\n"
		}
		if head && o.has('c') { // which reads no more than it must
			_, err := io.Copy(struct{ io.Writer }{p.Stdout}, io.LimitReader(content, int64(n)))
			return err
		} else if head {
			lines := bufio.NewReader(io.LimitReader(content, vfs.MaxFileSize))
			for i := 0; i < n; i++ {
				if line, err := lines.ReadString('\n'); p.print(line) != 0 || err != nil {
					break
				}
			}
			return nil
		}
		data, err := readAll(content)
		start := func(length int) int { return max(0, pick(count[0] == '+', min(n-1, length), length-n)) }
		if o.has('c') {
			p.print(string(data[start(len(data)):]))
		} else {
			lines := slices.Collect(strings.Lines(string(data)))
			p.print(strings.Join(lines[start(len(lines)):], ""))
		}
		return err
	})
}

func runTee(_ context.Context, p Process, o options) int {
	text, err := p.input("")
	return p.check(err) | p.print(text) | p.each(o.operands, func(name string) error {
		w, err := p.fs.OpenWriter(name, pick(o.has('a'), 0, os.O_TRUNC), 0o666&^p.umask)
		if err == nil {
			_, err = io.WriteString(w, text)
		}
		return err
	})
}

func runWc(_ context.Context, p Process, o options) int {
	var rows [][3]int
	var total [3]int
	var names []string
	status := p.eachText(o.operands, func(name string, content []byte) {
		row := [3]int{bytes.Count(content, []byte("\n")), len(bytes.Fields(content)), len(content)}
		rows, names, total = append(rows, row), append(names, pick(len(o.operands) == 0, "", " "+name)), [3]int{total[0] + row[0], total[1] + row[1], total[2] + row[2]}
	})
	if len(o.operands) > 1 {
		rows, names = append(rows, total), append(names, " total")
	}
	width := pick(len(o.set) == 1 && len(rows) == 1, 1, pick(len(o.operands) == 0, 7, len(strconv.Itoa(total[2]))))
	for i, row := range rows {
		var counts []string
		for j, letter := range "lwc" {
			if o.has(letter) || len(o.set) == 0 {
				counts = append(counts, fmt.Sprintf("%*d", width, row[j]))
			}
		}
		p.println(strings.Join(counts, " ") + names[i])
	}
	return status
}

// filter prints what change makes of the lines of all the inputs together.
func (p Process) filter(paths []string, change func([]string) []string) int {
	var lines []string
	status := p.eachText(paths, func(_ string, content []byte) { lines = append(lines, splitLines(string(content))...) })
	return status | p.print(joinLines(change(lines)))
}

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

func runTr(_ context.Context, p Process, o options) int {
	sets := collect(o.operands, characterSet)
	if len(sets) == 0 || len(sets) > 2 || len(sets[len(sets)-1]) == 0 || len(sets) == 1 && len(o.set) == 0 {
		return p.notModelled()
	}
	return p.eachText(nil, func(_ string, content []byte) {
		out, last := content[:0], sets[len(sets)-1]
		for _, c := range content {
			if i := bytes.IndexByte(sets[0], c); i >= 0 && o.has('d') {
				continue
			} else if i >= 0 {
				c = last[min(i, len(last)-1)]
			}
			if !o.has('s') || len(out) == 0 || out[len(out)-1] != c || !slices.Contains(last, c) {
				out = append(out, c)
			}
		}
		p.print(string(out))
	})
}

func runCut(_ context.Context, p Process, o options) int {
	list, delimiter := o.value('f')+o.value('c'), pick(o.has('c'), "", cmp.Or(o.value('d'), "\t"))
	if list == "" || strings.Trim(list, "0123456789,-") != "" {
		return p.notModelled()
	}
	return p.filter(o.operands, func(lines []string) (out []string) {
		for _, line := range lines {
			var kept []string
			for i, field := range strings.Split(line, delimiter) {
				if !strings.Contains(line, delimiter) || slices.ContainsFunc(strings.Split(list, ","), func(span string) bool {
					low, high, isRange := strings.Cut(span, "-")
					return i+1 == number(low) || isRange && i+1 > number(low) && (high == "" || i < number(high))
				}) {
					kept = append(kept, field)
				}
			}
			if !o.has('s') || strings.Contains(line, delimiter) {
				out = append(out, strings.Join(kept, delimiter))
			}
		}
		return out
	})
}

// leadingNumber is the number that a text starts with, or 0.
func leadingNumber(text string) float64 {
	text = strings.TrimSpace(text)
	n, _ := strconv.ParseFloat(text[:len(text)-len(strings.TrimLeft(text, "-.0123456789"))], 64)
	return n
}

// runSort orders as the C locale does.
func runSort(_ context.Context, p Process, o options) int {
	first, last, _ := strings.Cut(cmp.Or(o.value('k'), "1"), ",")
	if !isID(first) || number(first) == 0 || !isID(cmp.Or(last, "0")) || len(o.set['k']) > 1 {
		return p.notModelled()
	}
	key := func(line string) string {
		if !o.has('k') {
			return line
		}
		fields := pick(o.has('t'), strings.Split(line, o.value('t')), strings.Fields(line))
		fields = fields[:min(cmp.Or(number(last), len(fields)), len(fields))]
		return strings.Join(fields[min(number(first)-1, len(fields)):], cmp.Or(o.value('t'), " "))
	}
	compare := func(a, b string) int {
		if o.has('n') {
			return cmp.Compare(leadingNumber(key(a)), leadingNumber(key(b)))
		}
		return cmp.Compare(key(a), key(b))
	}
	return p.filter(o.operands, func(lines []string) []string {
		slices.SortStableFunc(lines, func(a, b string) int {
			return pick(o.has('r'), -1, 1) * cmp.Or(compare(a, b), pick(o.has('u'), 0, cmp.Compare(a, b)))
		})
		return slices.CompactFunc(lines, func(a, b string) bool { return o.has('u') && compare(a, b) == 0 })
	})
}

func runUniq(_ context.Context, p Process, o options) int {
	return p.filter(o.operands, func(lines []string) (out []string) {
		count := 0
		for i, line := range lines {
			if count++; i+1 < len(lines) && lines[i+1] == line {
				continue
			} else if count > 1 || !o.has('d') {
				out = append(out, pick(o.has('c'), fmt.Sprintf("%7d ", count), "")+line)
			}
			count = 0
		}
		return out
	})
}

// runDiff is cmp too.
func runDiff(_ context.Context, p Process, o options) int {
	var texts []string
	if len(o.operands) != 2 {
		return p.notModelled()
	} else if p.eachText(o.operands, func(_ string, content []byte) { texts = append(texts, string(content)) }) != 0 {
		return 2
	}
	a, b := slices.Collect(strings.Lines(texts[0])), slices.Collect(strings.Lines(texts[1]))
	switch {
	case texts[0] == texts[1] || o.has('s'):
	case o.has('q') || path.Base(p.args[0]) == "cmp":
		p.printf("%s%s %s%s differ\n", pick(o.has('q'), "Files ", ""), o.operands[0], pick(o.has('q'), "and ", ""), o.operands[1])
	case len(a)+len(b) > 10_000: // the comparison is quadratic
		return p.notModelled()
	case o.has('u'):
		return 1 | p.check(difflib.WriteUnifiedDiff(p.Stdout, difflib.UnifiedDiff{A: a, B: b, FromFile: o.operands[0], ToFile: o.operands[1], Context: 3}))
	default:
		span := func(low, high int) string {
			return pick(high-low > 1, strconv.Itoa(low+1)+",", "") + strconv.Itoa(high)
		}
		mark := func(sign string, lines []string) string {
			return strings.Join(collect(lines, func(line string) string { return sign + line }), "")
		}
		for _, op := range difflib.NewMatcher(a, b).GetOpCodes() {
			if letter := map[byte]string{'r': "c", 'd': "d", 'i': "a"}[op.Tag]; letter != "" {
				p.print(span(op.I1, op.I2) + letter + span(op.J1, op.J2) + "\n" + mark("< ", a[op.I1:op.I2]) + pick(letter == "c", "---\n", "") + mark("> ", b[op.J1:op.J2]))
			}
		}
	}
	return statusOf(texts[0] == texts[1])
}
