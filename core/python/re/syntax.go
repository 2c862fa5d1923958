package re

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dlclark/regexp2"

	"shevek/core/python"
)

const (
	digits         = "0123456789"
	octalDigits    = "01234567"
	controlLetters = "abfnrtv"
	maxDepth       = 500 // of nested groups
)

// translator rewrites a Python pattern in the .NET syntax that regexp2 reads.
// Named groups become numbered ones, since the two number them differently.
type translator struct {
	python.Scanner
	length         int // of the whole pattern
	flags          Flags
	options        regexp2.RegexOptions
	verbose, ascii bool
	groups         groupTable
	depth          int
	lateFlags      string // the global flags that were not at the start
	err            error  // the first fault, after which nothing is left to read
}

func newTranslator(pattern string, flags Flags, letters string) *translator {
	t := &translator{Scanner: python.Scanner{Rest: pattern}, length: len(pattern), flags: flags, ascii: flags&Bytes != 0}
	t.groups.names = map[string]int{}
	if flags&IgnoreCase != 0 {
		t.setFlag('i')
	}
	if flags&Multiline != 0 {
		t.setFlag('m')
	}
	if flags&DotAll != 0 {
		t.setFlag('s')
	}
	for _, letter := range letters {
		t.setFlag(letter)
	}
	return t
}

func (t *translator) setFlag(letter rune) {
	switch letter {
	case 'i':
		t.options |= regexp2.IgnoreCase
	case 'm':
		t.options |= regexp2.Multiline
	case 's':
		t.options |= regexp2.Singleline
	case 'x':
		t.verbose = true
	case 'a':
		t.ascii = true
	}
}

func (t *translator) fail(err error) {
	t.err = cmp.Or(t.err, err)
	t.Rest = ""
}

func (t *translator) failf(format string, args ...any) { t.fail(python.Errorf(format, args...)) }

// flagLetters are those that a pattern may set. The locale of L is taken to be C.
func (t *translator) flagLetters() string {
	if t.flags&Bytes != 0 {
		return "aimsuxL"
	}
	return "aimsux"
}

// globalFlags takes and sets any groups such as (?i), and returns their letters.
func (t *translator) globalFlags() (letters string) {
	for in := t.Scanner; in.Prefix("(?"); t.Scanner = in {
		more := in.Run(t.flagLetters())
		if more == "" || in.Accept(")") == 0 {
			break
		}
		letters += more
	}
	for _, letter := range letters {
		t.setFlag(letter)
	}
	return letters
}

func (t *translator) translate() (string, error) {
	t.globalFlags()
	out := t.sequence()
	if t.Rest != "" {
		t.failf("unbalanced parenthesis in a regular expression")
	}
	return out, t.err
}

func (t *translator) char() rune {
	if t.Rest == "" {
		t.failf("a regular expression ends in the middle of an escape, set or group")
		return 0
	}
	r, size := t.flags.decode(t.Rest)
	t.Rest = t.Rest[size:]
	return r
}

// sequence translates up to a closing parenthesis or the end.
func (t *translator) sequence() string {
	var b strings.Builder
	atom := ""
	repeated := false
	for t.Rest != "" && t.Rest[0] != ')' {
		if t.verbose && t.Run(" \t\n\r\v\f") != "" {
			continue
		}
		if t.verbose && t.Accept("#") != 0 {
			_, t.Rest, _ = strings.Cut(t.Rest, "\n")
			continue
		}
		if t.flags&OnNode != 0 {
			if late := t.globalFlags(); late != "" {
				t.lateFlags += late
				continue
			}
		}
		quantifier := t.quantifier()
		switch {
		case quantifier == "":
			b.WriteString(atom)
			atom = t.atom()
			repeated = false
			continue
		case repeated:
			t.failf("multiple repeat in a regular expression")
		case atom == "" || atom == "|" || atom == "^" || atom == "$":
			t.failf("nothing to repeat in a regular expression")
		case t.Accept("+") != 0:
			atom = "(?>" + atom + quantifier + ")"
		case t.Accept("?") != 0:
			atom += quantifier + "?"
		default:
			atom += quantifier
		}
		repeated = true
	}
	return b.String() + atom
}

func (t *translator) quantifier() string {
	if c := t.Accept("*+?"); c != 0 {
		return string(c)
	}
	in := t.Scanner
	if in.Accept("{") == 0 {
		return ""
	}
	low := in.Run(digits)
	comma := ""
	if in.Accept(",") != 0 {
		comma = "," + in.Run(digits)
	}
	if in.Accept("}") == 0 || low+comma == "" {
		return ""
	}
	t.Scanner = in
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
	text, rest, found := strings.Cut(t.Rest, end)
	if !found {
		t.failf("missing %s in a regular expression", end)
	}
	t.Rest = rest
	return text
}

func (t *translator) reference(name string) string {
	n, err := t.groups.number(name)
	if err != nil {
		t.fail(err)
	}
	return strconv.Itoa(n)
}

