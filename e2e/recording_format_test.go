package e2e

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

const replayStored = "shevek playbook -i hosts site.yml -f 1 --vault-password-file password --replay "

// storedProject returns a copy of a project with its recordings, which are never made again.
func storedProject(t *testing.T) (dir string) {
	dir = project(t, "password", "example")
	check(t, os.CopyFS(dir, os.DirFS("testdata/recordings/v1")))
	return dir
}

func TestStoredRecordingsOfVersion1(t *testing.T) {
	t.Parallel()
	for file, drawn := range map[string]string{"plain.rec": "44317 piped 1799031614", "encrypted.rec": "828349 piped 1799031635"} {
		t.Run(file, func(t *testing.T) {
			t.Parallel()
			dir := storedProject(t)
			replay := replayStored + file
			expect(t, dir, replay+" -vvv", 4, "Debian workers=2 "+drawn, `"stdout": "0\r\n"`, "<web1> REPLAY copy (as recorded)", "<web1> REPLAY lineinfile (as recorded)",
				"web1                       : ok=6    changed=4    unreachable=0    failed=0",
				"[web2]: FAILED", "failed to look up group shop", "[web3]: UNREACHABLE", "Connection refused")

			// web2 never ran the last task, so only the look at the failed host tells what that finds.
			expect(t, dir, replay+" --limit web2 -e group=root -e port=81 --diff", 0, "+port=81", "-workers=2", "+workers=4", "ok=6    changed=4")
			expect(t, dir, replay+" --limit web2 -e group=unheard-of", 8, `whether the group "unheard-of" exists`)
			expect(t, dir, "shevek diagnose --vault-password-file password --from "+file+" | cat", 0, "unix group shop: missing", "connection: refused")
		})
	}
	expect(t, storedProject(t), "shevek playbook -i hosts site.yml --replay encrypted.rec", 1, "is encrypted")
}

func TestRecordingsThatWereCopiedAsText(t *testing.T) {
	t.Parallel()
	dir := storedProject(t)
	for _, file := range []string{"plain.rec", "encrypted.rec"} {
		whole := must(os.ReadFile(filepath.Join(dir, file)))(t)
		for name, copied := range map[string][]byte{
			"to-crlf":    bytes.ReplaceAll(whole, []byte("\n"), []byte("\r\n")),
			"without-cr": bytes.ReplaceAll(whole, []byte("\r"), nil),
			"as-utf-8":   bytes.ToValidUTF8(whole, []byte("\uFFFD")),
			"appended":   slices.Concat(whole, whole),
		} {
			writeFiles(t, dir, map[string]string{name: string(copied)})
			expect(t, dir, replayStored+name, 1, "is damaged at byte", "as a binary file")
		}
	}
}
