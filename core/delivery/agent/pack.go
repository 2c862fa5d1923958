package agent

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"sync"
)

// Packed is a build in the form in which it is sent.
type Packed struct {
	Build   *Build
	Content []byte

	partName string // changes with Content, so that no upload resumes from another's part
	unpack   string // the command that turns Content into the agent
	sum      string // the agent's SHA-256
}

// packer returns b's Pack.
func (b *Build) packer() func(Platform) (*Packed, error) {
	plain := b.packOnce("cat", func(content []byte) ([]byte, error) { return content, nil })
	gzipped := b.packOnce("gzip -dc", compressGzip)
	return func(node Platform) (*Packed, error) {
		if node.HasGzip {
			return gzipped()
		}
		return plain()
	}
}

func (b *Build) packOnce(unpack string, compress func([]byte) ([]byte, error)) func() (*Packed, error) {
	return sync.OnceValues(func() (*Packed, error) {
		content, err := b.stripped()
		if err != nil {
			return nil, err
		}
		if content, err = compress(content); err != nil {
			return nil, err
		}
		identity := sha256.Sum256(content)
		sum, err := b.sum()
		return &Packed{Build: b, Content: content, partName: fmt.Sprintf("%s%x", partPrefix, identity[:12]), unpack: unpack, sum: sum}, err
	})
}

func compressGzip(content []byte) ([]byte, error) {
	const level = 4 // higher ones take twice the time to save 3 %
	var packed bytes.Buffer
	w, err := gzip.NewWriterLevel(&packed, level)
	if err != nil {
		return nil, err
	}
	_, err = w.Write(content)
	err = errors.Join(err, w.Close())
	return packed.Bytes(), err
}
