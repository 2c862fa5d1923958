package bridge

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"shevek/core/config"
	"shevek/core/python"
	"shevek/core/value"
)

// Core is an installed ansible-core.
type Core struct {
	Python  string
	Dir     string // of the package ansible
	Version string
}

// ErrNoCore is the cause when Python content cannot run for want of ansible-core.
var ErrNoCore = errors.New("ansible-core is not installed")

// NeedsCore returns the problem of using what, which is written in Python, without ansible-core.
func NeedsCore(what string) *value.Problem {
	return &value.Problem{
		Summary: what + " is written in Python, and needs an installed ansible-core, which was not found.", Err: ErrNoCore,
		Remedy: "Install it, with 'apt install ansible-core' or 'pipx install ansible-core', or set SHEVEK_PYTHON to the Python that has it.",
	}
}

func (b *Bridge) getenv(name string) string {
	text, _ := python.LookupEnv(b.Env, name)
	return text
}

// interpreters returns the Pythons that may have ansible-core, best first. The program
// ansible is no guide, since it may be Shevek.
func (b *Bridge) interpreters() (found []string) {
	search := filepath.SplitList(b.getenv("PATH"))
	name := "python3"
	if strings.Contains(b.Python, "/") {
		return slices.DeleteFunc([]string{b.Python}, func(path string) bool { return !isFile(path) })
	} else if b.Python != "" {
		name = b.Python
	} else {
		search = append(slices.Insert(search, 0, filepath.Join(b.getenv("VIRTUAL_ENV"), "bin")), "/usr/local/bin", "/usr/bin")
		for _, tools := range []string{".local/share/pipx/venvs", ".local/pipx/venvs", ".local/share/uv/tools"} {
			for _, tool := range []string{"ansible", "ansible-core"} {
				search = append(search, filepath.Join(b.getenv("HOME"), tools, tool, "bin"))
			}
		}
		search = append(search, "/opt/homebrew/opt/ansible/libexec/bin", "/usr/local/opt/ansible/libexec/bin")
	}
	for _, dir := range search {
		if path := filepath.Join(dir, name); filepath.IsAbs(dir) && !slices.Contains(found, path) && isFile(path) {
			found = append(found, path)
		}
	}
	return found
}

// sitesOf returns the folders from which a Python usually imports, in its order.
func (b *Bridge) sitesOf(python string) []string {
	sites := filepath.SplitList(b.getenv("PYTHONPATH"))
	prefix := filepath.Dir(filepath.Dir(python))
	prefixes := []string{prefix}
	if !isFile(prefix + "/pyvenv.cfg") {
		prefixes = []string{filepath.Join(b.getenv("HOME"), ".local"), prefix + "/local", prefix}
	}
	version := "python3.*"
	if real, _ := filepath.EvalSymlinks(python); strings.HasPrefix(filepath.Base(real), "python3.") {
		version = filepath.Base(real)
	}
	for _, prefix := range prefixes {
		for _, folder := range []string{version + "/*-packages", "python3/dist-packages"} {
			found, _ := filepath.Glob(prefix + "/lib/" + folder)
			sites = append(sites, found...)
		}
	}
	return sites
}

// findCore starts no Python, so it misses an install in an unusual place. The helper does not.
func (b *Bridge) findCore() *Core {
	for _, python := range b.interpreters() {
		for _, site := range b.sitesOf(python) {
			text, _ := os.ReadFile(filepath.Join(site, "ansible", "release.py"))
			if _, rest, found := strings.Cut(string(text), "\n__version__ = "); found {
				version, _, _ := strings.Cut(rest, "\n")
				return &Core{Python: python, Dir: filepath.Join(site, "ansible"), Version: value.Unquote(strings.TrimSpace(version))}
			}
		}
	}
	return nil
}

// CollectionRoots returns every folder that may hold ansible_collections, in order.
func (b *Bridge) CollectionRoots() []string {
	if !b.ScanSysPath {
		return b.CollectionPaths
	}
	roots := slices.Clone(b.CollectionPaths)
	if core := b.Core(); core != nil {
		roots = append(roots, b.sitesOf(core.Python)...)
	}
	for _, prefix := range []string{b.getenv("VIRTUAL_ENV"), filepath.Join(b.getenv("HOME"), ".local"), "/usr/local", "/usr"} {
		found, _ := filepath.Glob(prefix + "/lib/python3*/*-packages")
		if prefix != "" {
			roots = append(roots, found...)
		}
	}
	return roots
}

// CompatVersion returns the version that Shevek gives as Ansible's: the one that is set, or else that of
// the installed ansible-core, without any suffix.
func (b *Bridge) CompatVersion(cfg *config.Config) string {
	var major, minor, revision int
	if !cfg.IsSet(config.CompatVersion) && b.Core() != nil {
		if _, err := fmt.Sscanf(b.Core().Version, "%d.%d.%d", &major, &minor, &revision); err == nil {
			return fmt.Sprintf("%d.%d.%d", major, minor, revision)
		}
	}
	return cfg.String(config.CompatVersion)
}
