package vault

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"shevek/commands/internal/cmdutil"
	"shevek/core/atomicfile"
	"shevek/core/terminal"
	"shevek/core/value"
	"shevek/core/vaultfile"
	"shevek/vault"
)

func (r *vaultRun) get() error {
	path := r.opts.Operands[0]
	data, err := r.read(path)
	if err != nil {
		return err
	}
	text, err := r.Get(data, path, r.opts.Operands[1])
	if err != nil {
		return err
	}
	if !r.opts.Raw && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	_, err = io.WriteString(r.env.Stdout, text)
	return err
}

// checkKeyOperands never repeats an operand too many, which may be the secret.
func checkKeyOperands(opts Options) error {
	if len(opts.Operands) > 2 && opts.Action == "set" {
		return cmdutil.UsageErrorf("set takes the value from standard input or a prompt, since others can read a command line")
	}
	if err := cmdutil.NeedOperands(opts.Operands, 0, "FILE", "KEY"); err != nil {
		return err
	}
	if opts.Operands[0] == cmdutil.StandardStream && opts.Action == "set" {
		return cmdutil.UsageErrorf("set needs a file, since standard input has the value")
	}
	return vaultfile.CheckKey(opts.Operands[1])
}

func holdsVault(path string) bool {
	data, _ := vaultfile.Read(path) // whoever needs the file reports its faults
	return vaultfile.HoldsVault(data)
}

func (r *vaultRun) set() error {
	path := r.opts.Operands[0]
	text, err := r.valueToSet()
	if err != nil {
		return err
	}
	folder, err := lockFolderOf(path)
	if err != nil {
		return atomicfile.WriteError(path, err)
	}
	defer folder.Close()
	before, err := vaultfile.Read(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if r.opts.EncryptVaultID.Given && vault.IsVaulted(before) {
		return cmdutil.OptionsErrorf("set keeps the password of a vault file, so --encrypt-vault-id cannot apply. Use 'rekey' to change it.")
	}
	after, err := r.Set(before, path, r.opts.Operands[1], text, r.newValues())
	if err != nil || bytes.Equal(after, before) {
		return err
	}
	return replaceFile(path, after)
}

// lockFolderOf makes calls of set take turns, so that none loses the value of another.
func lockFolderOf(path string) (*os.File, error) {
	real, err := atomicfile.FollowLinks(path)
	if err != nil {
		return nil, err
	}
	folder, err := os.Open(filepath.Dir(real))
	if err == nil {
		_ = syscall.Flock(int(folder.Fd()), syscall.LOCK_EX) // not every file system has locks
	}
	return folder, err
}

// valueToSet drops the line end that echo adds to a single line.
func (r *vaultRun) valueToSet() (text string, err error) {
	if terminal.Is(r.env.Stdin) {
		text, err = r.askValue()
	} else {
		var data []byte
		data, err = value.ReadAll(r.env.Stdin)
		text = string(data)
	}
	if !r.opts.Raw {
		text = value.DecodeText(text)
		if line, rest, _ := strings.Cut(text, "\n"); rest == "" {
			text = strings.TrimSuffix(line, "\r")
		}
	}
	if err == nil && text == "" {
		err = value.Problemf(nil, "The value is empty, so %s is not changed.", r.opts.Operands[0])
	}
	return text, err
}

func (r *vaultRun) askValue() (string, error) {
	text, err := r.env.AskSecret("Value of " + r.opts.Operands[1] + " (hidden): ")
	if err != nil {
		return "", err
	}
	again, err := r.env.AskSecret("The same again: ")
	if err == nil && again != text {
		err = value.Problemf(nil, "The values do not match, so %s is not changed.", r.opts.Operands[0])
	}
	return text, err
}

func (r *vaultRun) newValues() vaultfile.KeyChoice {
	return vaultfile.KeyChoice{ID: r.opts.EncryptVaultID.Value, Default: r.onlyKey}
}
