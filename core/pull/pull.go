// Package pull checks out a repository and runs its playbook on this machine, as ansible-pull does.
package pull

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"shevek/core/config"
	"shevek/core/nss"
	"shevek/core/report"
	"shevek/core/terminal"
	"shevek/core/value"
)

// Options say what to check out and how to run it.
type Options struct {
	URL         string
	Directory   string // "" for a folder named after this machine
	Checkout    string // a branch, tag or commit
	ModuleName  string // "" for git
	PrivateKey  *string
	Full, Clean bool

	AcceptHostKey, TrackSubs, VerifyCommit bool // for git alone

	OnlyIfChanged bool
	Force         bool // run even if the checkout fails
	Purge         bool
	Check         bool

	Playbooks         []string // none for the usual names
	Inventory         []string
	ExtraVars         []string
	VaultPasswordFile []string
	Limit             *string  // nil for this machine
	PlaybookFlags     []string // given to ansible-playbook as they are
}

// ErrNoPlaybook says that the checkout lacks a playbook that was to run.
var ErrNoPlaybook = errors.New("Could not find a playbook to run.")

// Pull is one checkout and run. Each of the two has a process of its own, since the playbook
// takes its working folder and its settings from the checkout.
type Pull struct {
	Options
	proc       terminal.Process
	console    *report.Console
	cfg        *config.Config
	dir        string
	fqdn, host string
	spared     string // why --purge must leave the folder, or ""
}

// New returns a pull for this machine. It does nothing yet.
func New(o Options, cfg *config.Config, proc terminal.Process, console *report.Console) *Pull {
	p := &Pull{Options: o, proc: proc, console: console, cfg: cfg}
	p.host, p.fqdn = hostNames()
	usual := filepath.Join(cfg.String(config.AnsibleHome), "pull", p.fqdn)
	p.dir = cfg.ExpandPath(cmp.Or(o.Directory, usual), cfg.Dir())
	return p
}

// CheckFolder refuses to check out into something that is not a folder.
func (p *Pull) CheckFolder() error {
	if info, err := os.Stat(p.dir); err == nil && !info.IsDir() {
		return fmt.Errorf("%s is not a valid or accessible directory.", p.dir)
	}
	return nil
}

// CheckOptions refuses options that describe no checkout.
func (p *Pull) CheckOptions() error {
	_, err := p.checkoutArgs()
	return err
}

// Run checks out and plays. A step that fails has said why, and its error is an *exec.ExitError.
func (p *Pull) Run() error {
	checkout, err := p.checkoutArgs()
	if err != nil {
		return err
	}
	if p.Purge {
		p.spared = p.whySpare()
	}
	var said bytes.Buffer
	err = p.start("ansible", p.cfg.Dir(), checkout, io.MultiWriter(p.proc.Stdout, &said))
	switch {
	case err != nil && !p.Force:
		return err
	case err != nil:
		if !p.isCheckout() {
			p.spared = "it is not a checkout"
		}
		p.console.Warnf("Unable to update repository. Continuing with (forced) run of playbook.")
	case p.OnlyIfChanged && !saysChanged().Match(said.Bytes()):
		p.console.Print(report.Plain, "Repository has not changed, quitting.")
		return nil
	}
	return p.play()
}

// saysChanged matches the result of a checkout that has changed something, in any format of output.
var saysChanged = value.LazyRegexp(`\| CHANGED|changed"?: (true|\[)`)

// hostNames returns this machine's name, and its first name with a domain if it has one.
func hostNames() (host, fqdn string) {
	host, _ = os.Hostname() // "" matches no host and no playbook
	addresses, _ := nss.LookupHost(context.Background(), "tcp", host)
	for _, address := range addresses[:min(len(addresses), 1)] {
		for _, name := range nss.LookupAddr(context.Background(), address) {
			name = strings.TrimSuffix(name, ".")
			if strings.Contains(name, ".") {
				return host, name
			}
		}
	}
	return host, host
}

func withoutDomain(host string) string {
	name, _, _ := strings.Cut(host, ".")
	return name
}

func (p *Pull) thisMachine() string {
	names := []string{p.fqdn, p.host, withoutDomain(p.fqdn), withoutDomain(p.host)}
	slices.Sort(names)
	return "localhost," + strings.Join(slices.Compact(names), ",") + ",127.0.0.1"
}

// start runs this program again under one of Ansible's names.
func (p *Pull) start(program, dir string, args []string, out io.Writer) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	args = slices.Concat([]string{program, "--connection=local"}, slices.Repeat([]string{"-v"}, p.console.Verbosity), args)
	cmd := &exec.Cmd{Path: self, Args: args, Dir: dir, Env: append(slices.Clone(p.proc.Environ), "PWD="+dir), Stdin: p.proc.Stdin, Stdout: out, Stderr: out}
	return cmd.Run()
}

