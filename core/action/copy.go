package action

import (
	"context"
	"crypto/sha1"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"shevek/core/module"
	"shevek/core/value"
)

const copyModule = "ansible.legacy.copy"

func runCopy(ctx context.Context, c *Call) (Result, error) {
	o := options{c.Args}
	src, content, dest := o.text("src"), o.given("content"), o.text("dest")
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
		return c.module(ctx, copyModule, textUpload(text))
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
		return refusalf("Copying a folder from the controller is not supported: %s. Copy its files in a loop.", path)
	}
	upload, err := c.fileUpload(path, o.given("decrypt") == nil || o.flag("decrypt"))
	if err != nil {
		return Result{}, err
	}
	c.Args.Delete("content")
	return c.copyFrom(ctx, path, info.Mode(), upload)
}

// copyFrom sends upload, which was made from the file at path.
func (c *Call) copyFrom(ctx context.Context, path string, mode fs.FileMode, upload *module.Upload) (Result, error) {
	if (options{c.Args}).text("mode") == "preserve" {
		bits := uint32(mode.Perm())
		for flag, bit := range map[fs.FileMode]uint32{fs.ModeSetuid: 0o4000, fs.ModeSetgid: 0o2000, fs.ModeSticky: 0o1000} {
			if mode&flag != 0 {
				bits |= bit
			}
		}
		c.Args.Set("mode", value.Str(fmt.Sprintf("0%03o", bits)))
	}
	c.Args.Delete("src")
	upload.Name, upload.Label = filepath.Base(path), path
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

func textUpload(text string) *module.Upload {
	sum := sha1.Sum([]byte(text))
	return &module.Upload{
		Size: int64(len(text)), SHA1: hex.EncodeToString(sum[:]),
		Open: func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(text)), nil },
	}
}

// fileUpload streams the file at path. Only a vaulted file is held in memory.
func (c *Call) fileUpload(path string, decrypt bool) (*module.Upload, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	head := make([]byte, 32)
	if n, _ := file.ReadAt(head, 0); decrypt && value.IsVaulted(head[:n]) {
		plain, err := c.Reader.Open(path)
		if err != nil {
			return nil, err
		}
		return textUpload(plain.Text), nil
	}
	sum := sha1.New()
	size, err := io.Copy(sum, file)
	return &module.Upload{
		Size: size, SHA1: hex.EncodeToString(sum.Sum(nil)),
		Open: func() (io.ReadCloser, error) { return os.Open(path) },
	}, err
}
