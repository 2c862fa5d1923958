package agent

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"shevek/core/module"
	"shevek/core/system"
	"shevek/core/value"
)

// loginShowing is a Login whose digest is what a file holds.
func loginShowing(file string) *Login {
	return &Login{Command: `/bin/sh -c 'echo; echo "KEY x$(cat ` + file + `)"'`, Key: "KEY"}
}

// outcomes has a word for each request of a batch.
func outcomes(ctx context.Context, client *Client, b Batch) string {
	var words []string
	client.CallInOrder(ctx, b, func(r Reply, err error) {
		switch {
		case errors.Is(err, ErrNotMade):
			words = append(words, "unmade")
		case errors.Is(err, system.ErrDisconnected):
			words = append(words, "lost")
		case err != nil:
			words = append(words, "error")
		case r.Result.Failed:
			words = append(words, "failed")
		default:
			words = append(words, "ok")
		}
	})
	return strings.Join(words, " ")
}

func scripts(dir string, lines ...string) (requests []Request) {
	for _, line := range lines {
		requests = append(requests, call("shell", "cmd", line, "chdir", dir))
	}
	return requests
}

func TestWhereABatchStops(t *testing.T) {
	client, _ := startAgent(t)
	for name, c := range map[string]struct {
		second  string
		adjust  func(*Batch)
		want    string
		written string
	}{
		"in order":          {second: "echo 2 >>log", want: "ok ok ok", written: "1 2 3"},
		"after a failure":   {second: "echo 2 >>log; false", want: "ok failed ok", written: "1 2 3"},
		"a login changes":   {second: "echo new >profile", want: "ok ok unmade", written: "1"},
		"a login fails":     {second: "rm profile", want: "ok ok unmade", written: "1", adjust: func(b *Batch) { b.Login.Command += " && test -e " + loginFile(b) }},
		"no login":          {want: "ok unmade unmade", written: "1", adjust: func(b *Batch) { b.Login = nil }},
		"no digest":         {want: "ok unmade unmade", written: "1", adjust: func(b *Batch) { b.Login.Command = "echo 'KEY '" }},
		"quiet, no login":   {second: "true", want: "ok ok ok", written: "3", adjust: func(b *Batch) { b.Login, b.Requests[0] = nil, call("ping") }},
		"facts":             {want: "ok unmade unmade", adjust: func(b *Batch) { b.Requests[0] = call("setup", "gather_subset", "!all,!min") }},
		"an old session":    {want: "ok unmade unmade", written: "1", adjust: func(b *Batch) { b.Within = time.Nanosecond }},
		"old, once changed": {second: "echo 2 >>log", want: "ok ok unmade", written: "2", adjust: func(b *Batch) { b.WithinIfChanged, b.Requests[0] = time.Nanosecond, call("ping") }},
	} {
		dir := t.TempDir()
		if err := os.WriteFile(dir+"/profile", nil, 0o600); err != nil {
			t.Fatal(err)
		}
		b := Batch{Requests: scripts(dir, "echo 1 >>log", c.second, "echo 3 >>log"), Login: loginShowing(dir + "/profile")}
		if c.adjust != nil {
			c.adjust(&b)
		}
		got := outcomes(t.Context(), client, b)
		log, _ := os.ReadFile(dir + "/log")
		if got != c.want || !slices.Equal(strings.Fields(string(log)), strings.Fields(c.written)) {
			t.Errorf("%s: %s, having written %q; want %s and %q", name, got, log, c.want, c.written)
		}
	}
}

func loginFile(b *Batch) string {
	dir, _ := b.Requests[0].Call.Args.Get("chdir")
	return value.Text(dir) + "/profile"
}

// countedWriter counts frames, since each is one write.
type countedWriter struct {
	io.Writer
	writes int
}

func (w *countedWriter) Write(p []byte) (int, error) {
	w.writes++
	return w.Writer.Write(p)
}

func TestABatchIsOneFrameAndAsksOnce(t *testing.T) {
	client, _ := startAgent(t)
	sent := &countedWriter{Writer: client.out.w}
	client.out.w = sent
	dir := t.TempDir()
	asked := 0
	b := Batch{Login: loginShowing(os.DevNull)}
	for i := range 5 {
		req := call("copy", "dest", filepath.Join(dir, fmt.Sprint(i)))
		req.Call.Upload = module.BytesUpload([]byte{byte(i)})
		req.BeforeChange = func() { asked++ }
		b.Requests = append(b.Requests, req)
	}
	got := outcomes(t.Context(), client, b)
	last, _ := os.ReadFile(dir + "/4")
	client.out.mu.Lock()
	defer client.out.mu.Unlock()
	if got != "ok ok ok ok ok" || string(last) != "\x04" || asked != 1 || sent.writes != 2 {
		t.Errorf("%s; the last file holds %q; asked %d times, in %d frames", got, last, asked, sent.writes)
	}
}

func TestABatchPullsEachLargeUpload(t *testing.T) {
	client, _ := startAgent(t)
	dir := t.TempDir()
	b := Batch{Login: loginShowing(os.DevNull)}
	for _, name := range []string{"a", "b", "c"} {
		req := call("copy", "dest", filepath.Join(dir, name))
		req.Call.Upload = module.BytesUpload([]byte(strings.Repeat(name, 600_000)))
		b.Requests = append(b.Requests, req)
	}
	got := outcomes(t.Context(), client, b)
	for _, name := range []string{"a", "b", "c"} {
		if data, _ := os.ReadFile(filepath.Join(dir, name)); string(data) != strings.Repeat(name, 600_000) {
			t.Errorf("%s: %d bytes have arrived in %s", got, len(data), name)
		}
	}
}

func TestAnInterruptedBatchStartsNoOtherCall(t *testing.T) {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP) // see TestAgentEndsItsCommands
	for _, how := range []string{"cancel", "disconnect"} {
		client, stop := startAgent(t)
		dir := t.TempDir()
		if err := syscall.Mkfifo(dir+"/fifo", 0o600); err != nil {
			t.Fatal(err)
		}
		ctx, cancel := context.WithCancel(t.Context())
		done := make(chan string)
		go func() {
			done <- outcomes(ctx, client, Batch{Requests: scripts(dir, "true", "exec sleep 600 >fifo", "touch late", "touch late"), Login: loginShowing(os.DevNull)})
		}()
		running, err := os.Open(dir + "/fifo")
		if err != nil {
			t.Fatal(err)
		}
		if how == "cancel" {
			cancel()
		} else {
			stop()
		}
		got := strings.Fields(<-done)
		stop()
		cancel()
		_ = running.Close()
		if _, err := os.Stat(dir + "/late"); err == nil || len(got) != 4 || slices.Contains(got[1:], "ok") || got[1] == "unmade" {
			t.Errorf("%s: %v, and a later call has run: %v", how, got, err == nil)
		}
	}
}
