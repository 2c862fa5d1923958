package cmdutil

import (
	"io/fs"
	"os"
	"os/signal"

	"shevek/core/atomicfile"
	"shevek/core/terminal"
	"shevek/core/value"
)

// FileChange is new content for a file.
type FileChange struct {
	Path     string
	Data     []byte
	NewMode  fs.FileMode // of a file that does not exist yet, before the umask
	Private  bool        // for its owner alone, even if it exists
	AllNames bool        // its other hard links must not keep the old content
}

// ReplaceFiles makes all the changes or none, even at Ctrl-C.
func ReplaceFiles(changes ...FileChange) error {
	interrupt := make(chan os.Signal, 1)
	signal.Notify(interrupt, terminal.EndingSignals()...)
	defer signal.Stop(interrupt)
	var files []*atomicfile.File
	for _, change := range changes {
		options := atomicfile.Options{NewMode: change.NewMode, AllNames: change.AllNames}
		if change.Private {
			options.Deny = atomicfile.Private
		}
		file, err := atomicfile.Create(change.Path, options)
		if err != nil {
			return atomicfile.WriteError(change.Path, err)
		}
		defer file.Close()
		if _, err := file.Write(change.Data); err != nil {
			return atomicfile.WriteError(change.Path, err)
		}
		if len(interrupt) > 0 {
			return terminal.ErrInterrupted
		}
		files = append(files, file)
	}
	if err := atomicfile.Commit(files...); err != nil {
		return value.Problemf(nil, "Cannot %w.", err)
	}
	return nil
}
