package module

import (
	"fmt"

	"shevek/core/python/codecs"
	"shevek/core/system"
)

// codec turns the content of files into text and back. An encoding that Shevek lacks,
// such as those of East Asia, is left to the node's iconv.
type codec struct {
	call    *Context
	name    string
	byIconv bool
}

// Codec finds a text encoding by its Python name: one of Shevek's, or else one of the node's iconv.
func (t *Context) Codec(name string) (codec, error) {
	_, unknown := codecs.Decode("", name, "strict")
	c := codec{t, name, unknown != nil}
	if c.byIconv {
		if _, err := c.iconv(name, "UTF-8", ""); err != nil {
			return c, unknown
		}
	}
	return c, nil
}

// Decode takes errors as Python's bytes.decode does. iconv is always strict.
func (c codec) Decode(data, errors string) (string, error) {
	if c.byIconv {
		return c.iconv(c.name, "UTF-8", data)
	}
	return codecs.Decode(data, c.name, errors)
}

func (c codec) Encode(text string) (string, error) {
	if c.byIconv {
		return c.iconv("UTF-8", c.name, text)
	}
	return codecs.Encode(text, c.name, "strict")
}

// iconv changes nothing, but is no probe, because it may print a NUL.
func (c codec) iconv(from, to, text string) (string, error) {
	out, err := c.call.Unguarded.Run(c.call.Ctx, system.Command{Argv: []string{"iconv", "-f", from, "-t", to}, Stdin: []byte(text)})
	if err == nil && !out.OK() {
		err = fmt.Errorf("the text cannot be converted from %s to %s: %s", from, to, out.Stderr)
	}
	return string(out.Stdout), c.call.NoteFatal(err)
}
