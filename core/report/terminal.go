package report

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Displayed returns text as Ansible prints it: CRLF as LF, and ? for each run of
// bytes that is not UTF-8.
func Displayed(text string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\r\n", "\n"), "?")
}

// Safe returns text as it may be shown: with its secrets masked, and unable to drive a terminal.
func (c *Console) Safe(text string) string {
	return Inert(Displayed(c.Secrets.Mask(text)))
}

// Inert writes each control character but those of colour as an escape, which is valid in a
// JSON string too. Output that is piped or logged ends on a terminal sooner or later.
func Inert(text string) string {
	at := strings.IndexFunc(text, drivesTerminal)
	if at < 0 {
		return text
	}
	var b strings.Builder
	coloured := false
	for ; at >= 0; at = strings.IndexFunc(text, drivesTerminal) {
		b.WriteString(text[:at])
		text = text[at:]
		r, size := utf8.DecodeRuneInString(text)
		switch sequence := leadingColour(text); {
		case sequence != "":
			b.WriteString(sequence)
			coloured = strings.Trim(sequence, "\x1b[0;m") != ""
			size = len(sequence)
		case r == '\r' && strings.TrimLeft(text, "\r") == "" || strings.HasPrefix(text, "\r\n"):
			b.WriteRune(r) // nothing follows on its line that could overwrite
		default:
			fmt.Fprintf(&b, `\u%04x`, r)
		}
		text = text[size:]
	}
	if !coloured {
		return b.String() + text
	}
	// A colour that stayed on could hide what other hosts say.
	line := strings.TrimRight(text, "\n")
	return b.String() + line + endColour + text[len(line):]
}

func drivesTerminal(r rune) bool {
	return r != '\n' && r != '\t' && r != 0 && unicode.IsControl(r)
}

// leadingColour returns the colour sequence that text starts with, or "".
func leadingColour(text string) string {
	parameters, ok := strings.CutPrefix(text, "\x1b[")
	if !ok {
		return ""
	}
	rest, ok := strings.CutPrefix(strings.TrimLeft(parameters, "0123456789;:"), "m")
	if !ok {
		return ""
	}
	return text[:len(text)-len(rest)]
}

// Printable quotes a name from a file or a node unless it is all on one line and visible.
func Printable(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return strconv.Quote(text)
	}
	return text
}
