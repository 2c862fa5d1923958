package login

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"strings"
	"time"

	"shevek/core/system"
	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
)

// runSCP is the far end of scp's own protocol, which clients before OpenSSH 9.0 use, and
// later ones with -O. A node reaches no other host.
func runSCP(ctx context.Context, p machine.Process, o progutil.Options) int {
	s := &scpSession{Process: p, Options: o, in: bufio.NewReader(progutil.UntilDone(ctx, p.Stdin))}
	var err error
	switch {
	case o.Has('t') && len(o.Operands) == 1:
		s.Printf("\x00")
		err = s.receive(o.Operands[0], 0)
	case o.Has('f'):
		err = s.await()
		for _, name := range o.Operands {
			if err == nil {
				err = s.send(name, 0)
			}
		}
	default:
		return p.NotModelled()
	}
	if s.failed || err != nil && !errors.Is(err, io.EOF) {
		return 1
	}
	return 0
}

type scpSession struct {
	machine.Process
	progutil.Options
	in     *bufio.Reader
	failed bool
}

// answer acknowledges a step, or says why it failed.
func (s *scpSession) answer(name string, err error) bool {
	if err == nil {
		s.Printf("\x00")
		return true
	}
	s.failed = true
	s.Printf("\x01scp: %s: %v\n", name, err)
	return false
}

var errRefused = errors.New("the other end refused")

// await reads the other end's answer.
func (s *scpSession) await() error {
	code, err := s.in.ReadByte()
	if err != nil || code == 0 {
		return err
	}
	_, _ = s.in.ReadSlice('\n') // the client has shown its own reason
	return errRefused
}

// receive takes files into target, until the end of the input or of a folder.
func (s *scpSession) receive(target string, depth int) error {
	var atime, mtime system.Stamp
	for depth < machine.MaxDepth {
		line, err := s.in.ReadSlice('\n')
		if err != nil {
			return err
		}
		var perm system.Perm
		var size, seconds, accessed int64
		words := strings.SplitN(strings.TrimSuffix(string(line[1:]), "\n"), " ", 3)
		switch kind := line[0]; {
		case kind == 'E':
			s.answer("", nil)
			return nil
		case kind == 1:
			s.failed = true
		case kind == 'T':
			_, err = fmt.Sscanf(string(line), "T%d 0 %d 0", &seconds, &accessed)
			mtime.Time = time.Unix(seconds, 0)
			atime.Time = time.Unix(accessed, 0)
			s.answer("times", err)
		case kind != 'C' && kind != 'D' || len(words) < 3 || strings.Contains(words[2], "/") || words[2] == "..":
			s.answer("protocol error", system.EINVAL)
			return errRefused
		default:
			name := target
			if info, err := s.FS.Stat(target, true); err == nil && info.Kind == system.KindDir {
				name += "/" + words[2]
			}
			if _, err = fmt.Sscanf(words[0]+" "+words[1], "%o %d", &perm, &size); err == nil && kind == 'D' {
				if s.answer(name, s.FS.MakeAll(name, (perm|0o700)&0o777&^s.Umask)) {
					err = s.receive(name, depth+1)
				}
			} else if err == nil {
				err = s.receiveFile(name, perm&0o777, size)
			}
			if s.Has('p') { // as far as the user may
				_ = s.FS.Chmod(name, perm&0o777)
				_ = s.FS.Chtimes(name, atime, mtime)
			}
		}
		if err != nil {
			return err
		}
	}
	return system.ELOOP
}

func (s *scpSession) receiveFile(name string, perm system.Perm, size int64) error {
	w, failure := s.FS.OpenWriter(name, os.O_TRUNC, perm&^s.Umask)
	if !s.answer(name, failure) {
		return nil
	}
	content := io.LimitReader(s.in, size)
	_, failure = io.Copy(w, content)
	_, err := io.Copy(io.Discard, content)
	err = cmp.Or(err, s.await())
	s.answer(name, failure)
	return err
}

func (s *scpSession) send(name string, depth int) error {
	info, err := s.FS.Stat(name, true)
	var data []byte
	var names []string
	switch {
	case err != nil:
	case depth >= machine.MaxDepth:
		err = system.ELOOP
	case info.Kind == system.KindDir && s.Has('r'):
		names, err = s.FS.List(name)
	default:
		data, err = s.FS.ReadFile(name)
	}
	if err != nil {
		s.answer(name, err)
		return nil
	}
	step := func(format string, args ...any) {
		if err == nil {
			s.Printf(format, args...)
			err = s.await()
		}
	}
	if s.Has('p') {
		step("T%d 0 %d 0\n", info.Mtime.Unix(), info.Atime.Unix())
	}
	if info.Kind != system.KindDir {
		step("C%04o %d %s\n", info.Perm, len(data), path.Base(name))
		step("%s\x00", data)
		return err
	}
	step("D%04o 0 %s\n", info.Perm, path.Base(name))
	for _, entry := range names {
		if err == nil {
			err = s.send(name+"/"+entry, depth+1)
		}
	}
	step("E\n")
	return err
}
