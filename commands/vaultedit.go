package commands

import (
	"bytes"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"shevek/core/config"
	"shevek/core/python/shlex"
	"shevek/core/value"
	"shevek/vault"
)

func (r *vaultRun) create() error {
	key, err := r.onlyKey()
	path := r.Args().First()
	switch _, statErr := os.Stat(path); {
	case err != nil:
		return err
	case r.NArg() != 1:
		return optionsErrorf("create needs exactly one file name.")
	case !isTerminal(r.proc.Stdout) && !r.Bool("skip-tty-check"):
		return optionsErrorf("Standard output is not a terminal, so no editor is opened. Use --skip-tty-check to open one anyway.")
	case statErr == nil:
		return value.Problemf(nil, "%s exists. Use 'edit' to change it.", path)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return writeProblem(path, err)
	}
	plain, err := r.runEditor(path, key, nil)
	if err != nil {
		return err
	}
	return r.save(path, nil, key, plain)
}

func (r *vaultRun) edit() error {
	if r.IsSet("encrypt-vault-id") {
		r.console.Warnf("edit keeps a file's password and vault id, whatever --encrypt-vault-id says. Use 'rekey' to change them.")
	}
	for _, path := range r.Args().Slice() {
		sealed, err := r.read(path)
		if err != nil {
			return err
		}
		plain, key, err := r.open(sealed, path, 0)
		if err != nil {
			return err
		}
		key.ID = vault.ID(sealed)
		edited, err := r.runEditor(path, key, plain)
		if err == nil && !bytes.Equal(edited, plain) {
			err = r.save(path, sealed, key, edited)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// save replaces the file if it still holds before. If it cannot, the work done in
// the editor is kept, encrypted, somewhere else.
func (r *vaultRun) save(path string, before []byte, key vault.Key, plain []byte) error {
	sealed, err := r.seal(key, plain)
	if err != nil {
		return err
	}
	if now, _ := os.ReadFile(path); !bytes.Equal(now, before) { // a file that is gone reads as empty
		return r.notSaved(value.Problemf(nil, "%s was changed by something else while the editor was open.", path), path, key, plain)
	}
	if err := replaceFiles(fileChange{path: path, data: sealed, newMode: secretMode}); err != nil {
		return r.notSaved(err, path, key, plain)
	}
	return nil
}

// runEditor lets the user change plain in a private folder, which also takes the editor's swap
// and backup files. What an editor leaves when it fails or is stopped is kept aside.
func (r *vaultRun) runEditor(path string, key vault.Key, plain []byte) ([]byte, error) {
	if _, err := r.seal(key, nil); err != nil { // found out afterwards, this would lose the user's work
		return nil, value.Because(err, nil, "Cannot encrypt "+path)
	}
	argv, err := shlex.Split(r.cfg.String(config.Editor))
	if err != nil || len(argv) == 0 {
		return nil, value.Problemf(nil, "The editor, '%s', is not a command.", r.cfg.String(config.Editor)).WithRemedy("Set EDITOR.")
	}
	signals := make(chan os.Signal, 8)
	signal.Notify(signals, append(endingSignals(), syscall.SIGQUIT)...)
	defer signal.Stop(signals)
	r.clearKilledEdits(key)
	folder, err := r.makeEditFolder()
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	defer wipe(folder.Name())
	temp := filepath.Join(folder.Name(), filepath.Base(path))
	if err := os.WriteFile(temp, plain, secretMode); err != nil {
		return nil, writeProblem(temp, err)
	}
	cmd := exec.Command(argv[0], append(argv[1:], temp)...)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = r.proc.Env, r.proc.Stdin, r.proc.Stdout, r.proc.Stderr
	cmd.ExtraFiles = []*os.File{folder} // an editor that outlives this process still has a use for it
	if err := cmd.Start(); err != nil {
		return nil, value.Problemf(nil, "Cannot start the editor: %w.", err).WithRemedy("Set EDITOR.")
	}
	stopped := waitForEditor(cmd, signals)
	edited, err := r.read(temp)
	if !stopped && cmd.ProcessState.Success() {
		return edited, err
	}
	status := exitFailure
	var why error = value.Problemf(nil, "The editor failed with status %d, so %s is not changed.", cmd.ProcessState.ExitCode(), path)
	if stopped || !cmd.ProcessState.Exited() {
		status = exitInterrupted
		why = value.Problemf(nil, "The editor was stopped, so %s is not changed.", path)
	}
	if len(edited) > 0 && !bytes.Equal(edited, plain) {
		why = r.notSaved(why, path, key, edited)
	}
	return nil, exitWith(status, why)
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
