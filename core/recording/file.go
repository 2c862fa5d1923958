package recording

import (
	"bytes"
	"compress/flate"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"strconv"
	"strings"

	"shevek/core/value"
	"shevek/vault"
)

// A file is a line with its magic and version, then a vault that holds its key if it is
// encrypted, then an empty line, then chunks:
//
//	stored length (4 bytes) | plain length (4) | CRC of the content (4) | CRC of those three (4) | content
//
// The content is deflated records, sealed by AES-GCM if there is a key. Each chunk stands
// alone, so a file that ends anywhere opens up to there. A record is:
//
//	tag (1 byte) | length (a varint) | body
const (
	magic           = "SHEVEK-RECORDING "
	version         = 1
	chunkHeaderSize = 16
	keySize         = 32
	maxHead         = 4 << 10

	// MaxSize bounds a recording's records, as they are before they are compressed.
	MaxSize = 2 << 30
)

// tag says what a record's body is. But for the blobs and the secret, it is JSON.
type tag byte

const (
	tagHeader   tag = 'H'
	tagBlob     tag = 'b' // they are numbered from 1
	tagMasked   tag = 'm' // a blob with a secret taken out
	tagSecret   tag = 's' // text to mask wherever the recording is shown
	tagHost     tag = 'h'
	tagTask     tag = 't'
	tagCall     tag = 'c'
	tagOutcome  tag = 'o'
	tagMemo     tag = 'e'
	tagFindings tag = 'f'
	tagEnd      tag = 'Z'
)

func appendRecord(records []byte, t tag, body string) []byte {
	return append(binary.AppendUvarint(append(records, byte(t)), uint64(len(body))), body...)
}

func eachRecord(records string, use func(tag, string) error) error {
	for records != "" {
		size, n := binary.Uvarint([]byte(records[1:min(len(records), 1+binary.MaxVarintLen64)]))
		if n <= 0 || size > uint64(len(records)-1-n) {
			return errors.New("a record is longer than its chunk")
		}
		end := 1 + n + int(size)
		if err := use(tag(records[0]), records[1+n:end]); err != nil {
			return err
		}
		records = records[end:]
	}
	return nil
}

func newCipher(key []byte) (cipher.AEAD, error) {
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCM(block)
}

// nonce numbers a chunk. Each file has a key of its own.
func nonce(chunk uint64) []byte { return binary.BigEndian.AppendUint64(make([]byte, 4, 12), chunk) }

// chunkWriter writes a file.
type chunkWriter struct {
	w       io.Writer
	cipher  cipher.AEAD // nil if it is not encrypted
	deflate *flate.Writer
	count   uint64
}

// newChunkWriter writes what comes before the chunks. password may be nil.
func newChunkWriter(w io.Writer, password *vault.Key) (c *chunkWriter, err error) {
	c = &chunkWriter{w: w}
	var envelope []byte
	if password != nil {
		key := make([]byte, keySize)
		rand.Read(key)
		envelope, err = password.Encrypt(fmt.Appendf(nil, "%x", key))
		if err != nil {
			return nil, err
		}
		c.cipher, err = newCipher(key)
		if err != nil {
			return nil, err
		}
	}
	c.deflate, err = flate.NewWriter(nil, flate.BestSpeed)
	if err != nil {
		return nil, err
	}
	_, err = fmt.Fprintf(w, "%s%d\n%s\n", magic, version, envelope)
	return c, err
}

func (c *chunkWriter) write(records []byte) error {
	var packed bytes.Buffer
	c.deflate.Reset(&packed)
	_, err := c.deflate.Write(records)
	if err = errors.Join(err, c.deflate.Close()); err != nil {
		return err
	}
	content := packed.Bytes()
	if c.cipher != nil {
		content = c.cipher.Seal(nil, nonce(c.count), content, nil)
	}
	c.count++
	chunk := make([]byte, 0, chunkHeaderSize+len(content))
	for _, field := range []uint32{uint32(len(content)), uint32(len(records)), crc32.ChecksumIEEE(content)} {
		chunk = binary.BigEndian.AppendUint32(chunk, field)
	}
	chunk = binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(chunk))
	_, err = c.w.Write(append(chunk, content...))
	return err
}

// chunk is one that has not been unpacked.
type chunk struct {
	offset, stored, plain int64
	sum                   uint32
}

// chunkReader reads a file.
type chunkReader struct {
	file   io.ReaderAt
	path   string
	cipher cipher.AEAD
	chunks []chunk
}

func damaged(path string, offset int64, why error) error {
	return value.Problemf(nil, "The recording %s is damaged at byte %d: %w.", path, offset, why).
		WithRemedy("Copy it again, as a binary file, or record the run again.")
}

