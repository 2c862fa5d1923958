package bridge

import (
	"encoding/base64"
	"strings"

	"shevek/core/template"
	"shevek/core/value"
)

// What JSON has no form for travels as {tag: KIND, "v": VALUE}. python/wire.py is the other side.
const tag = "__shevek__"

func tagged(kind string, v value.Value) value.Value {
	return value.NewMap(2).Set(tag, value.Str(kind)).Set("v", v)
}

func encodeAll(items []value.Value) *value.List {
	list := &value.List{Items: make([]value.Value, len(items))}
	for i, item := range items {
		list.Items[i] = encode(item)
	}
	return list
}

func encode(v value.Value) value.Value {
	switch v := v.(type) {
	case value.Null, value.Bool, value.Int, value.Float:
		return v
	case value.String:
		if v.Is(value.Trusted) {
			return tagged("template", value.Str(v.Text))
		}
		return value.Str(v.Text)
	case value.Bytes:
		return tagged("bytes", value.Str(base64.StdEncoding.EncodeToString([]byte(v))))
	case template.Absent:
		return tagged("undefined", value.Bool(v.Omitted))
	case value.Date:
		return tagged("date", value.Str(v.Format("T")))
	case *value.Encrypted:
		if plain, err := v.Open(); err == nil {
			return encode(plain)
		}
		return tagged("sealed", value.Str(v.Envelope)) // an error only if it is used
	case *value.List:
		if v.Tuple {
			return tagged("tuple", encodeAll(v.Items))
		}
		return encodeAll(v.Items)
	case *value.Map:
		return encodeMap(v)
	}
	if template.HostsOf(v) != nil {
		return tagged("hostvars", value.Null{})
	}
	return value.Null{}
}

func encodeMap(m *value.Map) value.Value {
	plain := value.NewMap(m.Len())
	for _, e := range m.Entries() {
		if key, isText := e.Key.(value.String); isText && key.Text != tag {
			plain.Set(key.Text, encode(e.Value))
			continue
		}
		pairs := &value.List{}
		for _, e := range m.Entries() {
			pairs.Items = append(pairs.Items, value.NewList(encode(e.Key), encode(e.Value)))
		}
		return tagged("pairs", pairs)
	}
	return plain
}

// decode changes v, which has just been parsed.
func decode(v value.Value, keys value.Decrypter) value.Value {
	switch v := v.(type) {
	case *value.List:
		for i, item := range v.Items {
			v.Items[i] = decode(item, keys)
		}
	case *value.Map:
		for _, e := range v.Entries() {
			if e.Value.Type() == "dict" || e.Value.Type() == "list" {
				v.Put(e.Key, decode(e.Value, keys))
			}
		}
		if v.Has(tag) {
			inner, _ := v.Get("v")
			return untag(text(v, tag), inner, keys)
		}
	}
	return v
}

func untag(kind string, v value.Value, keys value.Decrypter) value.Value {
	switch kind {
	case "template":
		return value.TrustedStr(value.Text(v))
	case "sealed":
		return value.NewEncrypted(value.Text(v), nil, keys)
	case "undefined":
		return template.Absent{Omitted: value.Truth(v)}
	case "unsafe":
		return value.String{Text: value.Text(v), Marks: value.Unsafe}
	case "bytes":
		data, _ := base64.StdEncoding.DecodeString(value.Text(v))
		return value.Bytes(data)
	case "date":
		if date, err := (value.Reader{}).YAML(&value.Source{Text: strings.TrimSpace(value.Text(v))}); err == nil {
			return date
		}
	case "tuple":
		return &value.List{Items: value.Items(v), Tuple: true}
	case "pairs":
		m := &value.Map{}
		for _, pair := range value.Items(v) {
			if items := value.Items(pair); len(items) == 2 {
				m.Put(items[0], items[1])
			}
		}
		return m
	}
	return v
}
