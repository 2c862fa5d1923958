package value

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"shevek/core/python"
	"shevek/vault"
)

const (
	writerPatience = 2 * time.Second // for a program to open the other end of a named pipe
	deviceLimit    = 1 << 20         // bytes; more than anyone types at a terminal
)

// fileLimit is the cause in the error for input that is refused here. It is an ErrLimit.
type fileLimit string

func (f fileLimit) Error() string { return string(f) }

func (fileLimit) Unwrap() error { return ErrLimit }

const (
	errTooLong   fileLimit = "it is endless or longer than 256 MiB, which is the limit"
	errDevice    fileLimit = "it is a device that does not end"
	errTalkative fileLimit = "the program printed more than 256 MiB, which is the limit"
	errNoWriter  fileLimit = "it is a pipe that no program writes to"
)

// ReadFile is os.ReadFile for a path that the user names. It reads a pipe, as of <(command), but
// refuses one that has no writer, and any file that is longer than a string may be.
func ReadFile(path string) ([]byte, error) {
	file, err := open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return readOpen(file)
}

// ReadAll is io.ReadAll with the limits of ReadFile, for input that is open already.
func ReadAll(input io.Reader) ([]byte, error) {
	if file, ok := input.(*os.File); ok {
		return readOpen(file)
	}
	var text BoundedText
	_, err := io.Copy(&text, input)
	if text.Err != nil {
		return nil, errTooLong
	}
	return []byte(text.String()), err
}

func readOpen(file *os.File) ([]byte, error) {
	path := file.Name()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	limit := int64(python.MaxText)
	tooLong := errTooLong
	switch {
	case info.Mode()&fs.ModeDevice != 0:
		limit = deviceLimit
		tooLong = errDevice
	case info.Size() > limit && !isVaulted(file):
		return nil, &fs.PathError{Op: "read", Path: path, Err: tooLong}
	}
	limit = max(limit, info.Size())
	data := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	size, err := data.ReadFrom(io.LimitReader(file, limit+1))
	if size > limit {
		return nil, &fs.PathError{Op: "read", Path: path, Err: tooLong}
	}
	return data.Bytes(), err
}

// isVaulted tells of a file that may be long because it is to be copied, and not to become a value.
func isVaulted(file *os.File) bool {
	head := make([]byte, 32)
	n, _ := file.ReadAt(head, 0)
	return vault.IsVaulted(head[:n])
}

// BoundedText collects what a program prints, and fails once that is longer than a string may be.
type BoundedText struct {
	Err    error // of the write that was too much
	pieces []string
	size   int
}

func (t *BoundedText) Write(p []byte) (int, error) {
	t.size += len(p)
	if t.size > python.MaxText {
		t.Err = errTalkative
		return 0, t.Err
	}
	t.pieces = append(t.pieces, string(p))
	return len(p), nil
}

func (t *BoundedText) String() string { return strings.Join(t.pieces, "") }

// open is os.Open, which for a named pipe waits for a writer, with a limit on that wait.
func open(path string) (*os.File, error) {
	if info, err := os.Stat(path); err != nil || info.Mode().Type() != fs.ModeNamedPipe {
		return os.Open(path)
	}
	giveUp := time.AfterFunc(writerPatience, func() { // the wait ends for any writer
		if writer, err := os.OpenFile(path, os.O_WRONLY|unix.O_NONBLOCK, 0); err == nil {
			writer.Close()
		}
	})
	file, err := os.Open(path)
	if !giveUp.Stop() && err == nil {
		file.Close()
		return nil, &fs.PathError{Op: "open", Path: path, Err: errNoWriter}
	}
	return file, err
}
