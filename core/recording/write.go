package recording

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"os"
	"sync"
	"time"

	"shevek/core/atomicfile"
	"shevek/core/secret"
	"shevek/core/value"
	"shevek/vault"
)

const (
	// flushDelay is how much of its end a killed run's recording may lack.
	flushDelay = 50 * time.Millisecond
	chunkSize  = 1 << 20
)

// writer adds records to a file. It is safe for concurrent use, and keeps its first error for close.
type writer struct {
	path    string
	secrets *secret.Set // the run's
	hidden  secret.Set  // what tasks with no_log have sent and got

	mu        sync.Mutex
	pending   []byte
	blobs     map[[sha256.Size]byte]Blob
	size      int64
	variables map[Blob]bool   // the blobs that are mappings of variables
	guarded   map[string]bool // the variables that tasks with no_log have read
	told      int             // how many of the secrets have been written, or were known from the start

	flushing sync.Mutex // taken before mu
	file     *os.File
	chunks   *chunkWriter
	err      error
}

// newWriter replaces the file at path. password may be nil.
func newWriter(path string, password *vault.Key, secrets *secret.Set) (*writer, error) {
	if err := checkReplaceable(path); err != nil {
		return nil, err
	}
	if err := atomicfile.Write(path, nil, atomicfile.Options{Deny: atomicfile.Private, Unsynced: true}); err != nil {
		return nil, atomicfile.WriteError(path, err)
	}
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return nil, atomicfile.WriteError(path, err)
	}
	w := &writer{path: path, secrets: secrets, file: file, blobs: map[[sha256.Size]byte]Blob{}, variables: map[Blob]bool{}, guarded: map[string]bool{}}
	w.chunks, err = newChunkWriter(file, password)
	if err != nil {
		return nil, atomicfile.WriteError(path, errors.Join(err, file.Close()))
	}
	if !w.encrypts() {
		w.told = len(secrets.Since(0))
	}
	return w, nil
}

// checkReplaceable spares a file that is something else, such as the playbook that follows a
// --record whose own operand was forgotten.
func checkReplaceable(path string) error {
	info, err := os.Stat(path)
	if err != nil || info.Mode().IsRegular() && info.Size() == 0 {
		return nil // writing says what is wrong, if anything is
	}
	start := make([]byte, len(magic))
	if info.Mode().IsRegular() {
		file, err := os.Open(path)
		if err != nil {
			return atomicfile.WriteError(path, err)
		}
		defer file.Close()
		_, _ = file.Read(start) // what cannot be read does not match
	}
	if string(start) != magic {
		return value.Problemf(nil, "%s exists and is not a recording, so --record leaves it alone.", path).WithRemedy("Name another file, or remove that one.")
	}
	return nil
}

func (w *writer) encrypts() bool { return w.chunks.cipher != nil }

// blob stores text, less any secret that it may not hold.
func (w *writer) blob(text string) Blob {
	if text == "" {
		return 0
	}
	sum := sha256.Sum256([]byte(text))
	w.mu.Lock()
	id := w.blobs[sum]
	w.mu.Unlock()
	if id != 0 {
		return id
	}
	t := tagBlob
	if masked := w.mask(text); masked != text {
		t = tagMasked
		text = masked
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.blobs[sum] == 0 {
		w.blobs[sum] = Blob(len(w.blobs) + 1)
		w.append(t, text)
	}
	return w.blobs[sum]
}

// variablesBlob is blob for a mapping from which guard may take some names.
func (w *writer) variablesBlob(variables *value.Map) Blob {
	id := w.blob(format(variables))
	w.mu.Lock()
	defer w.mu.Unlock()
	w.variables[id] = true
	return id
}

// guard has close take variables out of a recording that is not encrypted.
func (w *writer) guard(names []string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, name := range names {
		w.guarded[name] = true
	}
}

func (w *writer) mask(text string) string {
	if w.encrypts() {
		return text
	}
	return w.hidden.Replace(w.secrets.Mask(text), secret.Placeholder)
}

func (w *writer) add(t tag, body string) {
	w.mu.Lock()
	w.append(t, body)
	full := len(w.pending) >= chunkSize
	w.mu.Unlock()
	if full {
		w.flush()
	}
}

// append needs w.mu.
func (w *writer) append(t tag, body string) {
	if len(w.pending) == 0 {
		time.AfterFunc(flushDelay, w.flush)
	}
	w.pending = appendRecord(w.pending, t, body)
}

func (w *writer) flush() {
	w.flushing.Lock()
	defer w.flushing.Unlock()
	w.mu.Lock()
	records := w.pending
	w.pending = nil
	w.mu.Unlock()
	if len(records) == 0 || w.err != nil {
		return
	}
	if w.encrypts() {
		for _, text := range w.secrets.Since(w.told) {
			records = appendRecord(records, tagSecret, text)
			w.told++
		}
	}
	w.size += int64(len(records)) + 1<<10 // since a chunk may be stored larger than it is
	if w.size > MaxSize {
		w.err = errors.New("it has reached the limit of a recording, and lacks the rest of the run")
		return
	}
	w.err = w.chunks.write(records)
}

// close ends the file. Nothing is written afterwards.
func (w *writer) close() error {
	w.add(tagEnd, "")
	w.flush()
	w.flushing.Lock()
	defer w.flushing.Unlock()
	err := errors.Join(w.err, w.file.Close())
	w.err = os.ErrClosed
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.encrypts() && len(w.secrets.Since(w.told))+len(w.guarded) > 0 {
		err = errors.Join(err, w.maskAgain())
	}
	if err != nil {
		return atomicfile.WriteError(w.path, err)
	}
	return nil
}

// maskAgain takes out the secrets that were written before they were known as such. w.mu must be held.
func (w *writer) maskAgain() error {
	old, chunks, err := openChunks(w.path, nil)
	if err != nil {
		return err
	}
	defer old.Close()
	file, err := atomicfile.Create(w.path, atomicfile.Options{Deny: atomicfile.Private, AllNames: true})
	if err != nil {
		return err
	}
	defer file.Close()
	out, err := newChunkWriter(file, nil)
	if err != nil {
		return err
	}
	var records []byte
	var id Blob
	err = chunks.each(func(t tag, body string) error {
		if t == tagBlob || t == tagMasked {
			id++
			if w.variables[id] {
				body = w.withoutGuarded(body)
			}
		}
		t, body = w.maskRecord(t, body)
		records = appendRecord(records, t, body)
		if len(records) < chunkSize {
			return nil
		}
		defer func() { records = records[:0] }()
		return out.write(records)
	})
	if err = errors.Join(err, out.write(records)); err != nil {
		return err
	}
	return atomicfile.Commit(file)
}

func (w *writer) withoutGuarded(text string) string {
	parsed, _ := value.ParseJSON(text) // masking may have spoilt it, and then none is kept
	variables, _ := parsed.(*value.Map)
	kept := &value.Map{}
	for name, v := range variables.All() {
		if !w.guarded[name] {
			kept.Set(name, v)
		}
	}
	return format(kept)
}

func (w *writer) maskRecord(t tag, body string) (tag, string) {
	var task Task
	switch {
	case (t == tagBlob || t == tagMasked) && w.secrets.FoundIn(body):
		return tagMasked, w.secrets.Mask(body)
	case t == tagTask && json.Unmarshal([]byte(body), &task) == nil:
		task.Name = w.secrets.Mask(task.Name)
		return t, encode(task)
	}
	return t, body
}
