package config

import (
	"os"
	"path/filepath"
	"strings"

	"shevek/core/nss"
	"shevek/core/python/ospath"
	"shevek/core/value"
)

const fileName = "ansible.cfg"

// findFile returns the first configuration file that can be read, or "".
func (c *Config) findFile() string {
	if named, ok := c.env["ANSIBLE_CONFIG"]; ok {
		path := c.ExpandPath(named, c.dir)
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			path = filepath.Join(path, fileName)
		}
		if readable(path) {
			return path
		}
		if named != "" {
			c.warn(value.Problemf(nil, "ANSIBLE_CONFIG names %s, which cannot be read, so the usual places are searched.", path))
		}
	}
	if path := filepath.Join(c.dir, fileName); readable(path) {
		if info, err := os.Stat(c.dir); err == nil && info.Mode()&0o002 == 0 {
			return path
		}
		c.warn(value.Problemf(nil, "Ignoring %s, because anyone can write to its folder.", path).
			WithRemedy("Run 'chmod o-w' on the folder, or name the file in ANSIBLE_CONFIG."))
	}
	for _, path := range []string{c.ExpandPath("~/."+fileName, c.dir), "/etc/ansible/" + fileName} {
		if readable(path) {
			return path
		}
	}
	return ""
}

func readable(path string) bool {
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	f.Close()
	return true
}

func (c *Config) settingPath(path string, origin Origin) string {
	base := c.dir
	if origin.Source == FromFile {
		base = filepath.Dir(c.File)
	}
	return c.ExpandPath(strings.ReplaceAll(path, "{{CWD}}", c.dir), base)
}

// EnvSource returns NAME if the source of a password is env:NAME.
func EnvSource(source string) (name string, ok bool) { return strings.CutPrefix(source, "env:") }

// ExpandSource is ExpandPath for the source of a password. "", - and env:NAME stay as they are.
func (c *Config) ExpandSource(source string) string {
	if _, isEnv := EnvSource(source); isEnv || source == "" || source == "-" {
		return source
	}
	return c.ExpandPath(source, c.dir)
}

// Dir returns the working folder that Load was given.
func (c *Config) Dir() string { return c.dir }

// ExpandPath replaces $NAME, ${NAME} and a leading ~ in path, and makes it
// absolute against base. It follows no link.
func (c *Config) ExpandPath(path, base string) string {
	lookup := func(name string) (string, bool) {
		text, set := c.env[name]
		return text, set
	}
	path = ospath.ExpandUser(ospath.ExpandVars(path, lookup), nss.Homes(lookup))
	if !filepath.IsAbs(path) {
		return filepath.Join(base, path)
	}
	return filepath.Clean(path)
}
