package payload

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"shevek/core/value"
)

// ArgsFile is the name under which Extract writes the arguments.
const ArgsFile = "args.json"

// Extract writes the arguments and every entry into dir, which it makes, and which only
// this user can read. If it fails, it leaves nothing.
func (p *Payload) Extract(dir string) (err error) {
	args, err := value.JSON{Indent: "  "}.Format(p.Args)
	if err != nil {
		return err
	}
	if err := os.Mkdir(dir, 0o700); errors.Is(err, os.ErrExist) {
		return value.Problemf(nil, "%s exists already.", dir).WithRemedy("Name a new folder.")
	} else if err != nil {
		return err
	}
	defer func() {
		if err != nil {
			_ = os.RemoveAll(dir) // it is ours, and the first error says more
		}
	}()
	if err := writeNew(dir, ArgsFile, []byte(args+"\n")); err != nil {
		return err
	}
	for _, e := range p.Entries {
		content, err := e.Content()
		if err != nil {
			return damagedf("%w", err)
		}
		if err := writeNew(dir, e.Name, content); err != nil {
			return err
		}
	}
	return nil
}

// writeNew makes only folders and regular files, so a local name cannot lead out of dir.
func writeNew(dir, name string, content []byte) error {
	if !filepath.IsLocal(name) {
		return fmt.Errorf("The payload has an entry %q, which would be written outside %s.", name, dir)
	}
	path := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}
