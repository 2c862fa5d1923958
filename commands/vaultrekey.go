package commands

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"shevek/core/config"
	"shevek/core/value"
	"shevek/vault"
)

// rekeyer gathers the changes of one rekey.
type rekeyer struct {
	*vaultRun
	key     vault.Key
	changes []fileChange
	seen    map[string]bool // by real path, since a file must not be changed twice
}

func (r *vaultRun) rekey() error {
	key, err := r.newKey()
	if err != nil {
		return err
	}
	k := rekeyer{vaultRun: r, key: key, seen: map[string]bool{}}
	for _, path := range r.Args().Slice() {
		if info, statErr := os.Stat(path); statErr == nil && info.IsDir() {
			err = k.folder(path)
		} else {
			err = k.file(path, true)
		}
		if err != nil {
			return value.Because(err, nil, "No file was changed")
		}
	}
	if err := replaceFiles(k.changes...); err != nil {
		return err
	}
	for _, change := range k.changes {
		r.console.Verbose(1, "Rekeyed %s", change.path)
	}
	fmt.Fprintln(r.proc.Stderr, "Rekey successful")
	return nil
}

func (r *vaultRun) newKey() (vault.Key, error) {
	var ids []string
	if r.encryptID() != "" {
		ids = r.cfg.List(config.DefaultVaultIdentityList)
	}
	if id := r.String("new-vault-id"); id != "" {
		ids = append(ids, id)
	}
	named := r.IsSet("new-vault-id") || r.IsSet("new-vault-password-file")
	ring, err := r.readKeys(r.cfg, ids, []string{r.String("new-vault-password-file")}, keyRequest{needed: true, isNew: true, strict: named})
	if err != nil {
		return vault.Key{}, err
	}
	if !named && r.encryptID() == "" && r.cfg.IsSet(config.DefaultVaultPasswordFile) {
		r.console.Warnf("The new password is that of the vault_password_file setting. Name another with --new-vault-id.")
	}
	return r.chosenKey(ring)
}

func (k *rekeyer) folder(folder string) error {
	root, err := filepath.EvalSymlinks(folder)
	if err == nil {
		root, err = filepath.Abs(root)
	}
	if err != nil {
		return err
	}
	holdsVault := len(k.changes) > 0
	err = filepath.WalkDir(folder+"/", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains([]string{".git", ".hg", ".svn"}, entry.Name()):
			return fs.SkipDir
		case entry.Type().IsRegular():
			return k.file(path, false)
		case entry.Type()&fs.ModeSymlink != 0:
			if target, err := followLinks(path); err == nil && !strings.HasPrefix(target+"/", root+"/") {
				k.console.Warnf("Not following %s, which leads out of the folder. Name it as well to rekey it.", path)
			}
		}
		return nil
	})
	if err == nil && !holdsVault && len(k.changes) == 0 {
		return value.Problemf(nil, "Nothing in %s is encrypted.", folder)
	}
	return err
}

// file adds the change to one file. One that was found in a folder need not be
// encrypted, and has its !vault values changed only if it is named like YAML.
func (k *rekeyer) file(path string, named bool) error {
	if path == standardStream {
		return value.Problemf(nil, "rekey needs files, not standard input.")
	}
	data, err := k.read(path)
	if err != nil {
		return err
	}
	real, err := followLinks(path)
	if err != nil || k.seen[real] {
		return err
	}
	ext := filepath.Ext(path)
	var values []vault.Inline
	if !isVaultFile(data) && bytes.Contains(data, []byte("$ANSIBLE_VAULT;")) {
		isData := named || ext == "" || slices.Contains(k.cfg.List(config.YAMLFilenameExtensions), ext)
		for _, v := range vault.FindInline(data) {
			if v.Tagged && isData {
				values = append(values, v)
			} else {
				k.console.Warnf("Leaving the vault text at %s:%d as it is: it is not a !vault value in a YAML file.", path, v.Line)
			}
		}
	}
	switch {
	case len(values) > 0:
		data, err = k.inline(data, path, values)
	case named || isVaultFile(data):
		if data, _, err = k.open(data, path, 0); err == nil {
			data, err = k.seal(k.key, data)
		}
	default:
		return nil
	}
	k.changes, k.seen[real] = append(k.changes, fileChange{path: path, data: data, newMode: secretMode}), true
	return err
}

func (k *rekeyer) inline(data []byte, path string, values []vault.Inline) ([]byte, error) {
	return k.replaceInline(data, path, values, func(v vault.Inline, plain []byte) ([]byte, error) {
		sealed, err := k.seal(k.key, plain)
		return v.Rewrite(data, sealed), err
	})
}
