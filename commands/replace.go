package commands

import (
	"errors"
	"io/fs"
	"os"
	"os/signal"

	"shevek/core/atomicfile"
	"shevek/core/value"
)

// fileChange is new content for a file.
type fileChange struct {
	path     string
	data     []byte
	newMode  fs.FileMode // of a file that does not exist yet, before the umask
	private  bool        // for its owner alone, even if it exists
	allNames bool        // its other hard links must not keep the old content
}

// replaceFiles makes all the changes or none, even at Ctrl-C.
func replaceFiles(changes ...fileChange) error {
	interrupt := make(chan os.Signal, 1)
	signal.Notify(interrupt, endingSignals()...)
	defer signal.Stop(interrupt)
	var files []*atomicfile.File
	for _, change := range changes {
		options := atomicfile.Options{NewMode: change.newMode, AllNames: change.allNames}
		if change.private {
			options.Deny = atomicfile.Private
		}
		file, err := atomicfile.Create(change.path, options)
		if err != nil {
			return writeProblem(change.path, err)
		}
		defer file.Close()
		if _, err := file.Write(change.data); err != nil {
			return writeProblem(change.path, err)
		}
		if len(interrupt) > 0 {
			return exitWith(exitInterrupted, errInterrupted)
		}
		files = append(files, file)
	}
	if err := atomicfile.Commit(files...); err != nil {
		return value.Problemf(nil, "Cannot %w.", err)
	}
	return nil
}

func writeProblem(path string, err error) error {
	if err == nil {
		return nil
	}
	if cause := errors.Unwrap(err); cause != nil { // its text would name a temporary file
		err = cause
	}
	return value.Problemf(nil, "Cannot write %s: %w.", path, err)
}
