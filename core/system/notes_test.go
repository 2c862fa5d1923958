package system_test

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"shevek/core/system"
)

func TestANoteNamesItsFilesAndItsLivingOwner(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs /proc")
	}
	eachNode(t, func(t *testing.T, open func(*testing.T) system.Node) {
		dir := t.TempDir()
		name := ".shevek-" + rand.Text()[:8]
		sys := open(t).System(system.Context{Dir: dir})
		notes := func() []string {
			if _, err := sys.Read(t.Context(), system.Query{}); err != nil {
				t.Fatal(err)
			}
			found, _ := filepath.Glob(system.NotesPattern + name)
			return found
		}
		forget := sys.Note(name)
		files := notes()
		if len(files) != 1 {
			t.Fatalf("got %q", files)
		}
		link, _ := os.Readlink(files[0])
		note, ok := system.ParseNote(files[0], link)
		status, _ := os.ReadFile(note.StatusFile())
		if !ok || note.Prefix != dir+"/"+name || !note.Alive(string(status)) || note.Alive("") || note.Lent() {
			t.Errorf("%s -> %s: got %+v", files[0], link, note)
		}
		forget()
		if left := notes(); len(left) > 0 {
			t.Errorf("after forget: %q", left)
		}
	})
}

func TestANoteLeadsOnlyToShevekFiles(t *testing.T) {
	for name, link := range map[string]string{
		"passwd":           "/etc/passwd",
		"shevek-":          "/srv/shevek-",
		".shevek-ABCDEFGH": "/etc/",
		"shevek-ABCDEFGH":  "relative/shevek-ABCDEFGH",
	} {
		if note, ok := system.ParseNote("/var/tmp/.shevek-note-1-2-"+name, link); ok {
			t.Errorf("%s: got %+v", name, note)
		}
	}
}
