package terminal

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"
)

// ErrNoInput is the cause when a line cannot be read.
var ErrNoInput = errors.New("The input cannot be read")

// LineEditor reads lines. At a terminal they can be edited, recalled and completed with Tab.
type LineEditor struct {
	Interactive bool
	proc        Process
	editor      *term.Terminal
	piped       *bufio.Scanner
}

// NewLineEditor reads the standard input of proc. choices returns what may follow some words.
func NewLineEditor(proc Process, choices func(words []string) []string) *LineEditor {
	e := &LineEditor{Interactive: Is(proc.Stdin), proc: proc, piped: bufio.NewScanner(proc.Stdin)}
	e.piped.Buffer(nil, 1<<20)
	screen := proc.Stdout
	if !Is(screen) {
		screen = proc.Stderr
	}
	e.editor = term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{clearOnInterrupt{proc.Stdin}, screen}, "")
	e.editor.AutoCompleteCallback = func(line string, at int, key rune) (string, int, bool) {
		if key != '\t' {
			return "", 0, false
		}
		rest := completion(line[:at], choices)
		return line[:at] + rest + line[at:], at + len(rest), true
	}
	return e
}

// Read returns the next line, or io.EOF.
func (e *LineEditor) Read(prompt string) (string, error) {
	read := e.readPiped
	if e.Interactive {
		read = e.readTyped
	}
	line, err := read(prompt)
	if err != nil && !errors.Is(err, io.EOF) {
		return "", fmt.Errorf("%w: %w", ErrNoInput, err)
	}
	return line, err
}

func (e *LineEditor) readPiped(prompt string) (string, error) {
	fmt.Fprint(e.proc.Stdout, prompt)
	if e.piped.Scan() {
		return strings.TrimPrefix(e.piped.Text(), "\ufeff"), nil
	}
	if err := e.piped.Err(); err != nil {
		return "", err
	}
	return "", io.EOF
}

func (e *LineEditor) readTyped(prompt string) (string, error) {
	fd := int(e.proc.Stdin.(*os.File).Fd())
	state, err := term.MakeRaw(fd)
	if err != nil {
		return "", err
	}
	defer func() { _ = term.Restore(fd, state) }() // nothing more can be done for the terminal
	if width, height, err := term.GetSize(fd); err == nil && width > 0 {
		_ = e.editor.SetSize(width, height) // reading says if the terminal has gone
	}
	e.editor.SetPrompt(prompt)
	return e.editor.ReadLine()
}

// clearOnInterrupt makes Ctrl-C erase the line. The editor would take it for the end of the input.
type clearOnInterrupt struct{ io.Reader }

func (r clearOnInterrupt) Read(keys []byte) (int, error) {
	const interrupt, toEndAndErase = "\x03", "\x05\x15"
	n, err := r.Reader.Read(keys[:max(len(keys)/len(toEndAndErase), 1)])
	return copy(keys, bytes.ReplaceAll(keys[:n], []byte(interrupt), []byte(toEndAndErase))), err
}

// completion returns what all the choices for the last word of typed go on with.
func completion(typed string, choices func([]string) []string) string {
	start := strings.LastIndexAny(typed, " :,!&") + 1
	word := typed[start:]
	fitting := slices.DeleteFunc(choices(strings.Fields(typed[:start])), func(choice string) bool {
		return !strings.HasPrefix(choice, word) || strings.ContainsFunc(choice, func(r rune) bool { return r <= ' ' || r > '~' })
	})
	if len(fitting) == 0 {
		return ""
	}
	first := slices.Min(fitting)
	last := slices.Max(fitting)
	shared := len(word)
	for shared < len(first) && first[shared] == last[shared] {
		shared++
	}
	return first[len(word):shared]
}
