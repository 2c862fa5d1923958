// Package report turns the engine's events, and problems from any layer, into
// output. It is the only package that prints.
package report

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"unicode/utf8"

	"shevek/core/secret"
	"shevek/core/value"
)

const defaultWidth = 79

// Console is the two output streams of one command, and its log. Results go to Out;
// warnings and errors that end the command go to Err. It is safe for concurrent
// use once its fields are set.
type Console struct {
	Out, Err     io.Writer
	Verbosity    int  // the number of -v flags
	VerboseToErr bool // what -v adds goes to Err
	Terminal     bool // Out is a terminal that can rewrite a line
	Watched      bool // that terminal is a person's, and not one that a program records
	Colour       bool // write colour sequences
	Palette      Palette
	Width        int  // of banners; never less than 79
	Log          *Log // nil for none

	Secrets *secret.Set // masked in all that is printed; nil reveals them

	HideDeprecations bool

	mu        sync.Mutex
	said      map[string]bool
	outErr    error
	status    string // the line under the output, if there is one
	suspended int    // how many have the terminal for themselves
}

// Print writes text to Out, ending it with a newline if it has none.
func (c *Console) Print(colour Colour, text string) { c.print(c.Out, colour, text) }

func (c *Console) print(w io.Writer, colour Colour, text string) {
	text = c.Safe(text)
	c.write(w, colour, text)
	c.Log.add(logInfo, text)
}

// printJSON prints a document that was masked before it was formatted, and so stays valid.
func (c *Console) printJSON(document string) {
	document = Inert(document)
	c.write(c.Out, Plain, document)
	c.Log.add(logInfo, document)
}

// Detail returns the highest verbosity that the screen or the log asks for.
func (c *Console) Detail() int {
	if c.Log == nil {
		return c.Verbosity
	}
	return max(c.Verbosity, c.Log.Verbosity)
}

// Verbose prints a line when at least level -v flags were given.
func (c *Console) Verbose(level int, format string, args ...any) {
	switch {
	case c.Verbosity >= level && c.VerboseToErr:
		c.print(c.Err, Verbose, fmt.Sprintf(format, args...))
	case c.Verbosity >= level:
		c.print(c.Out, Verbose, fmt.Sprintf(format, args...))
	case c.Detail() >= level:
		c.Log.add(logInfo, c.Safe(fmt.Sprintf(format, args...)))
	}
}

func (c *Console) columns() int { return max(c.Width, defaultWidth) }

// Banner prints a heading that stars fill to the width of the terminal.
func (c *Console) Banner(title string) {
	title = c.Safe(strings.TrimSpace(title))
	width := utf8.RuneCountInString(title) - strings.Count(title, "\n")
	stars := max(c.columns()-width, 3)
	c.Print(Plain, "\n"+title+" "+strings.Repeat("*", stars))
}

// blankLine is for the screen alone.
func (c *Console) blankLine() { c.write(c.Out, Plain, "") }

// Warn prints a warning, unless the same one was printed before.
func (c *Console) Warn(p *value.Problem) {
	c.once(c.Err, Warned, logWarning, "[WARNING]: "+c.describe(p))
}

// Deprecated is Warn for something that a later Ansible will refuse.
func (c *Console) Deprecated(p *value.Problem) {
	if !c.HideDeprecations {
		c.Warnf("Deprecation warnings can be disabled by setting `deprecation_warnings=False` in ansible.cfg.")
		c.once(c.Err, Deprecation, logWarning, "[DEPRECATION WARNING]: "+c.describe(p))
	}
}

// Warnf is Warn for a warning that has no position.
func (c *Console) Warnf(format string, args ...any) {
	c.Warn(&value.Problem{Summary: fmt.Sprintf(format, args...)})
}

// Error prints an error to Err. Each part of a joined error stands alone.
func (c *Console) Error(err error) {
	// An error with several %w has parts too, and words of its own between them.
	if joined, ok := err.(interface{ Unwrap() []error }); ok && err.Error() == errors.Join(joined.Unwrap()...).Error() {
		for _, part := range joined.Unwrap() {
			c.Error(part)
		}
		return
	}
	c.problem(c.Err, value.AsProblem(err))
}

// Forget lets each warning and error be shown again, though it has been before.
func (c *Console) Forget() {
	c.mu.Lock()
	defer c.mu.Unlock()
	clear(c.said)
}

func (c *Console) problem(w io.Writer, p *value.Problem) {
	c.once(w, Failed, logError, "[ERROR]: "+c.describe(p))
}

func (c *Console) once(w io.Writer, colour Colour, level logLevel, text string) {
	text = c.Safe(text)
	c.mu.Lock()
	repeat := c.said[text]
	if c.said == nil {
		c.said = map[string]bool{}
	}
	c.said[text] = true
	c.mu.Unlock()
	if !repeat {
		c.write(w, colour, text)
		c.Log.add(level, strings.TrimSuffix(text, "\n")+"\n")
	}
}

func (c *Console) write(w io.Writer, colour Colour, text string) {
	c.writeRaw(w, c.paint(colour, strings.TrimSuffix(text, "\n"))+"\n")
}

// writeRaw does not stop a run half way for output that is lost. OutputError tells of that.
func (c *Console) writeRaw(w io.Writer, text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.eraseStatus()
	if _, err := io.WriteString(w, text); err != nil && c.outErr == nil && w == c.Out {
		c.outErr = err
	}
	c.drawStatus()
}

// OutputError returns the first failure to write to Out.
func (c *Console) OutputError() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.outErr
}

// PrintData is Print for the user's own text, which is asked for with its secrets.
func (c *Console) PrintData(text string) { c.write(c.Out, Plain, Displayed(text)) }

// Relay writes to Err what another program has printed, which need not be whole lines.
func (c *Console) Relay(text string) { c.writeRaw(c.Err, c.Safe(text)) }
