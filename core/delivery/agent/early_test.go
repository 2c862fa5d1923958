package agent

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"shevek/core/module"
	"shevek/core/system"
)

func TestTheFenceStopsEveryChange(t *testing.T) {
	dir := t.TempDir()
	made := filepath.Join(dir, "made")
	scripts := t.TempDir()
	if err := os.WriteFile(scripts+"/a.fact", []byte("#!/bin/sh\ntouch "+made), 0o700); err != nil {
		t.Fatal(err)
	}
	node := system.NewOS()
	defer node.Close()
	for name, c := range map[string]struct {
		call    module.Call
		stopped bool
	}{
		"read":    {module.Call{Name: "stat", Args: module.Fields("path", dir)}, false},
		"write":   {module.Call{Name: "file", Args: module.Fields("path", made, "state", "touch")}, true},
		"command": {module.Call{Name: "command", Args: module.Fields("cmd", "touch "+made)}, true},
		"guarded": {module.Call{Name: "command", Args: module.Fields("cmd", "touch "+made, "creates", made)}, true},
		"skipped": {module.Call{Name: "command", Args: module.Fields("cmd", "touch "+made, "creates", dir)}, false},
		"facts":   {module.Call{Name: "setup", Args: module.Fields("gather_subset", "local", "fact_path", scripts)}, true},
		"request": {module.Call{Name: "get_url", Args: module.Fields("url", "http://127.0.0.1:1/", "dest", made)}, true},
	} {
		reply, err := Answer(t.Context(), node, Request{Call: c.call, Fenced: true})
		if left, _ := os.ReadDir(dir); err != nil || reply.Stopped != c.stopped || reply.Result.Failed || len(left) > 0 {
			t.Errorf("%s: %+v, %v; it left %v", name, reply, err, left)
		}
	}
}

func TestAChangeEndsAFencedCallThatIsSlow(t *testing.T) {
	calls := newEarlyCalls()
	started := make(chan struct{})
	ended := make(chan struct{})
	outcome := make(chan error)
	go func() {
		_, err := calls.around(t.Context(), Request{Fenced: true}, func(ctx context.Context, _ Request) (Reply, error) {
			close(started)
			<-ctx.Done()
			close(ended)
			return Reply{}, nil
		})
		outcome <- err
	}()
	<-started
	_, _ = calls.around(t.Context(), Request{}, func(_ context.Context, req Request) (Reply, error) {
		req.BeforeChange()
		select {
		case <-ended:
		default:
			t.Error("the change began while the fenced call was running")
		}
		return Reply{}, nil
	})
	if <-outcome == nil {
		t.Error("a fenced call that was ended has given an answer")
	}
}
