package agent

import (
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
	Machine elf.Machine
	Whole   func() ([]byte, error) // the file, with its symbols
	// Pack returns what is sent to a node. It compresses once for all nodes that are alike.
	Pack func(node Platform) (*Packed, error)

	agentOnly bool // it has no controller
	file      io.ReaderAt
	size      int64 // on a node
	class     elf.Class
	sum       func() (string, error)
}

// ErrDynamic says why a build cannot be the agent.
var ErrDynamic = errors.New("this program is dynamically linked: install it again from its checkout with `CGO_ENABLED=0 go install .`")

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
	b := &Build{Name: fmt.Sprintf("%s%x", agentPrefix, sum.Sum(nil)[:12]), Machine: headers.Machine, class: headers.Class, file: file}
	for _, segment := range headers.Progs {
		b.size = max(b.size, int64(segment.Off+segment.Filesz))
	}
	if b.size < elfHeaderSize || b.size > info.Size() {
		return nil, errors.New("this program is not a whole executable")
	}
	b.Whole = sync.OnceValues(func() ([]byte, error) { return io.ReadAll(io.NewSectionReader(file, 0, info.Size())) })
	b.sum = sync.OnceValues(func() (string, error) {
		content, err := b.stripped()
		return fmt.Sprintf("%x", sha256.Sum256(content)), err
	})
	b.Pack = b.packer()
	return b, nil
}

const elfHeaderSize = 64

// stripped returns the part of the file that the kernel loads. Symbols and debug sections come after
// that, so the header is made to list no sections.
func (b *Build) stripped() ([]byte, error) {
	content := make([]byte, b.size)
	if _, err := b.file.ReadAt(content, 0); err != nil {
		return nil, err
	}
	if b.class == elf.ELFCLASS32 {
		clear(content[32:36]) // e_shoff
		clear(content[48:52]) // e_shnum and e_shstrndx
	} else {
		clear(content[40:48])
		clear(content[60:64])
	}
	return content, nil
}

func (b *Build) runsOn(node Platform) bool {
	machines := map[string]elf.Machine{
		"x86_64": elf.EM_X86_64, "aarch64": elf.EM_AARCH64, "arm64": elf.EM_AARCH64, "riscv64": elf.EM_RISCV, "s390x": elf.EM_S390,
		"i386": elf.EM_386, "i586": elf.EM_386, "i686": elf.EM_386, "armv6l": elf.EM_ARM, "armv7l": elf.EM_ARM, "armv8l": elf.EM_ARM,
	}
	return node.Kernel == "Linux" && machines[node.Machine] == b.Machine
}
