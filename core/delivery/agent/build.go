package agent

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
)

// Build is a build of this program, as an agent to send to nodes.
type Build struct {
	Name    string // changes with the content
	size    int64
	Machine elf.Machine
	Plain   func() ([]byte, error)
	Gzipped func() ([]byte, error)
}

// ErrDynamic says why a build cannot be the agent.
var ErrDynamic = errors.New("this program is dynamically linked: build it with CGO_ENABLED=0")

// openBinary reads only the headers. The file stays open, so that what is sent is
// what was named even if the program is replaced during the run.
func openBinary(path string) (*Build, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	headers, err := elf.NewFile(file)
	if err != nil {
		return nil, errors.New("this program is not a Linux executable")
	}
	if slices.ContainsFunc(headers.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }) {
		return nil, ErrDynamic
	}
	// Go's build id ends in a hash of the content, which saves reading it all.
	identity := io.NewSectionReader(file, 0, info.Size())
	if note := headers.Section(".note.go.buildid"); note != nil && note.Size > 80 {
		identity = io.NewSectionReader(note, 0, int64(note.Size))
	}
	sum := sha256.New()
	if _, err := io.Copy(sum, identity); err != nil {
		return nil, err
	}
	b := &Build{Name: fmt.Sprintf("agent-%x", sum.Sum(nil)[:12]), size: info.Size(), Machine: headers.Machine}
	b.Plain = sync.OnceValues(func() ([]byte, error) { return io.ReadAll(io.NewSectionReader(file, 0, b.size)) })
	b.Gzipped = sync.OnceValues(func() ([]byte, error) { return compress(io.NewSectionReader(file, 0, b.size)) })
	return b, nil
}

func compress(r io.Reader) ([]byte, error) {
	var packed bytes.Buffer
	w, err := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	if err != nil {
		return nil, err
	}
	_, err = io.Copy(w, r)
	err = errors.Join(err, w.Close())
	return packed.Bytes(), err
}

func (b *Build) runsOn(node Platform) bool {
	machines := map[string]elf.Machine{"x86_64": elf.EM_X86_64, "aarch64": elf.EM_AARCH64, "arm64": elf.EM_AARCH64, "riscv64": elf.EM_RISCV, "s390x": elf.EM_S390}
	return node.Kernel == "Linux" && machines[node.Machine] == b.Machine
}
