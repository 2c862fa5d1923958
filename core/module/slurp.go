package module

import (
	"cmp"
	"encoding/base64"
	"io"

	"shevek/core/system"
)

type sourceArgs struct {
	Src string `arg:"src"`
}

func runSlurp(t *task, a sourceArgs) (Result, error) {
	file, err := t.inspect(system.PathQuery{Path: a.Src, Content: true})
	if err == nil {
		err = checkReadable(a.Src, file)
	}
	if err != nil {
		return Result{}, err
	}
	return Result{Data: fields("content", base64.StdEncoding.EncodeToString(file.Data), "source", a.Src, "encoding", "base64")}, nil
}

func checkReadable(path string, file *system.File) error {
	refusal := cmp.Or(file.Err, file.ReadErr)
	switch {
	case refusal != nil && refusal.Errno == system.EACCES:
		return failf("File is not readable: %s", path).because(refusal)
	case refusal != nil && refusal.Errno != system.ENOENT:
		return failf("Unable to slurp file: {source}").because(refusal) // Ansible's words, braces and all
	case file.Followed() == nil:
		return failf("File not found: %s", path)
	case isDir(file):
		return failf("Source is a directory and must be a file: %s", path)
	case file.Followed().Kind != system.KindFile && !isNullDevice(path, file):
		return failf("Source is not a regular file: %s", path)
	}
	return nil
}

// runFetch is the node's half of fetch, which sends a file to the controller.
func runFetch(t *task, a sourceArgs) (Result, error) {
	file, err := t.inspect(withStart(a.Src))
	if err == nil {
		err = checkReadable(a.Src, file)
	}
	if err == nil {
		_, err = io.CopyBuffer(struct{ io.Writer }{t.Download}, t.open(a.Src, file), make([]byte, 256<<10))
	}
	return Result{}, err
}
