package net

import (
	"cmp"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/url"
	"path"
	"slices"
	"strings"

	"shevek/core/module"
	"shevek/core/module/argspec"
	"shevek/core/module/internal/strs"
	"shevek/core/python/ospath"
	"shevek/core/value"
)

// encodeBody returns the body of the request, or nil, and its type if the format has one.
func (a uriArgs) encodeBody(t *module.Context) (body *module.Upload, contentType string, err error) {
	written, isText := a.Body.(value.String)
	text := written.Text
	switch a.Format {
	case "json":
		contentType = "application/json"
		if !isText {
			text, err = value.JSON{ASCII: true}.Format(cmp.Or(a.Body, value.Value(value.Null{})))
		}
	case "form-urlencoded":
		if !isText {
			text, err = encodeForm(a.Body)
		}
	case "form-multipart":
		boundary := "===============" + rand.Text()[:19] + "=="
		contentType = `multipart/form-data; boundary="` + boundary + `"`
		text, err = encodeMultipart(t, a.Body, boundary)
	default:
		if a.Body != nil && !isText {
			err = fmt.Errorf("it is of type %s, so it needs a body_format such as json", a.Body.Type())
		}
	}
	switch {
	case err != nil:
		return nil, "", module.Failf("failed to parse body as %s: %v", a.Format, err)
	case t.Upload != nil:
		return t.Upload, contentType, nil
	case a.Src != "":
		body, err = nodeUpload(t, a.Src)
		return body, contentType, err
	case text == "" && !isText:
		return nil, "", nil
	}
	return module.BytesUpload([]byte(text)), contentType, nil
}

// nodeUpload is a file on the node, as content to send.
func nodeUpload(t *module.Context, path string) (*module.Upload, error) {
	file, err := t.Inspect(module.WithStart(path))
	if err != nil {
		return nil, err
	}
	if module.CheckReadable(path, file) != nil {
		return nil, module.Failf("Unable to open source file %s", path).With("elapsed", 0)
	}
	return &module.Upload{Size: t.Open(path, file).Size(), Open: func() (io.ReadCloser, error) { return io.NopCloser(t.Open(path, file)), nil }}, nil
}

// encodeForm takes a mapping or a list of pairs. A list stands for each of its items.
func encodeForm(body value.Value) (string, error) {
	mapping, _ := body.(*value.Map)
	entries := mapping.Entries()
	if mapping == nil {
		for _, item := range value.Items(body) {
			pair := value.Items(item)
			if len(pair) != 2 {
				return "", errors.New("it must be a mapping, or a list of pairs")
			}
			entries = append(entries, value.Entry{Key: pair[0], Value: pair[1]})
		}
	}
	var pairs []string
	for _, e := range entries {
		for _, item := range slices.DeleteFunc(slices.Clone(value.Items(e.Value)), value.IsNull) {
			pairs = append(pairs, url.QueryEscape(value.Text(e.Key))+"="+url.QueryEscape(value.Text(item)))
		}
	}
	return strings.Join(pairs, "&"), nil
}

func encodeMultipart(t *module.Context, body value.Value, boundary string) (string, error) {
	parts, ok := body.(*value.Map)
	if !ok {
		return "", errors.New("it must be a mapping")
	}
	var out strings.Builder
	for _, e := range parts.Sorted() {
		part, err := encodePart(t, value.Text(e.Key), e.Value)
		if err != nil {
			return "", err
		}
		out.WriteString("--" + boundary + "\r\n" + part + "\r\n")
	}
	return out.String() + "--" + boundary + "--\r\n", nil
}

// encodePart ends every line with CR LF, in the content too, as Python's mail library does.
func encodePart(t *module.Context, name string, v value.Value) (string, error) {
	disposition := fmt.Sprintf("Content-Disposition: form-data; name=%q", name)
	crlf := func(text string) string { return strings.ReplaceAll(strs.UnixNewlines(text), "\n", "\r\n") }
	if text, ok := v.(value.String); ok {
		return crlf("Content-Type: text/plain\n" + disposition + "\n\n" + text.Text), nil
	}
	field, ok := v.(*value.Map)
	if !ok {
		return "", fmt.Errorf("value must be a string, or mapping, cannot be type %s", v.Type())
	}
	file := argspec.Text(field, "filename")
	content := argspec.Text(field, "content")
	if file == "" && content == "" {
		return "", errors.New("at least one of filename or content must be provided")
	}
	if file != "" {
		disposition += fmt.Sprintf("; filename=%q", ospath.Base(file))
	}
	kind := argspec.Text(field, "mime_type")
	if kind == "" {
		table, err := t.Inspect(module.ContentOf("/etc/mime.types"))
		if err != nil {
			return "", err
		}
		kind = guessType(file, string(table.Data))
	}
	head := "Content-Type: " + kind + "\n" + disposition + "\n\n"
	if content != "" {
		return crlf(head + content), nil
	}
	data := []byte(argspec.Text(field, module.SentFile))
	if !field.Has(module.SentFile) {
		upload, err := nodeUpload(t, file)
		if err == nil {
			data, err = upload.Bytes()
		}
		if err != nil {
			return "", err
		}
	}
	switch encoding := cmp.Or(argspec.Text(field, "multipart_encoding"), "base64"); encoding {
	case "base64":
		var lines []string
		for chunk := range slices.Chunk(data, 57) {
			lines = append(lines, base64.StdEncoding.EncodeToString(chunk))
		}
		return crlf("Content-Transfer-Encoding: base64\n" + head + strs.JoinLines(lines)), nil
	case "7or8bit":
		if slices.ContainsFunc(data, func(b byte) bool { return b >= 0x80 }) {
			return crlf("Content-Transfer-Encoding: 8bit\n"+head) + string(data), nil
		}
		return crlf("Content-Transfer-Encoding: 7bit\n" + head + string(data)), nil
	default:
		return "", fmt.Errorf("multipart_encoding must be one of base64 and 7or8bit, not %s", encoding)
	}
}

// guessType prefers the node's mime.types, in which the last line for an extension wins.
func guessType(name, table string) string {
	extension := strings.ToLower(path.Ext(name))
	for _, line := range slices.Backward(strings.Split(table, "\n")) {
		line, _, _ = strings.Cut(line, "#")
		if words := strings.Fields(line); len(words) > 1 && slices.Contains(words[1:], strings.TrimPrefix(extension, ".")) {
			return words[0]
		}
	}
	common := map[string]string{".txt": "text/plain", ".csv": "text/csv", ".zip": "application/zip", ".tar": "application/x-tar"}
	kind, _, _ := strings.Cut(mime.TypeByExtension(extension), ";")
	return cmp.Or(common[extension], kind, "application/octet-stream")
}
