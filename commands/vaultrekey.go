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
	listed := slices.ContainsFunc(ids, func(id string) bool { return strings.HasPrefix(id, r.encryptID()+"@") })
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
	if named && listed {
		r.console.Warn(value.Problemf(nil, "The new password is that of '%s' in vault_identity_list, not the one on the command line.", r.encryptID()).
			WithRemedy("Keep that password. To use the other, rekey again without --encrypt-vault-id and vault_encrypt_identity."))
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

// file adds the change to one file. One that was found in a folder need not be encrypted.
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
	var values []vault.Inline
	if !isVaultFile(data) {
		if values, err = k.valuesOf(data, path, named || k.holdsVariables(real)); err != nil {
			return err
		}
	}
	switch {
	case len(values) > 0:
		data, err = k.inline(data, path, values)
	case named || isVaultFile(data):
		data, err = k.whole(data, path, !named && k.holdsVariables(real))
	default:
		return nil
	}
	k.changes, k.seen[real] = append(k.changes, fileChange{path: path, data: data, newMode: secretMode}), true
	return err
}

// holdsVariables judges by a file's name. That of a host or group may have dots, as in host_vars/db.example.com.
func (k *rekeyer) holdsVariables(path string) bool {
	ext, folder := filepath.Ext(path), filepath.Base(filepath.Dir(path))
	return ext == "" || slices.Contains(k.cfg.List(config.YAMLFilenameExtensions), ext) || folder == "host_vars" || folder == "group_vars"
}

// valuesOf returns the !vault values to change, if they are wanted, and warns of all other vault text.
func (k *rekeyer) valuesOf(data []byte, path string, wanted bool) ([]vault.Inline, error) {
	const header = "$ANSIBLE_VAULT;"
	if !bytes.Contains(data, []byte(header)) {
		if wanted && strings.Contains(value.DecodeText(string(data)), header) {
			return nil, value.Problemf(nil, "%s has vault text in UTF-16.", path).WithRemedy("Save it as UTF-8.")
		}
		return nil, nil
	}
	return slices.DeleteFunc(vault.FindInline(data), func(v vault.Inline) bool {
		if !v.Tagged || !wanted {
			k.console.Warnf("Leaving the vault text at %s:%d under its old password: it is not a !vault value in a YAML file.", path, v.Line)
		}
		return !v.Tagged || !wanted
	}), nil
}

// whole rekeys a vault file. As in Ansible, !vault values inside it stay as they are unless deep.
func (k *rekeyer) whole(data []byte, path string, deep bool) ([]byte, error) {
	plain, _, err := k.open(data, path, 0)
	if err != nil {
		return nil, err
	}
	if deep {
		values, err := k.valuesOf(plain, path, true)
		if err == nil {
			plain, err = k.inline(plain, path, values)
		}
		if err != nil {
			return nil, err
		}
	} else if len(taggedValues(plain)) > 0 {
		k.console.Warnf("The !vault values inside %s keep their old password. They change with the folder of a YAML file.", path)
	}
	return k.seal(k.key, plain)
}

func (k *rekeyer) inline(data []byte, path string, values []vault.Inline) ([]byte, error) {
	return k.replaceInline(data, path, values, func(v vault.Inline, plain []byte) ([]byte, error) {
		sealed, err := k.seal(k.key, plain)
		return v.Rewrite(data, sealed), err
	})
}
