package agent

import (
	"bufio"
	"context"
	"crypto/sha1"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/iotest"
	"time"

	"shevek/core/module"
	"shevek/core/system"
	"shevek/core/value"
)

// startAgent serves the agent on pipes. stop ends its input and waits for it.
func startAgent(t *testing.T) (client *Client, stop func()) {
	node := system.NewOS()
	t.Cleanup(node.Close)
	return startAgentOn(t, node, 0)
}

func startAgentOn(t *testing.T, node system.Node, patience time.Duration) (client *Client, stop func()) {
	requests, toAgent := io.Pipe()
	fromAgent, replies := io.Pipe()
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		replies.CloseWithError(Serve(t.Context(), []string{"hello"}, requests, replies, node))
	}()
	out := bufio.NewReader(fromAgent)
	if greeting, err := out.ReadString('\n'); greeting != "hello\n" {
		t.Fatalf("greeting %q, %v", greeting, err)
	}
	stop = func() {
		_ = toAgent.Close()
		<-ended
	}
	t.Cleanup(stop)
	return NewClient(toAgent, out, patience, func() {}), stop
}

func call(name string, args ...string) Request {
	m := &value.Map{}
	for i := 0; i < len(args); i += 2 {
		m.Set(args[i], value.Str(args[i+1]))
	}
	return Request{Call: module.Call{Name: name, Args: m}}
}

func TestAgentKeepsBytes(t *testing.T) {
	client, _ := startAgent(t)
	const odd = "\x00\xff\xfe \"é\"\n\\"
	r, err := client.Call(t.Context(), call("ping", "data", odd))
	if got := value.Field[value.String](r.Result.Data, "ping"); err != nil || got.Text != odd || got.Marks != 0 {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestAgentPullsALargeUploadOnlyWhenNeeded(t *testing.T) {
	client, _ := startAgent(t)
	content, dest := strings.Repeat("0123456789", 100_000), filepath.Join(t.TempDir(), "file")
	var opened atomic.Int32
	var source io.Reader
	req := call("copy", "dest", dest)
	req.Call.Upload = &module.Upload{Size: int64(len(content)), SHA1: fmt.Sprintf("%x", sha1.Sum([]byte(content))), Open: func() (io.ReadCloser, error) {
		opened.Add(1)
		return io.NopCloser(source), nil
	}}

	source = io.MultiReader(strings.NewReader(content[:500_000]), iotest.ErrReader(errors.New("bad disk")))
	r, err := client.Call(t.Context(), req)
	if left, _ := os.ReadDir(filepath.Dir(dest)); err == nil && !r.Result.Failed || len(left) > 0 {
		t.Fatalf("a source that broke gave %+v, %v and left %v", r.Result, err, left)
	}
	source = strings.NewReader(content)
	for _, changed := range []bool{true, false} {
		if r, err := client.Call(t.Context(), req); err != nil || r.Result.Changed != changed || r.Result.Failed {
			t.Fatalf("got %+v, %v, want changed=%v", r.Result, err, changed)
		}
	}
	if data, _ := os.ReadFile(dest); string(data) != content || opened.Load() != 2 {
		t.Errorf("%d bytes arrived, and the source was opened %d times", len(data), opened.Load())
	}
}

// A command that is running ends when its call is cancelled, and when the stream ends.
func TestAgentEndsItsCommands(t *testing.T) {
	// As the agent does: where SIGHUP is ignored, as under nohup, commands would inherit that.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	for _, how := range []string{"cancel", "disconnect"} {
		client, stop := startAgent(t)
		fifo := filepath.Join(t.TempDir(), "fifo")
		if r, err := client.Call(t.Context(), call("command", "cmd", "mkfifo "+fifo)); err != nil || r.Result.Failed {
			t.Fatal(r, err)
		}
		ctx, cancel := context.WithCancel(t.Context())
		done := make(chan error, 1)
		go func() {
			_, err := client.Call(ctx, call("shell", "cmd", "exec sleep 600 >"+fifo))
			done <- err
		}()
		held, err := os.Open(fifo) // returns once the command has opened it
		if err != nil {
			t.Fatal(err)
		}
		if how == "disconnect" {
			stop()
		} else {
			cancel()
		}
		_, _ = io.ReadAll(held) // returns once the command is gone
		if err := <-done; err == nil {
			t.Errorf("%s: the call reported no error", how)
		}
		_ = held.Close()
		cancel()
	}
}

func TestDamagedRepliesAreRefused(t *testing.T) {
	for _, stream := range []string{"", "Segmentation fault\n", "\x09\x00\x00\x00\x01\xff\xff\xff\xff", "\x09\x00\x00\x00\x01\x00\x00\x00\x09{"} {
		_, err := NewClient(io.Discard, strings.NewReader(stream), 0, func() {}).Call(t.Context(), call("ping"))
		if !errors.Is(err, system.ErrDisconnected) {
			t.Errorf("%q gave %v", stream, err)
		}
	}
}

func TestRequestKeepsBytesOutsideItsArguments(t *testing.T) {
	const odd = "\xff\n\"é"
	sent := call("ping")
	sent.Env = []string{"A=" + odd}
	sent.Dir = odd
	sent.Call.Upload = module.BytesUpload([]byte(odd))
	message, err := encodeRequest(sent)
	if err != nil {
		t.Fatal(err)
	}
	got, err := decodeRequest(message, nil)
	if err != nil {
		t.Fatal(err)
	}
	content, _ := got.Call.Upload.Bytes()
	if got.Env[0] != sent.Env[0] || got.Dir != odd || string(content) != odd {
		t.Errorf("got %q, %q and %q", got.Env, got.Dir, content)
	}
}
