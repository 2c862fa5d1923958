package vaultfile

import (
	"bytes"
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"shevek/core/atomicfile"
	"shevek/core/config"
	"shevek/core/value"
	"shevek/vault"
)

// rekeyer gathers the changes of one rekey.
type rekeyer struct {
	*Crypter
	key     vault.Key
	changes []Rekeyed
	seen    map[string]bool // by real path, since a file must not be changed twice
	outside []string        // links that lead out of a folder

	newPassword, newID atomic.Bool // whether any vault gets one
}

// Rekeyed is the new content of a file.
type Rekeyed struct {
	Path string
	Data []byte
}

// Rekey returns the content, under key, of the files at paths and of the vaults in the folders
// there. It writes nothing. allowSamePassword accepts a rekey that changes only vault ids.
func (c *Crypter) Rekey(paths []string, key vault.Key, allowSamePassword bool) ([]Rekeyed, error) {
	k := rekeyer{Crypter: c, key: key, seen: map[string]bool{}}
	for _, path := range paths {
		var err error
		if info, statErr := os.Stat(path); statErr == nil && info.IsDir() {
			err = k.folder(path)
		} else {
			err = k.file(path, true)
		}
		if err != nil {
			return nil, err
		}
	}
	if err := cmp.Or(k.checkOutside(), k.checkNew(allowSamePassword)); err != nil {
		return nil, err
	}
	return k.changes, nil
}

// note records how the new key differs from the one that has opened a vault.
func (k *rekeyer) note(sealed []byte, old vault.Key) {
	if !bytes.Equal(old.Password, k.key.Password) {
		k.newPassword.Store(true)
	}
	if unnamed := k.Config.String(config.DefaultVaultIdentity); cmp.Or(vault.ID(sealed), unnamed) != k.key.ID {
		k.newID.Store(true)
	}
}

// checkNew refuses a rekey that leaves the old password in force, unless it is asked to change the id.
func (k *rekeyer) checkNew(allowSamePassword bool) error {
	switch {
	case k.newPassword.Load() || len(k.changes) == 0:
	case k.newID.Load() && allowSamePassword:
		k.Warnf("Only the vault id changes. The new password is the same as the old one.")
	default:
		return value.Problemf(nil, "The new password is the same as the old one.").WithRemedy("Name another with --new-vault-id.")
	}
	return nil
}

// checkOutside refuses to pass over a link that leads to something under an old password.
func (k *rekeyer) checkOutside() error {
	for _, link := range k.outside {
		target, _ := atomicfile.FollowLinks(link)
		found := false
		_ = filepath.WalkDir(target, func(path string, entry fs.DirEntry, err error) error { // what cannot be read cannot be rekeyed
			if err == nil && isHistory(entry) {
				return fs.SkipDir
			}
			if err == nil && entry.Type().IsRegular() && !k.seen[path] {
				data, _ := os.ReadFile(path)
				found = found || slices.ContainsFunc(vault.FindInline(data), k.opens)
			}
			return nil
		})
		if found {
			return value.Problemf(nil, "%s leads out of the folder, to a vault that would keep its old password.", link).WithRemedy("Name it as well.")
		}
	}
	return nil
}

func (k *rekeyer) opens(v vault.Inline) bool {
	_, err := k.Keys.Decrypt(v.Text)
	return err == nil
}

func isHistory(entry fs.DirEntry) bool {
	return entry.IsDir() && slices.Contains([]string{".git", ".hg", ".svn"}, entry.Name())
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
		case isHistory(entry):
			return fs.SkipDir
		case entry.Type().IsRegular():
			return k.file(path, false)
		case entry.Type()&fs.ModeSymlink != 0:
			if target, err := atomicfile.FollowLinks(path); err == nil && !strings.HasPrefix(target+"/", root+"/") {
				k.outside = append(k.outside, path)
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
	if path == "-" {
		return value.Problemf(nil, "rekey needs files, not standard input.")
	}
	data, err := Read(path)
	if err != nil {
		return err
	}
	real, err := atomicfile.FollowLinks(path)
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
		data, err = k.whole(data, path, named || k.holdsVariables(real))
	default:
		return nil
	}
	k.changes = append(k.changes, Rekeyed{Path: path, Data: data})
	k.seen[real] = true
	return err
}

// holdsVariables judges by a file's name. That of a host or group may have dots, as in host_vars/db.example.com.
func (c *Crypter) holdsVariables(path string) bool {
	ext := filepath.Ext(path)
	return ext == "" || slices.Contains(c.Config.List(config.YAMLFilenameExtensions), ext) || inVarsFolder(path)
}

func inVarsFolder(path string) bool {
	folder := filepath.Base(filepath.Dir(path))
	return folder == "host_vars" || folder == "group_vars"
}

// valuesOf returns the vault text to change: all that an old password opens, even in a comment,
// and in a file of variables every !vault value, which must open.
func (k *rekeyer) valuesOf(data []byte, path string, variables bool) ([]vault.Inline, error) {
	const header = "$ANSIBLE_VAULT;"
	if !bytes.Contains(data, []byte(header)) {
		if strings.Contains(value.DecodeText(string(data)), header) {
			return nil, value.Problemf(nil, "%s has vault text in UTF-16.", path).WithRemedy("Save it as UTF-8.")
		}
		return nil, nil
	}
	return slices.DeleteFunc(vault.FindInline(data), func(v vault.Inline) bool {
		if v.Tagged && variables || k.opens(v) {
			return false
		}
		k.Warnf("Leaving the vault text at %s:%d, which none of the passwords opens.", path, v.Line)
		return true
	}), nil
}

// whole rekeys a vault file, and the vault text inside it.
func (k *rekeyer) whole(data []byte, path string, variables bool) ([]byte, error) {
	plain, old, err := k.Open(data, path, 0)
	if err != nil {
		return nil, err
	}
	k.note(data, old)
	values, err := k.valuesOf(plain, path, variables)
	if err != nil {
		return nil, err
	}
	plain, err = k.inline(plain, path, values)
	if err != nil {
		return nil, err
	}
	return k.Seal(k.key, plain)
}

func (k *rekeyer) inline(data []byte, path string, values []vault.Inline) ([]byte, error) {
	return k.replaceInline(data, path, values, func(v vault.Inline, old vault.Key, plain []byte) ([]byte, error) {
		k.note(v.Text, old)
		sealed, err := k.Seal(k.key, plain)
		return v.Rewrite(data, sealed), err
	})
}
