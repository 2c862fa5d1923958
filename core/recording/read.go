package recording

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"shevek/core/value"
)

// Open reads a recording, with the vault passwords of reader. The secrets of an encrypted one
// are added to reader's, so that they are masked wherever it is shown.
func Open(path string, reader value.Reader) (*Recording, error) {
	file, chunks, err := openChunks(path, reader.Keys)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	r := &Recording{Path: path, Encrypted: chunks.cipher != nil}
	err = chunks.each(func(t tag, body string) error {
		if t == tagSecret {
			reader.Secrets.Add(body)
			return nil
		}
		return r.add(t, body)
	})
	if err == nil && r.Started.IsZero() {
		err = value.Problemf(nil, "The recording %s ends before its first record.", path).WithRemedy("Copy it again, or record the run again.")
	}
	return r, err
}

func openChunks(path string, keys value.Decrypter) (*os.File, *chunkReader, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, nil, value.Problemf(nil, "Cannot read the recording %s: %w.", path, errors.Unwrap(err))
	case !info.Mode().IsRegular():
		return nil, nil, value.Problemf(nil, "%s is not a recording, nor a regular file.", path).WithRemedy("Give a file that --record has written.")
	case info.Size() > MaxSize:
		return nil, nil, tooLarge(path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, nil, value.Problemf(nil, "Cannot read the recording %s: %w.", path, errors.Unwrap(err))
	}
	chunks, err := newChunkReader(file, info.Size(), path, keys)
	if err != nil {
		_ = file.Close() // it was only read
		return nil, nil, err
	}
	return file, chunks, nil
}

func (r *Recording) add(t tag, body string) error {
	switch t {
	case tagHeader:
		return json.Unmarshal([]byte(body), &r.Header)
	case tagBlob, tagMasked:
		r.blobs = append(r.blobs, blob{body, t == tagMasked})
		return nil
	case tagHost:
		return appendDecoded(&r.Hosts, body)
	case tagTask:
		return appendDecoded(&r.Tasks, body)
	case tagCall:
		return appendPlaced(r, &r.Calls, body)
	case tagOutcome:
		return appendPlaced(r, &r.Outcomes, body)
	case tagMemo:
		return appendPlaced(r, &r.Memos, body)
	case tagFindings:
		return appendPlaced(r, &r.Findings, body)
	case tagEnd:
		r.Complete = true
		return nil
	}
	return fmt.Errorf("a record has the unknown kind %q", byte(t))
}

func appendDecoded[T any](list *[]*T, body string) error {
	record := new(T)
	*list = append(*list, record)
	return json.Unmarshal([]byte(body), record)
}

func (p Place) place() Place { return p }

// appendPlaced also sees to it that the record's Task can be looked up.
func appendPlaced[T interface{ place() Place }](r *Recording, list *[]*T, body string) error {
	if err := appendDecoded(list, body); err != nil {
		return err
	}
	if id := (*(*list)[len(*list)-1]).place().Task; id < 0 || int(id) >= len(r.Tasks) {
		return errors.New("a record names a task that is not there")
	}
	return nil
}
