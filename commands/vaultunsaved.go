package commands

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
func (r *vaultRun) notSaved(why error, path string, key vault.Key, plain []byte) error {
	sealed, err := r.seal(key, plain)
	if err != nil {
		return err
	}
	kept, err := r.keepUnsaved(path, sealed)
	if err != nil {
		return value.Because(why, nil, "Not saved").WithRemedy("Your version, encrypted, is:\n" + string(sealed))
	}
	return value.Because(why, nil, "Not saved").WithRemedy("Your version is in " + kept + ", encrypted.")
}

func (r *vaultRun) keepUnsaved(path string, sealed []byte) (string, error) {
	file, err := os.CreateTemp(r.cfg.String(config.DefaultLocalTmp), "unsaved-*-"+filepath.Base(path))
	if err != nil {
		return "", err
	}
	_, err = file.Write(sealed)
	return file.Name(), errors.Join(err, file.Sync(), file.Close())
}

// makeEditFolder returns a new private folder, which counts as in use for as long as it is open.
func (r *vaultRun) makeEditFolder() (*os.File, error) {
	base := r.cfg.String(config.DefaultLocalTmp)
	if err := os.MkdirAll(base, 0o700); err != nil {
		return nil, writeProblem(base, err)
	}
	for {
		name, err := os.MkdirTemp(base, editFolderPrefix)
		if err != nil {
			return nil, writeProblem(base, err)
		}
		folder, err := os.Open(name)
		if errors.Is(err, os.ErrNotExist) { // another edit has cleared it up
			continue
		}
		if err != nil || atomicfile.Claim(folder) {
			return folder, writeProblem(name, err)
		}
		folder.Close()
	}
}

// clearKilledEdits encrypts the plain text that a killed edit has left. It may hold work that was never saved.
func (r *vaultRun) clearKilledEdits(key vault.Key) {
	base := r.cfg.String(config.DefaultLocalTmp)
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
			if err := r.encryptLeftovers(folder.Name(), key); err != nil {
				r.console.Warnf("An edit that was killed has left plain text in %s, which cannot be encrypted: %v.", folder.Name(), err)
			}
		}
		folder.Close()
	}
}

func (r *vaultRun) encryptLeftovers(folder string, key vault.Key) error {
	for _, path := range filesIn(folder) {
		plain, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		sealed, err := r.seal(key, plain)
		if err != nil {
			return err
		}
		kept, err := r.keepUnsaved(path, sealed)
		if err != nil {
			return err
		}
		r.console.Warnf("An edit that was killed had left %s in clear. It is now in %s, under the password of this edit.", filepath.Base(path), kept)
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
