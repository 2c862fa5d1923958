package agent

import (
	endian "encoding/binary"
	"errors"
	"io"
	"slices"
	"strings"

	"shevek/core/module"
	"shevek/core/payload"
	"shevek/core/value"
)

// maxInline is the largest upload that travels with its call. A larger one is sent
// only if the module asks, which costs a round trip but spares a converged task
// the bytes.
const maxInline = 16 << 10

// travelsInline is also true of a job's upload, which cannot be asked for later. A fenced call
// gets no content, since its turn may never come.
func travelsInline(req Request, up *module.Upload) bool {
	return up.Tree == nil && !req.Fenced && (up.Size <= maxInline || req.Job != nil)
}

// puller opens an upload that is still on the controller: its one file, or the
// given files of its tree.
type puller func(files []int) (io.ReadCloser, error)

func decodeUpload(req Request, m *value.Map, inline string, pull puller) *module.Upload {
	up := payload.DecodeUpload(m)
	up.Open = func() (io.ReadCloser, error) { return pull(nil) }
	if up.Tree != nil {
		up.Tree.Open = pull
	}
	if travelsInline(req, up) {
		up.Open = func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(inline)), nil }
	}
	return up
}

func encodePull(files []int) (wanted []byte) {
	for _, index := range files {
		wanted = endian.BigEndian.AppendUint32(wanted, uint32(index))
	}
	return wanted
}

// openPulled opens what the payload of a pull asks for. A node can ask for nothing
// but the call's own files.
func openPulled(up *module.Upload, wanted []byte) (io.ReadCloser, error) {
	switch {
	case up == nil:
		return nil, errors.New("the call has no upload")
	case up.Tree == nil:
		return up.Open()
	}
	var files []int
	for word := range slices.Chunk(wanted, 4) {
		if len(word) < 4 || endian.BigEndian.Uint32(word) >= uint32(len(up.Tree.Entries)) {
			return nil, errors.New("the upload has no such file")
		}
		files = append(files, int(endian.BigEndian.Uint32(word)))
	}
	return up.Tree.Open(files)
}
