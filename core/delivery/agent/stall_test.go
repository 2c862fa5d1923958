package agent

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"shevek/core/module"
	"shevek/core/system"
)

// slowNode takes an hour over each command, and prints nothing.
type slowNode struct{ system.Node }

func (n slowNode) System(c system.Context) system.System { return slowSystem{n.Node.System(c)} }

type slowSystem struct{ system.System }

func (slowSystem) Read(context.Context, system.Query) (system.Answer, error) {
	return system.Answer{}, nil
}

func (slowSystem) Run(context.Context, system.Command) (system.Output, error) {
	time.Sleep(time.Hour)
	return system.Output{}, nil
}

func TestQuietCommandIsNoStall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, _ := startAgentOn(t, slowNode{system.NewOS()}, 5*time.Second)
		began := time.Now()
		if r, err := client.Call(t.Context(), call("shell", "cmd", "true")); err != nil || r.Result.Failed || time.Since(began) < time.Hour {
			t.Errorf("got %+v, %v after %v", r.Result, err, time.Since(began))
		}
	})
}

// An agent that reads nothing holds a call up neither beyond the limit nor beyond its context.
func TestDeafAgentIsGivenUp(t *testing.T) {
	for want, timeout := range map[string]time.Duration{"said nothing for 300 seconds": time.Hour, "deadline exceeded": time.Second} {
		synctest.Test(t, func(t *testing.T) {
			requests, toAgent := io.Pipe()
			fromAgent, replies := io.Pipe()
			defer requests.Close()
			defer replies.Close()
			ctx, cancel := context.WithTimeout(t.Context(), timeout)
			defer cancel()
			began := time.Now()
			_, err := NewClient(toAgent, fromAgent, 5*time.Minute, func() {}).Call(ctx, call("ping"))
			if took := time.Since(began); err == nil || !strings.Contains(err.Error(), want) || took < min(timeout, 5*time.Minute) || took > 6*time.Minute {
				t.Errorf("got %v after %v", err, took)
			}
		})
	}
}

func TestAgentOutlivesAFlood(t *testing.T) {
	client, _ := startAgent(t)
	if _, err := client.Call(t.Context(), call("command", "cmd", "head -c 70000000 /dev/zero")); !errors.Is(err, system.ErrFlood) {
		t.Errorf("got %v", err)
	}
	if r, err := client.Call(t.Context(), call("ping")); err != nil || r.Result.Failed {
		t.Errorf("then got %+v, %v", r.Result, err)
	}
}

func TestCancelledCallLeavesNoTemporaryFile(t *testing.T) {
	client, _ := startAgent(t)
	dir := t.TempDir()
	files := func() int {
		entries, _ := os.ReadDir(dir)
		return len(entries)
	}
	req := call("copy", "dest", dir+"/file", "validate", "sh -c 'sleep 600' %s")
	req.Call.Upload = module.BytesUpload([]byte("secret"))
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		for files() == 0 && ctx.Err() == nil {
			time.Sleep(5 * time.Millisecond)
		}
		cancel()
	}()
	if _, err := client.Call(ctx, req); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	for deadline := time.Now().Add(time.Minute); files() > 0; time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the temporary file is still there")
		}
	}
}
