package module

import (
	"bytes"
	"crypto/md5"
	"crypto/sha1"
	"encoding/hex"
	"hash"
	"io"
	"sync"

	"shevek/core/system"
)

// Upload is content on the controller: a file, or a Tree.
type Upload struct {
	Size   int64
	SHA1   string
	Name   string // base name of the source, for a dest that is a folder; empty for inline content
	Label  string // what a diff calls the source; empty for inline content
	Secret bool   // some of the content came from a vault
	// Open is called only when the bytes are needed, perhaps more than once.
	Open func() (io.ReadCloser, error)

	Tree *Tree // when it is set, Size is the total, and SHA1 and Open are not used
}

// Tree is a folder on the controller.
type Tree struct {
	Entries []TreeEntry // a folder comes before what is in it
	// Open gives the content of some entries, one after the other.
	Open func(entries []int) (io.ReadCloser, error)
}

// TreeEntry is a file, a folder or a symbolic link in a Tree.
type TreeEntry struct {
	Name string // relative to the destination
	Kind system.Kind
	Perm system.Perm
	Size int64
	SHA1 string
	Link string
}

// BytesUpload is the upload of content that is already on this side.
func BytesUpload(data []byte) *Upload {
	return &Upload{Size: int64(len(data)), SHA1: HexSum(sha1.New(), data), Open: Opener(data)}
}

// Opener returns a function that reads data afresh each time.
func Opener(data []byte) func() (io.ReadCloser, error) {
	return func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(data)), nil }
}

// ReadAll opens content, and reads it to its end.
func ReadAll(open func() (io.ReadCloser, error)) ([]byte, error) {
	content, err := open()
	if err != nil {
		return nil, err
	}
	defer content.Close()
	return io.ReadAll(content)
}

// Bytes returns the whole content of a file.
func (u *Upload) Bytes() ([]byte, error) { return ReadAll(u.Open) }

// HexSum adds data to a hash, and returns the sum in hex.
func HexSum(h hash.Hash, data []byte) string {
	h.Write(data)
	return hex.EncodeToString(h.Sum(nil))
}

// Sums are the checksums that results give of a file.
type Sums struct{ SHA1, MD5 string }

// checkedReader fails at the end of content that is not what was announced, so
// that a file that was cut short, or changed meanwhile, is never installed.
type checkedReader struct {
	io.ReadCloser
	want      string // SHA-1, or "" for any
	got       *Sums  // set at the end
	sha1, md5 hash.Hash

	// MD5 is the slowest step of a large copy, so it works on a copy of the last piece
	// while that is written and the next one comes.
	piece   []byte
	hashing sync.WaitGroup
}

// CheckedOpener returns an opener of the same content that fails unless its SHA-1 is
// want, and that leaves its checksums in got.
func (t *Context) CheckedOpener(open func() (io.ReadCloser, error), want string, got *Sums) func() (io.ReadCloser, error) {
	return func() (io.ReadCloser, error) {
		source, err := open()
		if err != nil {
			return nil, t.NoteFatal(err)
		}
		return NewCheckedReader(source, want, got), nil
	}
}

// NewCheckedReader returns a reader that fills got, and fails at its end unless the SHA-1 is want.
func NewCheckedReader(source io.ReadCloser, want string, got *Sums) *checkedReader {
	return &checkedReader{ReadCloser: source, want: want, got: got, sha1: sha1.New(), md5: md5.New()}
}

func (r *checkedReader) Read(p []byte) (int, error) {
	n, err := r.ReadCloser.Read(p)
	r.sha1.Write(p[:n])
	r.hashing.Wait()
	r.piece = append(r.piece[:0], p[:n]...)
	r.hashing.Go(func() { r.md5.Write(r.piece) })
	if err == io.EOF {
		r.hashing.Wait()
		r.piece = nil
		*r.got = Sums{HexSum(r.sha1, nil), HexSum(r.md5, nil)}
		if r.want != "" && r.got.SHA1 != r.want {
			return n, WrongChecksum(r.got.SHA1, r.want)
		}
	}
	return n, err
}

// WrongChecksum is the failure for content that is not what was announced.
func WrongChecksum(got, want string) error {
	return Failf("Copied file does not match the expected checksum. Transfer failed.").With("checksum", got, "expected_checksum", want)
}

// SentFile is the key of a multipart field under which the uri action puts the
// content of the file that the field names.
const SentFile = "_sent"
