// Package report turns the engine's events, and problems from any layer, into
// output. It is the only package that prints.
package report

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"unicode/utf8"

	"shevek/core/value"
)

// Colour is the parameter of a terminal's colour sequence, or Plain.
type Colour string

// The colours of Ansible's default output.
const (
	Plain        Colour = ""
	Red          Colour = "0;31"
	Green        Colour = "0;32"
	Yellow       Colour = "0;33"
	Blue         Colour = "0;34"
	Purple       Colour = "0;35"
	Cyan         Colour = "0;36"
	Gray         Colour = "1;30"
	BrightRed    Colour = "1;31"
	BrightPurple Colour = "1;35"
)

const defaultWidth = 79

// Console is the two output streams of one command. Results go to Out; warnings
// and errors that end the command go to Err. It is safe for concurrent use once
// its fields are set.
type Console struct {
	Out, Err  io.Writer
	Verbosity int  // the number of -v flags
	Colour    bool // write colour sequences
	Width     int  // of banners; never less than 79

	mu    sync.Mutex
	shown map[string]bool
}

// Print writes text to Out, ending it with a newline if it has none.
func (c *Console) Print(colour Colour, text string) { c.write(c.Out, colour, text) }

// Verbose prints a line when at least level -v flags were given.
func (c *Console) Verbose(level int, format string, args ...any) {
	if c.Verbosity >= level {
		c.Print(Blue, fmt.Sprintf(format, args...))
	}
}

// Banner prints a heading that stars fill to the width of the terminal.
func (c *Console) Banner(title string) {
	title = strings.TrimSpace(title)
	stars := max(max(c.Width, defaultWidth)-utf8.RuneCountInString(title), 3)
	c.Print(Plain, "\n"+title+" "+strings.Repeat("*", stars))
}

// Warn prints a warning, unless the same one was printed before.
func (c *Console) Warn(p *value.Problem) {
	c.once(c.Err, BrightPurple, "[WARNING]: "+describe(p))
}

// Deprecated is Warn for something that a later Ansible will refuse.
func (c *Console) Deprecated(p *value.Problem) {
	c.once(c.Err, Purple, "[DEPRECATION WARNING]: "+describe(p))
}

// Warnf is Warn for a warning that has no position.
func (c *Console) Warnf(format string, args ...any) {
	c.Warn(&value.Problem{Summary: fmt.Sprintf(format, args...)})
}

// Error prints an error to Err. Each part of a joined error stands alone.
func (c *Console) Error(err error) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, part := range joined.Unwrap() {
			c.Error(part)
		}
		return
	}
	c.problem(c.Err, value.AsProblem(err))
}

func (c *Console) problem(w io.Writer, p *value.Problem) { c.once(w, Red, "[ERROR]: "+describe(p)) }

func (c *Console) once(w io.Writer, colour Colour, text string) {
	c.mu.Lock()
	repeat := c.shown[text]
	if c.shown == nil {
		c.shown = map[string]bool{}
	}
	c.shown[text] = true
	c.mu.Unlock()
	if !repeat {
		c.write(w, colour, text)
	}
}

func (c *Console) write(w io.Writer, colour Colour, text string) {
	text = c.paint(colour, strings.TrimSuffix(Displayed(text), "\n")) + "\n"
	c.mu.Lock()
	defer c.mu.Unlock()
	_, _ = io.WriteString(w, text) // a closed pipe must not stop a run half way
}

// Displayed returns text as Ansible prints it: CRLF as LF, and ? for each run of
// bytes that is not UTF-8.
func Displayed(text string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\r\n", "\n"), "?")
}

// paint colours each line of text on its own, so that a pager can cut anywhere.
func (c *Console) paint(colour Colour, text string) string {
	if !c.Colour || colour == Plain {
		return text
	}
	start, end := "\x1b["+string(colour)+"m", "\x1b[0m"
	return start + strings.ReplaceAll(text, "\n", end+"\n"+start) + end
}
