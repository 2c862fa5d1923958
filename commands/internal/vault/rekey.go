package vault

import (
	"context"
	"fmt"
	"strings"

	"shevek/commands/internal/cmdutil"
	"shevek/core/config"
	"shevek/core/value"
	"shevek/core/vaultfile"
	"shevek/vault"
)

func (r *vaultRun) rekey(ctx context.Context) error {
	key, err := r.newKey(ctx)
	if err != nil {
		return err
	}
	namesID := strings.Contains(r.opts.NewVaultID.Value, "@")
	files, err := r.Rekey(r.opts.Operands, key, namesID)
	if err != nil {
		return value.Because(err, nil, "No file was changed")
	}
	var changes []cmdutil.FileChange
	for _, file := range files {
		changes = append(changes, cmdutil.FileChange{Path: file.Path, Data: file.Data, NewMode: vaultfile.Mode, AllNames: true})
	}
	if err := cmdutil.ReplaceFiles(changes...); err != nil {
		return err
	}
	for _, change := range changes {
		r.env.Console.Verbose(1, "Rekeyed %s", change.Path)
	}
	fmt.Fprintln(r.env.Stderr, "Rekey successful")
	return nil
}

// newKey prefers the password that the command line names to any in the settings.
func (r *vaultRun) newKey(ctx context.Context) (vault.Key, error) {
	var ids []string
	if file := r.opts.NewVaultPasswordFile.Value; file != "" {
		ids = []string{r.encryptID() + "@" + file}
	} else if id := r.opts.NewVaultID.Value; strings.Contains(id, "@") {
		ids = []string{id}
	} else if id != "" {
		ids = []string{r.encryptID() + "@" + id}
	}
	named := ids != nil
	if !named && r.encryptID() != "" {
		ids = r.Config.List(config.DefaultVaultIdentityList)
	}
	sources := cmdutil.KeyOptions{VaultID: ids, AskVaultPassword: r.opts.AskVaultPassword}
	ring, err := r.env.ReadKeys(ctx, r.Config, sources, cmdutil.KeyRequest{Needed: true, New: true, Strict: named})
	if err != nil {
		return vault.Key{}, err
	}
	if named && !r.opts.EncryptVaultID.Given {
		return ring.Keys[0], nil
	}
	if !named && r.encryptID() == "" && r.Config.IsSet(config.DefaultVaultPasswordFile) {
		r.env.Console.Warnf("The new password is that of the vault_password_file setting. Name another with --new-vault-id.")
	}
	return r.chosenKey(ring)
}
