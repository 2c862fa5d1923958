package machine

import (
	"bytes"
	"context"
	"io"
	"os"
	"sync"
	"sync/atomic"
)

// TerminalMode is a set of a terminal's flags.
type TerminalMode uint32

// The flags that are modelled, named as in termios.
const (
	Echo TerminalMode = 1 << iota
	ICanon
	ICRNL
	ISig
	OPost

	Cooked = Echo | ICanon | ICRNL | ISig | OPost
)

// Terminal is a pseudo-terminal with a line discipline. Writing to it puts text on the screen.
type Terminal struct {
	mode     atomic.Uint32
	screen   io.Writer
	Keyboard *os.File // a pipe, which is the one kind of input that a shell can share

	mu        sync.Mutex
	interrupt func() // what ^C does
}

// OnTerminal puts the process on a new terminal between its Stdin and Stdout, until ctx
// ends. As on a real one, the end of Stdin is not passed on. ^C calls interrupt.
func (p *Process) OnTerminal(ctx context.Context, mode TerminalMode, interrupt func()) error {
	keyboard, typed, err := os.Pipe()
	if err != nil {
		return err
	}
	t := &Terminal{screen: p.Stdout, Keyboard: keyboard, interrupt: interrupt}
	t.SetMode(mode)
	go t.discipline(p.Stdin, typed)
	context.AfterFunc(ctx, func() {
		_ = typed.Close()
		_ = keyboard.Close()
	})
	p.TTY = t
	p.Stdin = keyboard
	p.Stdout = t
	p.Stderr = t
	return nil
}

// Mode returns the terminal's settings.
func (t *Terminal) Mode() TerminalMode { return TerminalMode(t.mode.Load()) }

// SetMode replaces the terminal's settings.
func (t *Terminal) SetMode(mode TerminalMode) { t.mode.Store(uint32(mode)) }

// onInterrupt changes what ^C does.
func (t *Terminal) onInterrupt(do func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.interrupt = do
}

func (t *Terminal) Write(p []byte) (int, error) {
	shown := p
	if t.Mode()&OPost != 0 {
		shown = bytes.ReplaceAll(p, []byte("\n"), []byte("\r\n"))
	}
	if _, err := t.screen.Write(shown); err != nil {
		return 0, err
	}
	return len(p), nil
}

// discipline passes what the client types to the programs.
func (t *Terminal) discipline(client io.Reader, programs io.WriteCloser) {
	const interrupt, endOfFile, backspace, erase, maxLine = 3, 4, 8, 127, 4095
	var line []byte
	for buffer := make([]byte, 16<<10); ; {
		n, err := client.Read(buffer)
		mode := t.Mode()
		keys := buffer[:n]
		var ready, echo []byte
		if mode&^OPost == 0 {
			ready = append(line, keys...)
			line = nil
			keys = nil
		}
		ended := false
		interrupted := false
		for _, key := range keys {
			if key == '\r' && mode&ICRNL != 0 {
				key = '\n'
			}
			switch {
			case key == interrupt && mode&ISig != 0:
				line = nil
				echo = append(echo, "^C\n"...)
				interrupted = true
			case mode&ICanon == 0 || key == '\n':
				ready = append(append(ready, line...), key)
				line = nil
				echo = append(echo, key)
			case key == endOfFile:
				ready = append(ready, line...)
				ended = ended || len(line) == 0
				line = nil
			case key == erase || key == backspace:
				if len(line) > 0 {
					line = line[:len(line)-1]
					echo = append(echo, "\b \b"...)
				}
			case len(line) < maxLine:
				line = append(line, key)
				echo = append(echo, key)
			}
		}
		if mode&Echo != 0 && len(echo) > 0 {
			_, _ = t.Write(echo) // the next read fails too
		}
		if interrupted { // after the echo, or the next prompt could come before it
			t.mu.Lock()
			t.interrupt()
			t.mu.Unlock()
		}
		_, failure := programs.Write(ready)
		if ended {
			_ = programs.Close()
		} else if failure != nil || err != nil {
			return
		}
	}
}

// ReadsTerminal reports whether standard input is the terminal.
func (p Process) ReadsTerminal() bool { return p.TTY != nil && p.Stdin == io.Reader(p.TTY.Keyboard) }

// isTerminal is test -t.
func (p Process) isTerminal(descriptor string) bool {
	return descriptor == "0" && p.ReadsTerminal() ||
		p.TTY != nil && (descriptor == "1" && p.Stdout == io.Writer(p.TTY) || descriptor == "2" && p.Stderr == io.Writer(p.TTY))
}
