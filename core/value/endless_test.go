package value

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"
)

func TestAFileThatHasNoEndIsRefused(t *testing.T) {
	pipe := filepath.Join(t.TempDir(), "pipe")
	huge := filepath.Join(t.TempDir(), "huge")
	if err := errors.Join(unix.Mkfifo(pipe, 0o600), os.WriteFile(huge, nil, 0o600), os.Truncate(huge, 1<<36)); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]error{"/dev/zero": errDevice, "/dev/null": nil, pipe: errNoWriter, huge: errTooLong} {
		if _, err := (Reader{}).File(path); !errors.Is(err, want) {
			t.Errorf("%s: got %v", path, err)
		}
	}
	go func() { _ = os.WriteFile(pipe, []byte("a: 1"), 0) }() // the reader reports a failure
	if data, err := ReadFile(pipe); string(data) != "a: 1" || err != nil {
		t.Errorf("a pipe with a writer: got %q, %v", data, err)
	}
}
