package vault

import (
	"errors"

	"shevek/commands/internal/cmdutil"
	"shevek/core/terminal"
	"shevek/core/vaultfile"
)

func (r *vaultRun) editor() *vaultfile.Editor {
	return &vaultfile.Editor{Crypter: &r.Crypter, Process: r.env.Process, Replace: func(path string, sealed []byte) error {
		return cmdutil.ReplaceFiles(cmdutil.FileChange{Path: path, Data: sealed, NewMode: vaultfile.Mode})
	}}
}

// editError gives the error of an edit its exit status.
func editError(err error) error {
	if stopped, ok := errors.AsType[*vaultfile.StoppedError](err); ok {
		return cmdutil.Exit(cmdutil.ExitInterrupted, stopped.Err)
	}
	return err
}

func (r *vaultRun) create() error {
	key, err := r.onlyKey()
	switch {
	case err != nil:
		return err
	case len(r.opts.Operands) != 1:
		return cmdutil.OptionsErrorf("create needs exactly one file name.")
	case !terminal.Is(r.env.Stdout) && !r.opts.SkipTTYCheck:
		return cmdutil.OptionsErrorf("Standard output is not a terminal, so no editor is opened. Use --skip-tty-check to open one anyway.")
	}
	return editError(r.editor().Create(r.opts.Operands[0], key))
}

func (r *vaultRun) edit() error {
	if r.opts.EncryptVaultID.Given {
		r.env.Console.Warnf("edit keeps a file's password and vault id, whatever --encrypt-vault-id says. Use 'rekey' to change them.")
	}
	for _, path := range r.opts.Operands {
		sealed, err := r.read(path)
		if err != nil {
			return err
		}
		if err := r.editor().Edit(path, sealed); err != nil {
			return editError(err)
		}
	}
	return nil
}
