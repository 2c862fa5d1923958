package vaultfile

import (
	"bytes"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"shevek/core/atomicfile"
	"shevek/core/config"
	"shevek/core/python/shlex"
	"shevek/core/terminal"
	"shevek/core/value"
	"shevek/vault"
)

// Editor has the user change vault files in the editor of the settings.
type Editor struct {
	*Crypter
	Process terminal.Process
	Replace func(path string, sealed []byte) error

	NewValues KeyChoice
}

// StoppedError says that a signal has ended the editor.
type StoppedError struct{ Err error }

func (e *StoppedError) Error() string { return e.Err.Error() }

// Unwrap returns what became of the file and of the user's work.
func (e *StoppedError) Unwrap() error { return e.Err }

// Create writes a new vault file.
func (e *Editor) Create(path string, key vault.Key) error {
	if _, err := os.Stat(path); err == nil {
		return value.Problemf(nil, "%s exists. Use 'edit' to change it.", path)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return atomicfile.WriteError(path, err)
	}
	d := e.wholeDraft(path, nil, key, nil)
	d.unsaved = true
	return e.edit(d)
}

// Edit changes the vault file at path, or its !vault values, and keeps their passwords and ids.
// data is what the file holds.
func (e *Editor) Edit(path string, data []byte) error {
	if len(taggedValues(data)) > 0 {
		d, err := e.inlineDraft(path, data)
		if err != nil {
			return err
		}
		return e.edit(d)
	}
	plain, key, err := e.openKeeping(data, path, 0)
	if err != nil {
		return err
	}
	return e.edit(e.wholeDraft(path, data, key, plain))
}

// runEditor lets the user change plain in a private folder, which also takes the editor's swap
// and backup files. What an editor leaves when it fails or is stopped is kept aside.
func (e *Editor) runEditor(d draft, plain []byte) ([]byte, error) {
	path := d.path
	key := d.key
	if _, err := e.Seal(key, nil); err != nil { // found out afterwards, this would lose the user's work
		return nil, value.Because(err, nil, "Cannot encrypt "+path)
	}
	argv, err := shlex.Split(e.Config.String(config.Editor))
	if err != nil || len(argv) == 0 {
		return nil, value.Problemf(nil, "The editor, '%s', is not a command.", e.Config.String(config.Editor)).WithRemedy("Set EDITOR.")
	}
	signals := make(chan os.Signal, 8)
	signal.Notify(signals, append(terminal.EndingSignals(), syscall.SIGQUIT)...)
	defer signal.Stop(signals)
	e.clearKilledEdits(key)
	folder, err := e.makeEditFolder()
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	defer wipe(folder.Name())
	temp := filepath.Join(folder.Name(), filepath.Base(path))
	if err := os.WriteFile(temp, plain, Mode); err != nil {
		return nil, atomicfile.WriteError(temp, err)
	}
	cmd := exec.Command(argv[0], append(argv[1:], temp)...)
	cmd.Env = e.Process.Environ
	cmd.Stdin = e.Process.Stdin
	cmd.Stdout = e.Process.Stdout
	cmd.Stderr = e.Process.Stderr
	cmd.ExtraFiles = []*os.File{folder} // an editor that outlives this process still has a use for it
	if err := cmd.Start(); err != nil {
		return nil, value.Problemf(nil, "Cannot start the editor: %w.", err).WithRemedy("Set EDITOR.")
	}
	stopped := waitForEditor(cmd, signals)
	edited, err := Read(temp)
	if !stopped && cmd.ProcessState.Success() {
		return edited, err
	}
	stopped = stopped || !cmd.ProcessState.Exited()
	var why error = value.Problemf(nil, "The editor failed with status %d, so %s is not changed.", cmd.ProcessState.ExitCode(), path)
	if stopped {
		why = value.Problemf(nil, "The editor was stopped, so %s is not changed.", path)
	}
	if len(edited) > 0 && !bytes.Equal(edited, d.plain) {
		why = e.notSaved(why, path, key, edited)
	}
	if stopped {
		return nil, &StoppedError{why}
	}
	return nil, why
}

// waitForEditor reports whether the editor had to be stopped. The terminal gives Ctrl-C
// to the editor too, which may have a use for it.
func waitForEditor(cmd *exec.Cmd, signals <-chan os.Signal) (stopped bool) {
	const grace = time.Second // for a write in progress
	done := make(chan struct{})
	go func() {
		_ = cmd.Wait() // the status is in cmd
		close(done)
	}()
	for {
		select {
		case <-done:
			return stopped
		case s := <-signals:
			if s == syscall.SIGTERM || s == syscall.SIGHUP {
				stopped = true
				_ = cmd.Process.Signal(s)
				// It must not write the plain text again after the folder is wiped.
				time.AfterFunc(grace, func() { _ = cmd.Process.Kill() })
			}
		}
	}
}
