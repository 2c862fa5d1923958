package system

import (
	"bytes"
	"io"
	"strconv"
	"strings"
	"sync/atomic"
)

// record is one piece of a shell's reply. On the stream it is any bytes, then
// the session's random mark, then a line: a tag and perhaps a field. The mark is
// in no command line, file or environment, so no data can imitate it.
type record struct {
	data       []byte
	tag, field string
}

func (r record) text() string { return string(r.data) }

// line returns the data without the newline that a utility ends it with.
func (r record) line() string { return strings.TrimSuffix(string(r.data), "\n") }

// failed reports whether the field is an exit status other than 0.
func (r record) failed() bool { return r.field != "" && r.field != "0" }

func (r record) number() int {
	n, _ := strconv.Atoi(r.field)
	return n
}

// rationed fails with ErrFlood once it has given more bytes than were left.
type rationed struct {
	in   io.Reader
	left *atomic.Int64
}

func (r rationed) Read(p []byte) (int, error) {
	n, err := r.in.Read(p)
	if r.left.Add(-int64(n)) < 0 {
		return 0, ErrFlood
	}
	return n, err
}

// recordReader splits a stream into records.
type recordReader struct {
	in      io.Reader
	mark    []byte
	pieces  *atomic.Bool // long data is given as it comes, in records with the tag "more"
	pending []byte
}

func (r *recordReader) next() (record, error) {
	const minRead, piece = 4 << 10, 256 << 10
	for searched := 0; ; {
		if i := bytes.Index(r.pending[searched:], r.mark); i < 0 {
			searched = max(len(r.pending)-len(r.mark), 0)
			if searched >= piece && r.pieces.Load() {
				rec := record{data: r.pending[:searched:searched], tag: "more"}
				r.pending = r.pending[searched:]
				return rec, nil
			}
		} else {
			searched += i
			if line, rest, ok := bytes.Cut(r.pending[searched+len(r.mark):], []byte("\n")); ok {
				rec := record{data: r.pending[:searched:searched]}
				rec.tag, rec.field, _ = strings.Cut(string(line), " ")
				r.pending = rest
				return rec, nil
			}
		}
		if cap(r.pending)-len(r.pending) < minRead {
			r.pending = append(make([]byte, 0, min(2*len(r.pending), max(MaxReply, len(r.pending)))+4*minRead), r.pending...)
		}
		n, err := r.in.Read(r.pending[len(r.pending):cap(r.pending)])
		r.pending = r.pending[:len(r.pending)+n]
		if n == 0 && err != nil {
			return record{}, err
		}
	}
}
