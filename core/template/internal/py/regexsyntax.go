package py

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dlclark/regexp2"

	"shevek/core/template/internal/syntax"
)

// translator rewrites a Python pattern in the .NET syntax that regexp2 reads.
// Named groups become numbered ones, since the two number them differently.
type translator struct {
	scanner
	options        regexp2.RegexOptions
	verbose, ascii bool
	groups         int
	names          map[string]int
	depth          int
}

func (t *translator) translate() string {
	for strings.HasPrefix(t.rest, "(?") {
		in := scanner{t.rest[2:]}
		flags := in.run("aimsux")
		if flags == "" || in.accept(")") == 0 {
			break
		}
		t.rest = in.rest
		for _, flag := range flags {
			t.options |= map[rune]regexp2.RegexOptions{'i': regexp2.IgnoreCase, 'm': regexp2.Multiline, 's': regexp2.Singleline}[flag]
			t.verbose, t.ascii = t.verbose || flag == 'x', t.ascii || flag == 'a'
		}
	}
	out := t.sequence()
	if t.rest != "" {
		Fail("unbalanced parenthesis in a regular expression")
	}
	return out
}

func (t *translator) char() rune {
	r, size := utf8.DecodeRuneInString(t.rest)
	if size == 0 {
		Fail("a regular expression ends in the middle of an escape, set or group")
	}
	t.rest = t.rest[size:]
	return r
}

// sequence translates up to a closing parenthesis or the end.
func (t *translator) sequence() string {
	var b strings.Builder
	atom, repeated := "", false
	for t.rest != "" && t.rest[0] != ')' {
		if t.verbose && t.run(" \t\n\r\v\f") != "" {
			continue
		}
		if t.verbose && t.accept("#") != 0 {
			_, t.rest, _ = strings.Cut(t.rest, "\n")
			continue
		}
		quantifier := t.quantifier()
		switch {
		case quantifier == "":
			b.WriteString(atom)
			atom, repeated = t.atom(), false
			continue
		case repeated:
			Fail("multiple repeat in a regular expression")
		case atom == "" || atom == "|" || atom == "^" || atom == "$":
			Fail("nothing to repeat in a regular expression")
		case t.accept("+") != 0:
			atom = "(?>" + atom + quantifier + ")"
		case t.accept("?") != 0:
			atom += quantifier + "?"
		default:
			atom += quantifier
		}
		repeated = true
	}
	return b.String() + atom
}

func (t *translator) quantifier() string {
	if c := t.accept("*+?"); c != 0 {
		return string(c)
	}
	in := t.scanner
	if in.accept("{") == 0 {
		return ""
	}
	low, comma := in.run("0123456789"), ""
	if in.accept(",") != 0 {
		comma = "," + in.run("0123456789")
	}
	if in.accept("}") == 0 || low+comma == "" {
		return ""
	}
	t.scanner = in
	return "{" + cmp.Or(low, "0") + comma + "}"
}

func (t *translator) atom() string {
	switch r := t.char(); r {
	case '.', '^', '$', '|':
		return string(r)
	case '[':
		return t.set()
	case '(':
		return t.group()
	case '\\':
		return t.escape()
	default:
		return literalRune(r)
	}
}

func (t *translator) until(end string) string {
	text, rest, found := strings.Cut(t.rest, end)
	if !found {
		Fail("missing %s in a regular expression", end)
	}
	t.rest = rest
	return text
}

func (t *translator) prefix(text string) (found bool) {
	t.rest, found = strings.CutPrefix(t.rest, text)
	return found
}

func (t *translator) reference(name string) string {
	return strconv.Itoa((&Regex{Groups: t.groups, names: t.names}).GroupNumber(name))
}

func (t *translator) group() string {
	opening, verbose := "(", t.verbose
	switch {
	case t.prefix("?#"):
		t.until(")")
		return "(?:)"
	case t.prefix("?P="):
		return `\k<` + t.reference(t.until(")")) + ">"
	case t.prefix("?P<"):
		t.groups++
		t.names[t.until(">")] = t.groups
	case t.prefix("?("):
		opening = "(?(" + t.reference(t.until(")")) + ")"
	case t.prefix("?"):
		opening = "(?" + t.extension()
	default:
		t.groups++
	}
	t.depth++
	CheckDepth(t.depth)
	inner := t.sequence()
	t.char()
	t.depth, t.verbose = t.depth-1, verbose
	return opening + inner + ")"
}

