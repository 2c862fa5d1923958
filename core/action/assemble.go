package action

import (
	"context"
	"os"

	"shevek/core/module/files"
	"shevek/core/value"
)

func runAssemble(ctx context.Context, c *Call) (Result, error) {
	o := options{c.Args}
	switch {
	case o.given("src") == nil || o.given("dest") == nil:
		return refusalf("src and dest are required")
	case o.given("remote_src") == nil || o.flag("remote_src"):
		return c.module(ctx, "ansible.legacy.assemble", nil)
	}
	dir, err := c.findFile(o.text("src"))
	if err != nil {
		return Result{}, err
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return refusalf("Source (%s) is not a directory", dir)
	}
	fragments, secret, err := c.readFragments(dir)
	if err != nil {
		return Result{}, err
	}
	upload := textUpload(string(files.JoinFragments(fragments, o.text("delimiter"))), secret)
	upload.Label = dir
	c.Args.Set("src", value.Str(dir))
	return c.module(ctx, "ansible.legacy.assemble", upload)
}

func (c *Call) readFragments(dir string) (fragments [][]byte, secret bool, err error) {
	listed, err := os.ReadDir(dir)
	if err != nil {
		return nil, false, err
	}
	var names []string
	for _, item := range listed {
		if info, err := os.Stat(dir + "/" + item.Name()); err == nil && info.Mode().IsRegular() {
			names = append(names, item.Name())
		}
	}
	o := options{c.Args}
	if names, err = files.ChooseFragments(names, o.text("regexp"), o.flag("ignore_hidden")); err != nil {
		return nil, false, err
	}
	for _, name := range names {
		upload, err := c.fileUpload(dir + "/" + name)
		if err != nil {
			return nil, false, err
		}
		fragment, err := upload.Bytes()
		if err != nil {
			return nil, false, err
		}
		fragments = append(fragments, fragment)
		secret = secret || upload.Secret
	}
	return fragments, secret, nil
}
