package machine

import (
	"bytes"
	"cmp"
	"io"
	"os"

	"golang.org/x/sys/unix"
)

// sharedInput is standard input as a pipe, which the interpreter needs so that a script and
// its commands can take turns at it. The pipe is a real one, and counts among the open files.
type sharedInput struct {
	source  io.Reader
	r, w    *os.File
	unpiped chan []byte // what had been read when the pipe was closed
}

// shareInput makes p's standard input a pipe, unless it is one. release closes it. With
// forJobs, it stays open after the pipeline that feeds it has ended.
func (p *Process) shareInput(forJobs bool) (release func(), err error) {
	if pipe, isPipe := p.Stdin.(*os.File); isPipe {
		if !forJobs {
			return func() {}, nil
		}
		own, err := duplicate(pipe)
		p.Stdin = own
		return func() { _ = own.Close() }, err
	}
	in := &sharedInput{source: p.Stdin, unpiped: make(chan []byte, 1)}
	if in.r, in.w, err = os.Pipe(); err != nil {
		return nil, err
	}
	go in.pump()
	p.Stdin = in.r
	p.shared = in
	return func() { _ = in.r.Close() }, nil
}

func duplicate(file *os.File) (*os.File, error) {
	raw, err := file.SyscallConn()
	if err != nil {
		return nil, err
	}
	var copied int
	var copyErr error
	err = raw.Control(func(fd uintptr) { copied, copyErr = unix.FcntlInt(fd, unix.F_DUPFD_CLOEXEC, 0) })
	if err = cmp.Or(err, copyErr); err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(copied), file.Name()), nil
}

func (in *sharedInput) pump() {
	const smallest, largest = 512, 16 << 10
	defer close(in.unpiped)
	defer in.w.Close() // the reader sees the end
	for buffer := make([]byte, smallest); ; {
		n, readErr := in.source.Read(buffer)
		if written, err := in.w.Write(buffer[:n]); err != nil || readErr != nil {
			in.unpiped <- buffer[written:n]
			return
		}
		if n == smallest && len(buffer) == smallest {
			buffer = make([]byte, largest)
		}
	}
}

// takeInput is for a program that will read its input to the end. It does without the pipe
// from here on, or each node with an agent would hold two open files.
func (p *Process) takeInput() {
	in := p.shared
	if in == nil || p.Stdin != io.Reader(in.r) {
		return
	}
	_ = in.w.Close()
	piped, _ := io.ReadAll(in.r)
	_ = in.r.Close()
	p.Stdin = io.MultiReader(bytes.NewReader(piped), &awaited{from: in.unpiped}, in.source)
}

// awaited reads the bytes that come on a channel.
type awaited struct {
	from <-chan []byte
	data []byte
}

func (a *awaited) Read(p []byte) (int, error) {
	if len(a.data) == 0 {
		a.data = <-a.from
		if len(a.data) == 0 {
			return 0, io.EOF
		}
	}
	n := copy(p, a.data)
	a.data = a.data[n:]
	return n, nil
}
