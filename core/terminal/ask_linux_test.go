package terminal

import (
	"io"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"shevek/core/system"
)

// The prompt is too long for the terminal's buffer, so the answer is typed while it is still being written.
func TestSecretTypedDuringThePromptIsNotEchoed(t *testing.T) {
	screen, tty, err := system.OpenTerminal()
	if err != nil {
		t.Fatal(err)
	}
	defer screen.Close()
	modes, err := unix.IoctlGetTermios(int(tty.Fd()), unix.TCGETS)
	if err != nil {
		t.Fatal(err)
	}
	modes.Lflag |= unix.ECHO
	if err := unix.IoctlSetTermios(int(tty.Fd()), unix.TCSETS, modes); err != nil {
		t.Fatal(err)
	}
	answer := make(chan string, 1)
	go func() {
		defer tty.Close()
		secret, _ := ReadSecret(tty, strings.Repeat("?", 1<<20))
		answer <- secret
	}()
	if _, err := screen.Read(make([]byte, 1)); err != nil {
		t.Fatal(err)
	}
	if _, err := io.WriteString(screen, "hunter2\r"); err != nil {
		t.Fatal(err)
	}
	shown, _ := io.ReadAll(screen) // a terminal ends with an error
	if echo := strings.Trim(strings.ReplaceAll(string(shown), "?", ""), "\r\n"); echo != "" {
		t.Errorf("the terminal showed %q", echo)
	}
	if secret := <-answer; secret != "hunter2" {
		t.Errorf("read %q", secret)
	}
}
