package vars

import (
	"cmp"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"shevek/core/atomicfile"
	"shevek/core/value"
)

// JSONFiles is a Keeper in the format of ansible-core 2.19's jsonfile plugin: a file for
// each host, holding {"__payload__": TEXT}, where TEXT is the facts as JSON.
type JSONFiles struct {
	Dir, Prefix string
	Timeout     time.Duration // 0 for facts that never expire
}

const payloadKey = "__payload__"

// path keeps a host whose name has a slash within Dir.
func (c *JSONFiles) path(host string) string {
	return filepath.Join(c.Dir, c.Prefix+"s1_"+strings.ReplaceAll(host, "/", url.PathEscape("/")))
}

// Read implements Keeper.
func (c *JSONFiles) Read(host string) (*value.Map, error) {
	path := c.path(host)
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && c.Timeout > 0 && time.Since(info.ModTime()) > c.Timeout {
		return nil, nil
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, value.Because(err, nil, "Cannot read the fact cache.")
	}
	outer, _ := value.ParseJSON(string(data))
	wrapper, _ := outer.(*value.Map)
	payload, _ := wrapper.Get(payloadKey)
	inner, _ := value.ParseJSON(value.Text(payload))
	if facts, ok := untag(inner).(*value.Map); ok {
		return facts, nil
	}
	return nil, damagedError{path}
}

// untag takes values out of the wrappers in which Ansible keeps their origin and trust.
// Nothing from a cache is trusted.
func untag(v value.Value) value.Value {
	switch v := v.(type) {
	case *value.List:
		for i, item := range v.Items {
			v.Items[i] = untag(item)
		}
	case *value.Map:
		if v.Has("__ansible_type") {
			for _, key := range []string{"value", "iso8601"} {
				if inner, ok := v.Get(key); ok {
					return untag(inner)
				}
			}
		}
		for _, e := range v.Entries() {
			v.Put(e.Key, untag(e.Value))
		}
	}
	return v
}

// Write replaces a host's file in one step, since other runs may be reading it.
func (c *JSONFiles) Write(host string, facts *value.Map) error {
	payload, err := value.JSON{ASCII: true}.Format(facts)
	if err != nil {
		return err
	}
	text, err := value.JSON{ASCII: true}.Format(value.NewMap(1).Set(payloadKey, value.Str(payload)))
	if err = cmp.Or(err, os.MkdirAll(c.Dir, 0o777)); err != nil {
		return err
	}
	// Facts hold the environment, and whatever set_fact was given.
	return atomicfile.Write(c.path(host), []byte(text), atomicfile.Options{Deny: atomicfile.Private, Unsynced: true})
}

// Remove implements Keeper.
func (c *JSONFiles) Remove(host string) error {
	if err := os.Remove(c.path(host)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
