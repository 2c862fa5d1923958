package delivery

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"shevek/core/module"
	"shevek/core/system"
)

// TestClosingWaitsForTheLastNoteToGo has a slow rm, since a shell removes a note after it has answered.
func TestClosingWaitsForTheLastNoteToGo(t *testing.T) {
	rm, err := exec.LookPath("rm")
	if runtime.GOOS != "linux" || err != nil {
		t.Skip("needs Linux")
	}
	dir := t.TempDir()
	if err := os.WriteFile(dir+"/rm", []byte("#!/bin/sh\nsleep 0.1; exec "+rm+` "$@"`), 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	pool := NewPool(Options{SSH: thisMachine{}})
	call := module.Call{Name: "lineinfile", Args: module.Fields("path", dir+"/file", "line", "x", "create", true)}
	if result, err := pool.Call(t.Context(), Target{Mode: Shell}, call, nil); err != nil || !result.Changed {
		t.Fatalf("got %+v, %v", result, err)
	}
	pool.Close()
	notes, _ := filepath.Glob(system.NotesPattern)
	for _, note := range notes {
		if link, _ := os.Readlink(note); strings.HasPrefix(link, dir) {
			t.Errorf("%s is left", note)
		}
	}
}
