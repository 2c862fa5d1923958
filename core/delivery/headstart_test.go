package delivery

import (
	"context"
	"os"
	"runtime"
	"testing"

	"shevek/core/module"
	"shevek/core/transport"
)

// withProfile is an SSH server whose commands run here, after a start-up file.
type withProfile struct {
	transport.Local
	profile string
}

func (w withProfile) Connect(context.Context, transport.Target) (transport.Conn, error) {
	return w, nil
}

func (w withProfile) Start(ctx context.Context, command string, pty transport.Pty) (*transport.Process, error) {
	return w.Local.Start(ctx, ". "+w.profile+"; "+command, pty)
}

func TestACallThatStartsDuringTheCheckKeepsNothingOfAnOldLogin(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs /proc")
	}
	dir := t.TempDir()
	profile := dir + "/profile"
	if err := os.WriteFile(profile, []byte("umask 022\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	pool := NewPool(Options{SSH: withProfile{profile: profile}, EarlyWhenNear: true})
	defer pool.Close()
	addLine := func(file, line string) error {
		call := module.Call{Name: "lineinfile", Args: module.Fields("path", file, "line", line, "create", true)}
		result, err := pool.Call(t.Context(), Target{Mode: Shell}, call, nil)
		if err == nil && (result.Failed || !result.Changed) {
			t.Fatalf("%s: %+v", file, result)
		}
		return err
	}
	for _, step := range []struct {
		line, file string
		want       os.FileMode // 0 for no file
	}{{": nothing", "same", 0o644}, {"umask 077", "private", 0o600}, {"exit 1", "refused", 0}} {
		if err := addLine(profile, step.line); err != nil {
			t.Fatal(err)
		}
		err := addLine(dir+"/"+step.file, "x")
		var got os.FileMode
		if info, _ := os.Stat(dir + "/" + step.file); info != nil {
			got = info.Mode()
		}
		if got != step.want || (err != nil) != (step.want == 0) {
			t.Errorf("after %q: the mode is %v and the error %v, want %v", step.line, got, err, step.want)
		}
	}
	if entries, _ := os.ReadDir(dir); len(entries) != 3 {
		t.Errorf("the folder has %v", entries)
	}
}
