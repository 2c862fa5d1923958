package config

import (
	"os"
	"path/filepath"
	"strings"

	"shevek/core/nss"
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

// Dir returns the working folder that Load was given.
func (c *Config) Dir() string { return c.dir }

// ExpandPath replaces $NAME, ${NAME} and a leading ~ in path, and makes it
// absolute against base. It follows no link.
func (c *Config) ExpandPath(path, base string) string {
	path = c.expandHome(c.expandVariables(path))
	if !filepath.IsAbs(path) {
		return filepath.Join(base, path)
	}
	return filepath.Clean(path)
}

// expandVariables leaves a variable that is not set as it was written, which os.Expand cannot.
func (c *Config) expandVariables(path string) string {
	before, rest, found := strings.Cut(path, "$")
	if !found {
		return path
	}
	after := strings.TrimLeft(rest, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")
	name := rest[:len(rest)-len(after)]
	if inner, tail, closed := strings.Cut(rest, "}"); closed && strings.HasPrefix(inner, "{") {
		name, after = inner[1:], tail
	}
	if text, ok := c.env[name]; ok {
		return before + text + c.expandVariables(after)
	}
	return before + "$" + c.expandVariables(rest)
}

func (c *Config) expandHome(path string) string {
	if !strings.HasPrefix(path, "~") {
		return path
	}
	name, rest, _ := strings.Cut(path[1:], "/")
	if dir, ok := c.env["HOME"]; ok && name == "" {
		return dir + "/" + rest
	}
	account, err := nss.CurrentUser()
	if name != "" {
		account, err = nss.User(name)
	}
	if err != nil {
		return path
	}
	return account.HomeDir + "/" + rest
}