// newChunkReader finds the whole chunks, and unpacks none. keys may be nil.
func newChunkReader(file io.ReaderAt, size int64, path string, keys value.Decrypter) (*chunkReader, error) {
	c := &chunkReader{file: file, path: path}
	offset, err := c.readHead(keys)
	if err != nil {
		return nil, err
	}
	var total int64
	for offset+chunkHeaderSize <= size {
		var header [chunkHeaderSize]byte
		if _, err := file.ReadAt(header[:], offset); err != nil {
			return nil, damaged(path, offset, err)
		}
		field := func(i int) uint32 { return binary.BigEndian.Uint32(header[4*i:]) }
		if field(3) != crc32.ChecksumIEEE(header[:12]) {
			return nil, damaged(path, offset, errChecksum)
		}
		next := chunk{offset: offset + chunkHeaderSize, stored: int64(field(0)), plain: int64(field(1)), sum: field(2)}
		total += max(next.plain, next.stored, chunkHeaderSize)
		if total > MaxSize {
			return nil, tooLarge(path)
		}
		offset = next.offset + next.stored
		if offset > size {
			break
		}
		c.chunks = append(c.chunks, next)
	}
	return c, nil
}

var errChecksum = errors.New("a checksum does not match")

func tooLarge(path string) error {
	return value.Problemf(nil, "The recording %s is too large: the limit is %d GiB, unpacked.", path, MaxSize>>30).
		WithRemedy("Record fewer hosts, with --limit.")
}

// readHead returns where the chunks start.
func (c *chunkReader) readHead(keys value.Decrypter) (int64, error) {
	buffer := make([]byte, maxHead)
	n, err := c.file.ReadAt(buffer, 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return 0, value.Because(err, nil, "Cannot read the recording "+c.path+".")
	}
	head, _, whole := strings.Cut(string(buffer[:n]), "\n\n")
	first, envelope, _ := strings.Cut(head, "\n")
	written, isOurs := strings.CutPrefix(first, magic)
	if !isOurs {
		return 0, value.Problemf(nil, "%s is not a recording.", c.path).WithRemedy("Give a file that --record has written.")
	}
	if number, err := strconv.Atoi(written); err == nil && number > version {
		return 0, value.Problemf(nil, "The recording %s has version %d, and this Shevek reads version %d.", c.path, number, version).WithRemedy("Use a later Shevek.")
	}
	if !whole || written != strconv.Itoa(version) {
		return 0, damaged(c.path, 0, errors.New("its first lines are not whole"))
	}
	if envelope != "" {
		if err := c.unlock(envelope, keys); err != nil {
			return 0, err
		}
	}
	return int64(len(head) + 2), nil
}

func (c *chunkReader) unlock(envelope string, keys value.Decrypter) error {
	const remedy = "Give the vault password of the run that was recorded, as with --ask-vault-pass."
	if keys == nil {
		return value.Problemf(nil, "The recording %s is encrypted, and no vault password was given.", c.path).WithRemedy(remedy)
	}
	text, err := keys.Decrypt([]byte(envelope + "\n"))
	if _, isDamage := errors.AsType[*vault.FormatError](err); isDamage {
		return damaged(c.path, 0, err)
	} else if err != nil {
		return value.Problemf(nil, "No vault password that was given opens the recording %s.", c.path).WithRemedy(remedy)
	}
	var key []byte
	if _, err := fmt.Sscanf(string(text), "%x", &key); err != nil {
		return damaged(c.path, 0, err)
	}
	c.cipher, err = newCipher(key)
	return err
}

// each gives use every record. Its error counts as damage.
func (c *chunkReader) each(use func(tag, string) error) error {
	for i, next := range c.chunks {
		records, err := c.unpack(i)
		if err == nil {
			err = eachRecord(records, use)
		}
		if err != nil {
			return damaged(c.path, next.offset, err)
		}
	}
	return nil
}

func (c *chunkReader) unpack(i int) (_ string, err error) {
	next := c.chunks[i]
	content := make([]byte, next.stored)
	if _, err := c.file.ReadAt(content, next.offset); err != nil {
		return "", err
	}
	if crc32.ChecksumIEEE(content) != next.sum {
		return "", errChecksum
	}
	if c.cipher != nil {
		content, err = c.cipher.Open(content[:0], nonce(uint64(i)), content, nil)
		if err != nil {
			return "", err
		}
	}
	var records strings.Builder
	records.Grow(int(min(next.plain, 1<<20)))
	n, err := io.Copy(&records, io.LimitReader(flate.NewReader(bytes.NewReader(content)), next.plain+1))
	if err == nil && n != next.plain {
		err = errors.New("a chunk is not of the length that it gives")
	}
	return records.String(), err
}
