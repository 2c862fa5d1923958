//go:build !linux

package inside

import "errors"

// Main fails, since a container runs a build for Linux.
func Main([]string) error { return errors.New("This command is for the container of a node.") }
