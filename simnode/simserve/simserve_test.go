package simserve

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestFolderWithItsOwnControlFileIsNotClaimed(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, controlFile), []byte("Package: mine\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := ClaimDir(dir); err == nil || !strings.Contains(err.Error(), "would replace") {
		t.Errorf("got %v", err)
	}
}
