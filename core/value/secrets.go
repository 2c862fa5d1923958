package value

import (
	"fmt"
	"slices"
	"strings"

	"shevek/core/secret"
)

// AddSecrets makes every string and number in v secret, but not the keys of its mappings.
func AddSecrets(secrets *secret.Set, v Value) {
	if secrets != nil {
		addSecrets(secrets, v, map[Value]bool{})
	}
}

// addSecrets visits a container once, however many YAML aliases name it.
func addSecrets(secrets *secret.Set, v Value, seen map[Value]bool) {
	switch v := v.(type) {
	case String, Int, Float:
		secrets.Add(Text(v))
	case Bytes:
		secrets.Add(string(v))
	case *List:
		if !seen[v] {
			seen[v] = true
			for _, item := range v.Items {
				addSecrets(secrets, item, seen)
			}
		}
	case *Map:
		if !seen[v] {
			seen[v] = true
			for _, e := range v.Entries() {
				addSecrets(secrets, e.Value, seen)
			}
		}
	}
}

// Masked returns v with its secrets masked, in keys as in values. It returns v itself if it
// has none. Unlike masking the text that v is written as, this leaves JSON and YAML valid.
func Masked(secrets *secret.Set, v Value) Value {
	if secrets == nil {
		return v
	}
	switch v := v.(type) {
	case String:
		return maskedText(secrets, v, v.Text)
	case Bytes:
		return maskedText(secrets, v, string(v))
	case Int, Float:
		return maskedText(secrets, v, Text(v))
	case *Encrypted:
		return Str(secret.Placeholder)
	case *List:
		return maskedList(secrets, v)
	case *Map:
		return MaskedMap(secrets, v)
	}
	return v
}

func maskedText(secrets *secret.Set, v Value, text string) Value {
	if masked := secrets.Mask(text); masked != text {
		return Str(masked)
	}
	return v
}

func maskedList(secrets *secret.Set, list *List) *List {
	masked := list
	for i, item := range list.Items {
		shown := Masked(secrets, item)
		if shown == item {
			continue
		}
		if masked == list {
			masked = &List{Items: slices.Clone(list.Items), Tuple: list.Tuple}
		}
		masked.Items[i] = shown
	}
	return masked
}

// MaskedMap is Masked for a mapping. Keys that become alike are numbered.
func MaskedMap(secrets *secret.Set, m *Map) *Map {
	if secrets == nil {
		return m
	}
	var masked *Map
	var taken map[string]int
	entries := m.Entries()
	for i, e := range entries {
		key := Masked(secrets, e.Key)
		shown := maskedEntry(secrets, m, e)
		if masked == nil && key == e.Key && shown == e.Value {
			continue
		}
		if masked == nil {
			masked = NewMap(len(entries))
			taken = map[string]int{}
			for _, earlier := range entries[:i] {
				masked.Put(earlier.Key, earlier.Value)
			}
		}
		if key != e.Key {
			name := Text(key)
			taken[name]++
			if taken[name] > 1 {
				key = Str(fmt.Sprintf("%s (%d)", name, taken[name]))
			}
		}
		masked.Put(key, shown)
	}
	if masked == nil {
		return m
	}
	return masked
}

// maskedEntry masks the value of an entry of m, with what its key says about it.
func maskedEntry(secrets *secret.Set, m *Map, e Entry) Value {
	key, _ := e.Key.(String)
	if secret.IsPasswordVariable(key.Text) {
		switch e.Value.(type) {
		case String, Int, Float:
			return Str(secret.Placeholder)
		}
	}
	// The short lines of a secret are known only within the whole.
	if stream, ok := strings.CutSuffix(key.Text, "_lines"); ok && (stream == "stdout" || stream == "stderr") {
		whole := Field[String](m, stream).Text
		if masked := secrets.MaskLines(whole); masked != whole && e.Value.Type() == "list" {
			return Strs(SplitLines(masked))
		}
	}
	return Masked(secrets, e.Value)
}
