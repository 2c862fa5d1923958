package action

import (
	"context"

	"shevek/core/value"
)

func runUnarchive(ctx context.Context, c *Call) (Result, error) {
	const name = "ansible.legacy.unarchive"
	o := options{c.Args}
	switch {
	case o.given("copy") != nil && o.given("remote_src") != nil:
		return refusalf("parameters are mutually exclusive: ('copy', 'remote_src')")
	case o.given("src") == nil || o.given("dest") == nil:
		return refusalf("src (or content) and dest are required")
	case o.flag("remote_src") || o.given("copy") != nil && !o.flag("copy"):
		return c.module(ctx, name, nil)
	}
	path, err := c.findFile(o.text("src"))
	if err != nil && o.text("creates") == "" {
		return Result{}, err
	} else if err != nil { // an archive that is not needed need not exist
		c.Args.Set("src", value.Str("/dev/null/"))
		if r, moduleErr := c.module(ctx, name, nil); r.Skipped || moduleErr != nil {
			return r, moduleErr
		}
		return Result{}, err
	}
	upload, err := c.fileUpload(path)
	if err != nil {
		return Result{}, err
	}
	return c.module(ctx, name, upload)
}

// findFile searches for a source on the controller.
func (c *Call) findFile(name string) (string, error) {
	path, tried := c.Paths.Find("files", name)
	if path == "" {
		return "", value.Problemf(nil, "%s", notFound(name, tried))
	}
	return path, nil
}
