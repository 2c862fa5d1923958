package agent

import (
	"bytes"
	"io"
	"os"
	"strings"
	"testing"

	"shevek/core/module"
	"shevek/core/system"
	"shevek/core/system/systemtest"
)

func TestAFencedRequestCarriesNoContent(t *testing.T) {
	const content = "only for its turn"
	upload := &module.Upload{Size: int64(len(content)), Open: func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(content)), nil }}
	for _, fenced := range []bool{false, true} {
		message, err := encodeRequest(Request{Call: module.Call{Name: "copy", Args: module.Fields("dest", "/f"), Upload: upload}, Fenced: fenced})
		if err != nil || bytes.Contains(message, []byte(content)) == fenced {
			t.Errorf("fenced %v: %v, %q", fenced, err, message)
		}
	}
}

// The file is sparse, and would take hours to read.
func TestTheFenceStopsAtALargeFile(t *testing.T) {
	file := t.TempDir() + "/huge"
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Truncate(file, 1<<40); err != nil {
		t.Skip(err)
	}
	for kind, node := range map[string]system.Node{"os": system.NewOS(), "shell": systemtest.LocalShell(t, "/bin/sh")} {
		for _, call := range []module.Call{
			{Name: "stat", Args: module.Fields("path", file)},
			{Name: "lineinfile", Args: module.Fields("path", file, "line", "x", "state", "absent")},
		} {
			if reply, err := Answer(t.Context(), node, Request{Call: call, Fenced: true}); err != nil || !reply.Stopped {
				t.Errorf("%s on the %s: %+v, %v", call.Name, kind, reply, err)
			}
		}
	}
}
