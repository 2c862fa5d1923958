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
	if lines := maskedLines(secrets, list); lines != nil {
		return lines
	}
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

// maskedLines masks a list of lines as one text, since the short lines of a secret are known
// only within the whole. It returns nil if the list is no such thing, or holds no secret.
func maskedLines(secrets *secret.Set, list *List) *List {
	if len(list.Items) < 2 || !secrets.SpansLines() {
		return nil
	}
	for _, item := range list.Items {
		if line, ok := item.(String); !ok || strings.Contains(line.Text, "\n") {
			return nil
		}
	}
	whole := strings.Join(Texts(list), "\n")
	masked := secrets.MaskLines(whole)
	if masked == whole {
		return nil
	}
	return &List{Items: Strs(strings.Split(masked, "\n")).Items, Tuple: list.Tuple}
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
		shown := maskedEntry(secrets, e)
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

// maskedEntry masks the value of an entry, with what its key says about it.
func maskedEntry(secrets *secret.Set, e Entry) Value {
	key, _ := e.Key.(String)
	if secret.IsPasswordVariable(key.Text) {
		switch e.Value.(type) {
		case String, Int, Float:
			return Str(secret.Placeholder)
		}
	}
	return Masked(secrets, e.Value)
}
