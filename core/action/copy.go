package action

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"shevek/core/module"
	"shevek/core/payload"
	"shevek/core/value"
)

const copyModule = "ansible.legacy.copy"

func runCopy(ctx context.Context, c *Call) (Result, error) {
	o := options{c.Args}
	src := o.text("src")
	content := o.given("content")
	dest := o.text("dest")
	switch {
	case src == "" && content == nil:
		return failure(withMsg(value.Str("src (or content) is required"))), nil
	case dest == "":
		return failure(withMsg(value.Str("dest is required"))), nil
	case src != "" && content != nil:
		return failure(withMsg(value.Str("src and content are mutually exclusive"))), nil
	case content != nil && strings.HasSuffix(dest, "/"):
		return failure(withMsg(value.Str("can not use content with a dir as dest"))), nil
	case content != nil:
		text, err := contentText(content)
		if err != nil {
			return Result{}, err
		}
		c.Args.Delete("content")
		c.Args.Delete("src")
		if o.text("mode") == "preserve" { // Ansible's source is then a private temporary file
			c.Args.Set("mode", value.Str("0600"))
		}
		return c.module(ctx, copyModule, textUpload(text, payload.FromVault(content)))
	case o.flag("remote_src"):
		return c.module(ctx, copyModule, nil)
	}
	path, tried := c.Paths.Find("files", src)
	if path == "" {
		return refusalf("Unexpected AnsibleActionFail error: %s", notFound(src, tried))
	}
	info, err := os.Stat(path)
	if err != nil {
		return Result{}, err
	}
	if info.IsDir() {
		return c.copyFolder(ctx, path, info)
	}
	upload, err := c.fileUpload(path)
	if err != nil {
		return Result{}, err
	}
	c.Args.Delete("content")
	return c.copyFrom(ctx, path, info.Mode(), upload)
}

// copyFrom sends upload, which was made from the file at path.
func (c *Call) copyFrom(ctx context.Context, path string, mode fs.FileMode, upload *module.Upload) (Result, error) {
	if (options{c.Args}).text("mode") == "preserve" {
		c.Args.Set("mode", value.Str(fmt.Sprintf("0%03o", permOf(mode))))
	}
	c.Args.Delete("src")
	upload.Name = filepath.Base(path)
	upload.Label = path
	return c.module(ctx, copyModule, upload)
}

// copyFolder sends a folder, or only what is in it if src ends in a slash.
func (c *Call) copyFolder(ctx context.Context, path string, info fs.FileInfo) (Result, error) {
	o := options{c.Args}
	upload, err := c.treeUpload(path, info, o.given("local_follow") == nil || o.flag("local_follow"))
	if err != nil {
		return Result{}, err
	}
	upload.Label = filepath.Clean(path)
	switch src := o.text("src"); {
	case strings.HasSuffix(src, "/"):
		upload.Label += "/"
	case filepath.Base(src) == ".":
		upload.Label += "/."
	default:
		upload.Name = filepath.Base(path)
	}
	c.Args.Delete("content")
	c.Args.Delete("src")
	return c.module(ctx, copyModule, upload)
}

func notFound(name string, tried []string) string {
	if len(tried) > 0 && !filepath.IsAbs(name) {
		name += "'\nSearched in:\n\t" + strings.Join(tried, "\n\t")
	} else {
		name += "'"
	}
	return "Could not find or access '" + name + " on the Ansible Controller.\n" + seeRemoteSource
}

const seeRemoteSource = "If you are using a module and expect the file to exist on the remote, see the remote_src option"

func contentText(content value.Value) (string, error) {
	switch content := content.(type) {
	case *value.Map, *value.List:
		return value.JSON{ASCII: true}.Format(content)
	case value.Bytes:
		return string(content), nil
	}
	return value.Text(content), nil
}