func (t *translator) group() string {
	opening := "("
	verbose := t.verbose
	ascii := t.ascii
	switch {
	case t.Prefix("?#"):
		t.until(")")
		return "(?:)"
	case t.Prefix("?P="):
		return `\k<` + t.reference(t.until(")")) + ">"
	case t.Prefix("?P<"):
		t.groups.count++
		t.groups.names[t.until(">")] = t.groups.count
	case t.Prefix("?("):
		opening = "(?(" + t.reference(t.until(")")) + ")"
	case t.Prefix("?"):
		opening = "(?" + t.extension()
	default:
		t.groups.count++
	}
	t.depth++
	if t.depth > maxDepth {
		t.fail(python.Limitf("a regular expression is nested more than %d deep, which is the limit", maxDepth))
	}
	inner := t.sequence()
	t.char()
	t.depth--
	t.verbose = verbose
	t.ascii = ascii
	return opening + inner + ")"
}

func (t *translator) extension() string {
	for _, kind := range [...]string{":", "=", "!", ">", "<=", "<!"} {
		if t.Prefix(kind) {
			return kind
		}
	}
	flags := t.Run(t.flagLetters() + "-")
	if flags == "" || !t.Prefix(":") {
		t.failf("unknown extension, or global flags not at the start, in a regular expression")
	}
	on, _, _ := strings.Cut(flags, "-")
	if strings.Contains(flags, "x") {
		t.verbose = strings.Contains(on, "x")
	}
	if strings.ContainsAny(on, "au") {
		t.ascii = strings.Contains(on, "a") || t.flags&Bytes != 0
	}
	return strings.NewReplacer("a", "", "u", "", "L", "").Replace(flags) + ":"
}

// class returns the members of \d, \s or \w for use in a set, and whether the
// escape was in capitals, which means all other characters.
func (t *translator) class() (members string, negated bool) {
	c := t.Accept("dswDSW")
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
	if c := t.Accept("bB"); c != 0 {
		if t.flags&Bytes != 0 { // regexp2's own is faster, and knows no other letters among bytes
			return `\` + string(c)
		}
		word := "[" + t.classes()['w'] + "]"
		edge := "(?<=" + word + ")(?!" + word + ")|(?<!" + word + ")(?=" + word + ")"
		return map[byte]string{'b': "(?:", 'B': "(?!"}[c] + edge + ")"
	}
	if t.flags&OnNode != 0 && t.Prefix("z") {
		return `\z`
	}
	if c := t.Accept("AZ"); c != 0 {
		return `\` + strings.Replace(string(c), "Z", "z", 1)
	}
	if code, ok := scanOctal(&t.Scanner); ok {
		return literalRune(t.flags.character(code))
	}
	if number := t.RunUpTo(digits, 2); number != "" {
		return `\k<` + t.reference(number) + ">"
	}
	return literalRune(t.escapedChar())
}

// escapedChar reads what follows a backslash and stands for one character.
func (t *translator) escapedChar() rune {
	position := t.length - len(t.Rest) - 1
	if c := t.Accept(controlLetters); c != 0 {
		return control(c)
	}
	if number := t.RunUpTo(octalDigits, 3); number != "" {
		code, _ := strconv.ParseInt(number, 8, 32)
		return t.flags.character(rune(code))
	}
	r := t.char()
	switch {
	case r == 'x' || (r == 'u' || r == 'U') && t.flags&Bytes == 0:
		width := 2 << strings.IndexRune("xuU", r)
		number := t.RunUpTo(digits+"abcdefABCDEF", width)
		code, err := strconv.ParseInt(number, 16, 32)
		if err != nil || len(number) < width || code > unicode.MaxRune {
			t.failf(`truncated \%c%s escape`, r, strings.Repeat("X", width))
		}
		return t.flags.character(rune(code))
	case r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r)):
		t.failf(`bad escape \%c at position %d`, r, position)
	}
	return r
}

// control returns the character that one of controlLetters stands for.
func control(letter byte) rune {
	return rune("\a\b\f\n\r\t\v"[strings.IndexByte(controlLetters, letter)])
}

// scanOctal takes an octal escape: a zero and up to two digits, or three digits.
func scanOctal(in *python.Scanner) (rune, bool) {
	ahead := *in
	number := ahead.RunUpTo(octalDigits, 3)
	if number == "" || len(number) < 3 && number[0] != '0' {
		return 0, false
	}
	*in = ahead
	code, _ := strconv.ParseInt(number, 8, 32)
	return rune(code), true
}

// literalRune writes one character so that it has no special meaning.
func literalRune(r rune) string {
	if isStrayByte(r) || r < utf8.RuneSelf && !unicode.IsLetter(r) && !unicode.IsDigit(r) {
		return fmt.Sprintf(`\u%04x`, r)
	}
	return string(r)
}

func (t *translator) set() string {
	out := ""
	inverted := t.Prefix("^")
	var alternatives []string // regexp2 gets a negated class wrong among other members
	member := func() (string, bool) {
		if !t.Prefix(`\`) {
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
	for first := true; t.err == nil && (first || !t.Prefix("]")); first = false {
		low, single := member()
		out += low
		if strings.HasPrefix(t.Rest, "-]") || !t.Prefix("-") {
			continue
		}
		high, alsoSingle := member()
		if !single || !alsoSingle {
			t.failf("bad character range in a regular expression")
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
	if len(alternatives) == 1 {
		return alternatives[0]
	}
	return "(?>" + strings.Join(alternatives, "|") + ")"
}