func (t *translator) extension() string {
	for _, kind := range [...]string{":", "=", "!", ">", "<=", "<!"} {
		if t.prefix(kind) {
			return kind
		}
	}
	flags := t.run("imsx-")
	if flags == "" || !t.prefix(":") {
		Fail("unknown extension, or global flags not at the start, in a regular expression")
	}
	if on, _, _ := strings.Cut(flags, "-"); strings.Contains(flags, "x") {
		t.verbose = strings.Contains(on, "x")
	}
	return flags + ":"
}

// class returns the members of \d, \s or \w for use in a set, and whether the
// escape was in capitals, which means all other characters.
func (t *translator) class() (members string, negated bool) {
	c := t.accept("dswDSW")
	return t.classes()[c|0x20], c < 'a'
}

func (t *translator) classes() map[byte]string {
	if t.ascii {
		return map[byte]string{'d': `0-9`, 's': `\t-\r\x20`, 'w': `0-9A-Z_a-z`}
	}
	return map[byte]string{'d': `\p{Nd}`, 's': `\s\x1c-\x1f`, 'w': `\p{L}\p{N}_`}
}

func (t *translator) escape() string {
	if class, negated := t.class(); class != "" && negated {
		return "[^" + class + "]"
	} else if class != "" {
		return "[" + class + "]"
	}
	if c := t.accept("bB"); c != 0 {
		word := "[" + t.classes()['w'] + "]"
		edge := "(?<=" + word + ")(?!" + word + ")|(?<!" + word + ")(?=" + word + ")"
		return map[byte]string{'b': "(?:", 'B': "(?!"}[c] + edge + ")"
	}
	if c := t.accept("AZ"); c != 0 {
		return `\` + strings.Replace(string(c), "Z", "z", 1)
	}
	if code, ok := t.octal(); ok {
		return literalRune(code)
	}
	if digits := t.groupDigits(); digits != "" {
		return `\k<` + t.reference(digits) + ">"
	}
	return literalRune(t.escapedChar())
}

func (t *translator) escapedChar() rune {
	r := t.char()
	length := 0
	switch {
	case r == 'x' || r == 'u' || r == 'U':
		length = min(2<<strings.IndexRune("xuU", r), len(t.rest))
	case r >= '0' && r <= '7':
		length = min(2, len(t.rest)-len(strings.TrimLeft(t.rest, "01234567")))
	case strings.ContainsRune("abfnrtv", r):
	case r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r)):
		Fail(`bad escape \%c`, r)
	default:
		return r
	}
	text := Must(syntax.Unescape(fmt.Sprintf(`\%c%s`, r, t.rest[:length])))
	t.rest = t.rest[length:]
	return []rune(text)[0]
}

func (t *translator) set() string {
	out, inverted := "", t.prefix("^")
	var alternatives []string // regexp2 gets a negated class wrong among other members
	member := func() (string, bool) {
		if !t.prefix(`\`) {
			return literalRune(t.char()), true
		}
		if class, negated := t.class(); class != "" && negated {
			alternatives = append(alternatives, "[^"+class+"]")
			return "", false
		} else if class != "" {
			return class, false
		}
		return literalRune(t.escapedChar()), true
	}
	for first := true; first || !t.prefix("]"); first = false {
		low, single := member()
		if out += low; strings.HasPrefix(t.rest, "-]") || !t.prefix("-") {
			continue
		}
		high, alsoSingle := member()
		if !single || !alsoSingle {
			Fail("bad character range in a regular expression")
		}
		out += "-" + high
	}
	if alternatives == nil && inverted {
		return "[^" + out + "]"
	}
	if out != "" {
		alternatives = append(alternatives, "["+out+"]")
	}
	if inverted {
		return "(?:(?!" + strings.Join(alternatives, "|") + ")(?s:.))"
	}
	return "(?>" + strings.Join(alternatives, "|") + ")"
}
