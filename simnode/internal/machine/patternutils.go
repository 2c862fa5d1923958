package machine

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"shevek/core/system"
	"shevek/simnode/internal/vfs"
)

// posixPattern words a basic or extended regular expression as Go does.
func posixPattern(pattern string, extended bool) string {
	swaps := []string{`\\`, `\\`, `\<`, `\b`, `\>`, `\b`}
	for _, c := range pick(extended, "", "+?|(){}") {
		swaps = append(swaps, `\`+string(c), string(c), string(c), `\`+string(c))
	}
	return strings.NewReplacer(swaps...).Replace(pattern)
}

func grepPattern(given []string, o options) (*regexp.Regexp, error) {
	edge := pick(o.has('x'), "^(?:%s)$", pick(o.has('w'), `\b(?:%s)\b`, "%s"))
	return regexp.Compile(pick(o.has('i'), "(?i)", "") + fmt.Sprintf(edge, strings.Join(collect(strings.Split(strings.Join(given, "\n"), "\n"), func(text string) string {
		return pick(o.has('F'), regexp.QuoteMeta(text), posixPattern(text, o.has('E')))
	}), "|")))
}

func runGrep(_ context.Context, p Process, o options) int {
	given, files := o.set['e'], o.operands
	if given == nil && len(files) > 0 {
		given, files = files[:1], files[1:]
	}
	pattern, err := grepPattern(given, o)
	if err != nil || given == nil {
		return p.notModelled()
	} else if o.has('s') {
		p.Stderr = io.Discard
	}
	labelled, matched, failed := !o.has('h') && (o.has('H') || len(files) > 1 || o.has('r')), false, 0
	if tops := files; o.has('r') {
		files, p.Stdin = nil, strings.NewReader("")
		failed = p.each(pick(len(tops) == 0, []string{"."}, tops), func(top string) error {
			return p.walk(top, true, func(name string, info system.Info) error {
				files = append(files, pick(info.Kind == system.KindFile, []string{name}, nil)...)
				return nil
			})
		})
	}
	failed |= p.eachText(files, func(name string, content []byte) {
		matched = p.grep(pattern, o, name, pick(labelled, name+":", ""), string(content)) || matched
	})
	return pick(matched && o.has('q'), 0, max(2*failed, statusOf(matched)))
}

func (p Process) grep(pattern *regexp.Regexp, o options, name, label, text string) bool {
	count := 0
	for n, line := range splitLines(text) {
		if pattern.MatchString(line) == o.has('v') || o.has('m') && count == number(o.value('m')) {
			continue
		} else if count++; o.has('c') || o.has('q') || o.has('l') {
			continue
		}
		for _, shown := range pick(o.has('o'), without(pattern.FindAllString(line, -1), ""), []string{line}) {
			p.println(label + pick(o.has('n'), strconv.Itoa(n+1)+":", "") + shown)
		}
	}
	p.print(pick(o.has('c'), label+strconv.Itoa(count)+"\n", pick(o.has('l') && count > 0, name+"\n", "")))
	return count > 0
}

// address reports whether a line of sed's input is selected.
type address func(line string, n int, last bool) bool

// sedCommand is one of s, p, d, q, a, i and c.
type sedCommand struct {
	from, to      address
	negated, open bool
	letter        byte
	pattern       *regexp.Regexp
	text, flags   string
}

// delimited splits text at the first delimiter that has no backslash before it.
func delimited(text string, delimiter byte) (inside, rest string, ok bool) {
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case delimiter:
			return text[:i], text[i+1:], true
		}
	}
	return "", "", false
}

func parseAddress(script string, extended bool) (a address, rest string, ok bool) {
	if rest = strings.TrimLeft(script, "0123456789"); rest != script {
		wanted := number(script[:len(script)-len(rest)])
		return func(_ string, n int, _ bool) bool { return n == wanted }, rest, true
	} else if strings.HasPrefix(script, "$") {
		return func(_ string, _ int, last bool) bool { return last }, script[1:], true
	} else if !strings.HasPrefix(script, "/") {
		return nil, script, true
	}
	text, rest, ok := delimited(script[1:], '/')
	pattern, err := regexp.Compile(posixPattern(text, extended))
	return func(line string, _ int, _ bool) bool { return pattern.MatchString(line) }, rest, ok && err == nil && text != ""
}

func parseSed(script string, extended bool) (commands []*sedCommand, ok bool) {
	for script = strings.TrimLeft(script, "; \n"); script != ""; script = strings.TrimLeft(script, "; \n") {
		c := &sedCommand{}
		if c.from, script, ok = parseAddress(script, extended); ok && strings.HasPrefix(script, ",") {
			c.to, script, ok = parseAddress(script[1:], extended)
		}
		if script, c.negated = strings.CutPrefix(strings.TrimLeft(script, " "), "!"); !ok || script == "" {
			return nil, false
		}
		switch c.letter, script = script[0], script[1:]; {
		case strings.IndexByte("aic", c.letter) >= 0:
			c.text, script, _ = strings.Cut(strings.TrimPrefix(strings.TrimPrefix(strings.TrimLeft(script, " "), `\`), "\n"), "\n")
		case c.letter == 's' && script != "":
			text, rest, _ := delimited(script[1:], script[0])
			c.text, rest, ok = delimited(rest, script[0])
			script = strings.TrimLeft(rest, "gpiI")
			c.flags = strings.ToLower(rest[:len(rest)-len(script)])
			var err error
			c.pattern, err = regexp.Compile(pick(strings.Contains(c.flags, "i"), "(?i)", "") + posixPattern(text, extended))
			if !ok || err != nil || text == "" || strings.IndexAny(script+";", "; \n") != 0 {
				return nil, false
			}
			c.text = sedTemplate(c.text)
		case strings.IndexByte("pdq", c.letter) < 0:
			return nil, false
		}
		commands = append(commands, c)
	}
	return commands, true
}

// sedTemplate words a replacement as regexp.Expand does.
func sedTemplate(text string) string {
	swaps := []string{`\\`, `\`, `\&`, "&", "&", "${0}", "$", "$$", `\n`, "\n", `\t`, "\t"}
	for _, digit := range "0123456789" {
		swaps = append(swaps, `\`+string(digit), "${"+string(digit)+"}")
	}
	return strings.NewReplacer(append(swaps, `\`, "")...).Replace(text)
}

func (c *sedCommand) selects(line string, n int, last bool) bool {
	if c.open {
		c.open = !c.to(line, n, last)
		return !c.negated
	}
	starts := c.from == nil || c.from(line, n, last)
	c.open = starts && c.to != nil && !c.to("\x00", n, last)
	return starts != c.negated
}

// edit returns what the commands print for one line, and whether sed is to quit.
func edit(commands []*sedCommand, line string, n int, last, quiet bool) (out string, quit bool, err error) {
	after := ""
	for _, c := range commands {
		if quit || !c.selects(line, n, last) {
			continue
		}
		if len(out)+len(line)*(len(c.text)+1) > vfs.MaxFileSize { // the most that it could become
			return "", true, system.EFBIG
		}
		switch c.letter {
		case 'a':
			after += c.text + "\n"
		case 'i', 'p':
			out += pick(c.letter == 'p', line, c.text) + "\n"
		case 'c', 'd':
			return out + pick(c.letter == 'c' && !c.open, c.text+"\n", "") + after, false, nil
		case 'q':
			quit = true
		default:
			at := c.pattern.FindStringSubmatchIndex(line)
			if at != nil && strings.Contains(c.flags, "g") {
				line = c.pattern.ReplaceAllString(line, c.text)
			} else if at != nil {
				line = line[:at[0]] + string(c.pattern.ExpandString(nil, c.text, line, at)) + line[at[1]:]
			}
			out += pick(at != nil && strings.Contains(c.flags, "p"), line+"\n", "")
		}
	}
	return out + pick(quiet, "", line+"\n") + after, quit, nil
}

func runSed(ctx context.Context, p Process, o options) int {
	scripts, files := o.set['e'], o.operands
	if scripts == nil && len(files) > 0 {
		scripts, files = files[:1], files[1:]
	}
	commands, ok := parseSed(strings.Join(scripts, "\n"), o.has('E') || o.has('r'))
	if !ok || scripts == nil || o.value('i') != "" {
		return p.notModelled()
	}
	var failure error
	transform := func(text string) string {
		var out strings.Builder
		lines := splitLines(text)
		for i, quit := 0, false; i < len(lines) && !quit && ctx.Err() == nil; i++ {
			var printed string
			printed, quit, failure = edit(commands, lines[i], i+1, i+1 == len(lines), o.has('n'))
			out.WriteString(pick(i+1 == len(lines) && !strings.HasSuffix(text, "\n"), strings.TrimSuffix(printed, "\n"), printed))
		}
		return out.String()
	}
	all, unsaved := "", 0
	status := p.eachText(files, func(name string, content []byte) {
		if !o.has('i') {
			all += string(content)
		} else if text := transform(string(content)); failure == nil && ctx.Err() == nil {
			unsaved |= p.save(name, text)
		}
	})
	status = max(2*status, 4*unsaved, p.print(transform(all)))
	return max(status, p.check(failure))
}

// runAwk models one rule that prints: fields, NR, NF and strings, for the lines that match
// a pattern or pass one comparison.
func runAwk(_ context.Context, p Process, o options) int {
	const term = `\$?NF|\$?\d+|NR|"[^"]*"`
	script, files := o.verb()
	rule := regexp.MustCompile(`^\s*(?:(!?)/((?:[^/\\]|\\.)*)/|(` + term + `)\s*([=!<>]=|[<>])\s*(` + term + `))?\s*(?:\{\s*print\b((?:` + term + `|[\s,])*);?\s*\})?\s*$`).FindStringSubmatch(script)
	if rule == nil || len(unescape(o.value('F'))) > 1 {
		return p.notModelled()
	}
	pattern, err := regexp.Compile(rule[2])
	if err != nil {
		return p.notModelled()
	}
	terms := regexp.MustCompile(term+"|,").FindAllString(cmp.Or(strings.TrimSpace(rule[6]), "$0"), -1)
	return p.filter(files, func(lines []string) (out []string) {
		for n, line := range lines {
			fields := pick(strings.Trim(o.value('F'), " ") == "", strings.Fields(line), strings.Split(line, unescape(o.value('F'))))
			evaluate := func(term string) string {
				if strings.HasPrefix(term, `"`) {
					return unescape(strings.Trim(term, `"`))
				}
				term = strings.NewReplacer("NF", strconv.Itoa(len(fields)), "NR", strconv.Itoa(n+1), ",", " ").Replace(term)
				if index, isField := strings.CutPrefix(term, "$"); isField {
					return slices.Concat([]string{line}, fields, []string{""})[min(number(index), len(fields)+1)]
				}
				return term
			}
			if pattern.MatchString(line) != (rule[1] == "!") && (rule[4] == "" || compares(evaluate(rule[3]), rule[4], evaluate(rule[5]))) {
				out = append(out, strings.Join(collect(terms, evaluate), ""))
			}
		}
		return out
	})
}

func compares(a, operator, b string) bool {
	x, errX := strconv.ParseFloat(a, 64)
	y, errY := strconv.ParseFloat(b, 64)
	order := pick(errX == nil && errY == nil, cmp.Compare(x, y), cmp.Compare(a, b))
	return strings.Contains(strings.Replace(operator, "!=", "<>", 1), "<=>"[order+1:][:1])
}
