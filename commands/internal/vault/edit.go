package vault

import (
	"context"
	"errors"
	"path/filepath"

	"shevek/commands/internal/cmdutil"
	"shevek/core/terminal"
	"shevek/core/value"
	"shevek/core/vaultfile"
	"shevek/vault"
)

func (r *vaultRun) editor() *vaultfile.Editor {
	return &vaultfile.Editor{Crypter: &r.Crypter, Process: r.env.Process, Replace: replaceFile, NewValues: r.newValues()}
}

func replaceFile(path string, sealed []byte) error {
	return cmdutil.ReplaceFiles(cmdutil.FileChange{Path: path, Data: sealed, NewMode: vaultfile.Mode})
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

func (r *vaultRun) edit(ctx context.Context) error {
	for _, path := range r.opts.Operands {
		data, err := r.read(path)
		if err != nil {
			return err
		}
		if r.opts.EncryptVaultID.Given && vault.IsVaulted(data) {
			r.env.Console.Warnf("edit keeps a file's password and vault id, whatever --encrypt-vault-id says. Use 'rekey' to change them.")
		}
		if r.opts.Merge {
			err = r.editMerge(ctx, path, data)
		} else {
			err = r.editor().Edit(path, data)
		}
		if err != nil {
			return editError(err)
		}
	}
	return nil
}

// editMerge takes the versions of a file in conflict from git's index.
func (r *vaultRun) editMerge(ctx context.Context, path string, current []byte) error {
	stage := func(number string) ([]byte, error) {
		text, err := git(ctx, r.env, filepath.Dir(path), "", "cat-file", "blob", ":"+number+":./"+filepath.Base(path))
		return []byte(text), err
	}
	base, _ := stage("1") // there is none if both sides have added the file
	ours, oursErr := stage("2")
	theirs, theirsErr := stage("3")
	if oursErr != nil || theirsErr != nil {
		return value.Problemf(nil, "git has no two versions of %s that are in conflict.", path)
	}
	return r.editor().EditMerge(path, current, vaultfile.Versions{Base: base, Ours: ours, Theirs: theirs})
}