// hasSource reports whether an inventory source exists as seen from dir.
func (p *Pull) hasSource(dir, source string) bool {
	return strings.Contains(source, ",") || isPresent(p.cfg.ExpandPath(source, dir))
}

// variableFlags returns the extra variables and the vault's keys, with their files named from anywhere.
func (p *Pull) variableFlags() (flags []string) {
	for _, option := range p.ExtraVars {
		if file, ok := strings.CutPrefix(option, "@"); ok {
			option = "@" + p.cfg.ExpandPath(file, p.cfg.Dir())
		}
		flags = append(flags, "--extra-vars="+option)
	}
	for _, file := range p.VaultPasswordFile {
		flags = append(flags, "--vault-password-file="+p.cfg.ExpandSource(file))
	}
	return flags
}

func (p *Pull) checkoutArgs() ([]string, error) {
	if p.URL == "" {
		return nil, errors.New("URL for repository not specified, use -h for help")
	}
	module := p.module()
	options := value.NewMap(0)
	set := func(option, text string, wanted bool) {
		if wanted && text != "" {
			options.Set(option, value.Str(text))
		}
	}
	set("dest", p.dir, true)
	set("repo", p.URL, module != "bzr")
	set("name", p.URL, module == "bzr")
	set("force", "yes", p.Clean && !p.Check)
	switch module {
	case "git":
		set("version", p.Checkout, true)
		set("depth", "1", !p.Full)
		set("accept_hostkey", "yes", p.AcceptHostKey)
		if p.PrivateKey != nil {
			set("key_file", p.cfg.ExpandPath(*p.PrivateKey, p.cfg.Dir()), true)
		}
		set("verify_commit", "yes", p.VerifyCommit)
		set("track_submodules", "yes", p.TrackSubs)
	case "subversion", "hg":
		set("revision", p.Checkout, true)
		set("export", "yes", module == "subversion" && !p.Full)
	case "bzr":
		set("version", p.Checkout, true)
	default:
		return nil, fmt.Errorf("Unsupported repo module %s, choices are git,subversion,hg,bzr", module)
	}
	for _, flag := range []struct {
		name  string
		given bool
	}{{"accept-host-key", p.AcceptHostKey}, {"private-key", p.PrivateKey != nil}, {"verify-commit", p.VerifyCommit}, {"track-subs", p.TrackSubs}} {
		if module != "git" && flag.given {
			return nil, fmt.Errorf("--%s works only with git.", flag.name)
		}
	}
	text, err := value.JSON{}.Format(options)
	var inventories []string
	for _, source := range p.Inventory {
		if p.hasSource(p.cfg.Dir(), source) { // another may come with the checkout
			inventories = append(inventories, "--inventory="+source)
		}
	}
	if inventories == nil {
		inventories = []string{"--inventory=localhost,"}
	}
	return slices.Concat(inventories, p.variableFlags(), []string{"--module-name=" + module, "--args=" + text, "--limit=" + p.thisMachine(), "all"}), err
}

// playbooks returns those that were named, or else the first of the usual names that exists.
func (p *Pull) playbooks() (found []string, err error) {
	names := p.Playbooks
	if len(p.Playbooks) == 0 {
		names = slices.Compact([]string{p.fqdn + ".yml", withoutDomain(p.fqdn) + ".yml", "local.yml"})
	}
	var missing []string
	for _, name := range names {
		if path := p.cfg.ExpandPath(name, p.dir); isPresent(path) {
			found = append(found, path)
		} else {
			missing = append(missing, path)
		}
	}
	if len(p.Playbooks) == 0 && found != nil {
		return found[:1], nil
	} else if missing == nil {
		return found, nil
	}
	for _, path := range missing {
		p.console.Warnf("%s: File does not exist", path)
	}
	return nil, ErrNoPlaybook
}

func (p *Pull) play() error {
	playbooks, err := p.playbooks()
	if err != nil {
		return err
	}
	var args []string
	for _, source := range p.Inventory {
		if !p.hasSource(p.dir, source) && p.hasSource(p.cfg.Dir(), source) {
			source = p.cfg.ExpandPath(source, p.cfg.Dir())
		}
		args = append(args, "--inventory="+source)
	}
	limit := p.thisMachine()
	if p.Limit != nil {
		limit = *p.Limit
	}
	args = slices.Concat(args, p.variableFlags(), []string{"--limit=" + limit}, p.PlaybookFlags)
	err = p.start("ansible-playbook", p.dir, append(args, playbooks...), p.proc.Stdout)
	if p.Purge {
		p.purge()
	}
	return err
}

func isPresent(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
