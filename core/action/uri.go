package action

import (
	"context"

	"shevek/core/module"
	"shevek/core/value"
)

// runURI sends along the files on the controller that the request is made of.
func runURI(ctx context.Context, c *Call) (Result, error) {
	const name = "ansible.legacy.uri"
	o := options{c.Args}
	parts, _ := o.given("body").(*value.Map)
	switch {
	case c.Check:
		return Result{Skipped: true, Data: withMsg(value.Str("This action (uri) does not support check mode."))}, nil
	case o.flag("remote_src"):
	case o.text("src") != "":
		path, err := c.findFile(o.text("src"))
		if err != nil {
			return Result{}, err
		}
		upload, err := c.fileUpload(path)
		if err != nil {
			return Result{}, err
		}
		return c.module(ctx, name, upload)
	case o.text("body_format") == "form-multipart" && parts != nil:
		filled, err := c.fillParts(parts)
		if err != nil {
			return Result{}, err
		}
		c.Args.Set("body", filled)
		r, err := c.module(ctx, name, nil)
		if r.Invocation != nil { // the files' content is no argument of the user's, and may be secret
			sent, _ := r.Invocation.Get("body")
			r.Invocation.Set("body", withoutFiles(sent))
		}
		return r, err
	}
	return c.module(ctx, name, nil)
}

func (c *Call) fillParts(parts *value.Map) (*value.Map, error) {
	filled := parts.Clone()
	for _, e := range parts.Entries() {
		part, _ := e.Value.(*value.Map)
		if o := (options{part}); o.text("filename") != "" && o.text("content") == "" {
			path, err := c.findFile(o.text("filename"))
			if err != nil {
				return nil, err
			}
			content, err := c.readFile(path)
			if err != nil {
				return nil, err
			}
			filled.Put(e.Key, part.Clone().Set(module.SentFile, content))
		}
	}
	return filled, nil
}

// withoutFiles undoes fillParts.
func withoutFiles(body value.Value) *value.Map {
	filled, _ := body.(*value.Map)
	parts := filled.Clone()
	for _, e := range filled.Entries() {
		if part, ok := e.Value.(*value.Map); ok {
			part = part.Clone()
			part.Delete(module.SentFile)
			parts.Put(e.Key, part)
		}
	}
	return parts
}

// readFile returns the content of a file on the controller. A vaulted one is opened, and marked as secret.
func (c *Call) readFile(path string) (value.String, error) {
	upload, err := c.fileUpload(path)
	if err != nil {
		return value.String{}, err
	}
	data, err := upload.Bytes()
	content := value.Str(string(data))
	if upload.Secret {
		content.Marks |= value.Secret
	}
	return content, err
}
