package atomicfile

import (
	"errors"
	"fmt"
)

// WriteError words a failure to write path for the user. It is nil if err is.
func WriteError(path string, err error) error {
	if err == nil {
		return nil
	}
	if cause := errors.Unwrap(err); cause != nil { // its text would name a temporary file
		err = cause
	}
	return fmt.Errorf("Cannot write %s: %w.", path, err)
}
