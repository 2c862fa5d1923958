package text

import (
	"context"
	"regexp"
	"strings"

	"shevek/core/system"
	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
	"shevek/simnode/internal/vfs"
)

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
	rest = strings.TrimLeft(script, "0123456789")
	if rest != script {
		wanted := simutil.Number(script[:len(script)-len(rest)])
		return func(_ string, n int, _ bool) bool { return n == wanted }, rest, true
	} else if strings.HasPrefix(script, "$") {
		return func(_ string, _ int, last bool) bool { return last }, script[1:], true
	} else if !strings.HasPrefix(script, "/") {
		return nil, script, true
	}
	text, rest, ok := delimited(script[1:], '/')
	pattern, err := compilePOSIX(sedPattern(text, '/', extended))
	return func(line string, _ int, _ bool) bool { return pattern.MatchString(line) }, rest, ok && err == nil && text != ""
}

func parseSed(script string, extended bool) (commands []*sedCommand, ok bool) {
	for script = strings.TrimLeft(script, "; \n"); script != ""; script = strings.TrimLeft(script, "; \n") {
		c := &sedCommand{}
		if c.from, script, ok = parseAddress(script, extended); ok && strings.HasPrefix(script, ",") {
			c.to, script, ok = parseAddress(script[1:], extended)
		}
		script, c.negated = strings.CutPrefix(strings.TrimLeft(script, " "), "!")
		if !ok || script == "" {
			return nil, false
		}
		c.letter = script[0]
		script = script[1:]
		switch {
		case strings.IndexByte("aic", c.letter) >= 0:
			c.text, script, _ = strings.Cut(strings.TrimPrefix(strings.TrimPrefix(strings.TrimLeft(script, " "), `\`), "\n"), "\n")
		case c.letter == 's' && script != "":
			delimiter := script[0]
			text, rest, _ := delimited(script[1:], delimiter)
			c.text, rest, ok = delimited(rest, delimiter)
			script = strings.TrimLeft(rest, "gpiI")
			c.flags = strings.ToLower(rest[:len(rest)-len(script)])
			var err error
			c.pattern, err = compilePOSIX(simutil.Pick(strings.Contains(c.flags, "i"), "(?i)", "") + sedPattern(text, delimiter, extended))
			if !ok || err != nil || text == "" || strings.IndexAny(script+";", "; \n") != 0 || !plainReplacement(c.text, c.pattern.NumSubexp()) {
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

// sedPattern is posixPattern with the escapes that sed adds.
func sedPattern(text string, delimiter byte, extended bool) string {
	plain := string(delimiter)
	return posixPattern(strings.NewReplacer(`\\`, `\\`, `\t`, "\t", `\n`, "\n", `\r`, "\r", `\`+plain, plain).Replace(text), extended)
}

// plainReplacement is false of one that changes case, has a character's code, or names a group that is missing.
func plainReplacement(text string, groups int) bool {
	for _, escape := range regexp.MustCompile(`\\.`).FindAllString(text, -1) {
		if strings.Contains("LUluEacdfovx", escape[1:]) || simutil.Number(escape[1:]) > groups {
			return false
		}
	}
	return true
}

// sedTemplate words a replacement as regexp.Expand does.
func sedTemplate(text string) string {
	swaps := []string{`\\`, `\`, `\&`, "&", "&", "${0}", "$", "$$", `\n`, "\n", `\t`, "\t", `\r`, "\r"}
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
			out += simutil.Pick(c.letter == 'p', line, c.text) + "\n"
		case 'c', 'd':
			return out + simutil.Pick(c.letter == 'c' && !c.open, c.text+"\n", "") + after, false, nil
		case 'q':
			quit = true
		default:
			at := c.pattern.FindStringSubmatchIndex(line)
			if at != nil && strings.Contains(c.flags, "g") {
				line = c.pattern.ReplaceAllString(line, c.text)
			} else if at != nil {
				line = line[:at[0]] + string(c.pattern.ExpandString(nil, c.text, line, at)) + line[at[1]:]
			}
			out += simutil.Pick(at != nil && strings.Contains(c.flags, "p"), line+"\n", "")
		}
	}
	return out + simutil.Pick(quiet, "", line+"\n") + after, quit, nil
}

func runSed(ctx context.Context, p machine.Process, o progutil.Options) int {
	scripts := o.Set['e']
	files := o.Operands
	if scripts == nil && len(files) > 0 {
		scripts = files[:1]
		files = files[1:]
	}
	commands, ok := parseSed(strings.Join(scripts, "\n"), o.Has('E') || o.Has('r'))
	if !ok || scripts == nil || o.Value('i') != "" || o.Has('i') && len(files) == 0 {
		return p.NotModelled()
	}
	var failure error
	transform := func(text string) string {
		var out strings.Builder
		lines := simutil.SplitLines(text)
		for i, quit := 0, false; i < len(lines) && !quit && ctx.Err() == nil; i++ {
			var printed string
			printed, quit, failure = edit(commands, lines[i], i+1, i+1 == len(lines), o.Has('n'))
			out.WriteString(simutil.Pick(i+1 == len(lines) && !strings.HasSuffix(text, "\n"), strings.TrimSuffix(printed, "\n"), printed))
		}
		return out.String()
	}
	all := ""
	unsaved := 0
	status := progutil.EachText(p, files, func(name string, content []byte) {
		if !o.Has('i') {
			all += simutil.Pick(all == "" || strings.HasSuffix(all, "\n"), "", "\n") + string(content)
			return
		}
		text := transform(string(content))
		if failure == nil && ctx.Err() == nil {
			unsaved |= p.Save(name, text)
		}
	})
	status = max(2*status, 4*unsaved, p.Print(transform(all)))
	return max(status, p.Check(failure))
}
