package commands

import (
	"io"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestPipeAmongFilesIsNotReplaced(t *testing.T) {
	dir := t.TempDir()
	file, pipe := filepath.Join(dir, "file"), filepath.Join(dir, "pipe")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		t.Fatal(err)
	}
	reader, err := os.OpenFile(pipe, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	if err := replaceFiles(fileChange{path: file, newMode: 0o600}, fileChange{path: pipe, data: []byte("text")}); err != nil {
		t.Fatal(err)
	}
	if got, _ := io.ReadAll(reader); string(got) != "text" || isRegular(pipe) || !isRegular(file) {
		t.Errorf("the pipe gave %q; is a file now: %v; the file is there: %v", got, isRegular(pipe), isRegular(file))
	}
}

func TestFailedCommitRemovesNewFiles(t *testing.T) {
	dir := t.TempDir()
	var made stagedFile
	if err := made.stage(fileChange{path: filepath.Join(dir, "new"), newMode: 0o600}, true); err != nil {
		t.Fatal(err)
	}
	err := commit([]stagedFile{made, {path: filepath.Join(dir, "other"), temp: filepath.Join(dir, "gone")}})
	if err == nil || isPresent(made.path) {
		t.Errorf("got %v; the new file is there: %v", err, isPresent(made.path))
	}
}
