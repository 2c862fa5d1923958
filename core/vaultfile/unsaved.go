package vaultfile

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"shevek/core/atomicfile"
	"shevek/core/config"
	"shevek/core/value"
	"shevek/vault"
)

const editFolderPrefix = "edit-"

// notSaved keeps the work done in the editor somewhere else, encrypted, and returns the error that says so.
func (e *Editor) notSaved(why error, path string, key vault.Key, plain []byte) error {
	sealed, err := e.Seal(key, plain)
	if err != nil {
		return err
	}
	kept, err := e.keepUnsaved(path, sealed)
	if err != nil {
		return value.Because(why, nil, "Not saved").WithRemedy("Your version, encrypted, is:\n" + string(sealed))
	}
	return value.Because(why, nil, "Not saved").WithRemedy("Your version is in " + kept + ", encrypted.")
}

func (e *Editor) keepUnsaved(path string, sealed []byte) (string, error) {
	file, err := os.CreateTemp(e.Config.String(config.DefaultLocalTmp), "unsaved-*-"+filepath.Base(path))
	if err != nil {
		return "", err
	}
	_, err = file.Write(sealed)
	return file.Name(), errors.Join(err, file.Sync(), file.Close())
}

// makeEditFolder returns a new private folder, which counts as in use for as long as it is open.
func (e *Editor) makeEditFolder() (*os.File, error) {
	base := e.Config.String(config.DefaultLocalTmp)
	if err := os.MkdirAll(base, 0o700); err != nil {
		return nil, atomicfile.WriteError(base, err)
	}
	for {
		name, err := os.MkdirTemp(base, editFolderPrefix)
		if err != nil {
			return nil, atomicfile.WriteError(base, err)
		}
		folder, err := os.Open(name)
		if errors.Is(err, os.ErrNotExist) { // another edit has cleared it up
			continue
		}
		if err != nil || atomicfile.Claim(folder) {
			return folder, atomicfile.WriteError(name, err)
		}
		folder.Close()
	}
}

// clearKilledEdits encrypts the plain text that a killed edit has left. It may hold work that was never saved.
func (e *Editor) clearKilledEdits(key vault.Key) {
	base := e.Config.String(config.DefaultLocalTmp)
	entries, _ := os.ReadDir(base)
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), editFolderPrefix) {
			continue
		}
		folder, err := os.Open(filepath.Join(base, entry.Name()))
		if err != nil { // it is another user's
			continue
		}
		if atomicfile.Abandoned(folder) {
			if err := e.encryptLeftovers(folder.Name(), key); err != nil {
				e.Warnf("An edit that was killed has left plain text in %s, which cannot be encrypted: %v.", folder.Name(), err)
			}
		}
		folder.Close()
	}
}

func (e *Editor) encryptLeftovers(folder string, key vault.Key) error {
	for _, path := range filesIn(folder) {
		plain, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		sealed, err := e.Seal(key, plain)
		if err != nil {
			return err
		}
		kept, err := e.keepUnsaved(path, sealed)
		if err != nil {
			return err
		}
		e.Warnf("An edit that was killed had left %s in clear. It is now in %s, under the password of this edit.", filepath.Base(path), kept)
	}
	wipe(folder)
	return nil
}

func filesIn(folder string) (paths []string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if entry.Type().IsRegular() {
			paths = append(paths, filepath.Join(folder, entry.Name()))
		}
	}
	return paths
}

// wipe overwrites the files in a folder before removing it, which helps on file
// systems that write in place.
func wipe(folder string) {
	for _, path := range filesIn(folder) {
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			continue
		}
		if info, err := file.Stat(); err == nil {
			_, _ = file.Write(make([]byte, info.Size()))
			_ = file.Sync()
		}
		file.Close()
	}
	_ = os.RemoveAll(folder)
}
