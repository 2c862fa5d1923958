package commands

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"shevek/core/config"
	"shevek/core/nss"
	"shevek/core/report"
	"shevek/core/value"
)

// idlePullFlags are those that ansible-pull takes and makes no use of.
func idlePullFlags() []cli.Flag {
	const usage = "has no effect, as in ansible-pull"
	return []cli.Flag{
		textFlag(usage, "connection", "c"), textFlag(usage, "user", "u"), textFlag(usage, "timeout", "T"), switchFlag(usage, "ask-pass", "k"),
		textFlag(usage, "connection-password-file", "conn-pass-file"), textFlag(usage, "ssh-common-args"), textFlag(usage, "ssh-extra-args"),
		textFlag(usage, "scp-extra-args"), textFlag(usage, "sftp-extra-args"),
	}
}

func pullCommand() command {
	forPlaybook := slices.DeleteFunc(playbookCommand().flags, func(f cli.Flag) bool {
		return !slices.Contains([]string{"tags", "skip-tags", "list-hosts", "flush-cache", "module-path", "ask-become-pass", "become-password-file"}, f.Names()[0])
	})
	return command{
		name: "pull", program: "ansible-pull", usage: "check out a repository, and run its playbook on this machine", operands: "[PLAYBOOK...]",
		flags: slices.Concat([]cli.Flag{
			textFlag("the `URL` of the repository", "url", "U"),
			textFlag("check out into `DIR`", "directory", "d"),
			textFlag("check out this `REF`: a branch, tag or commit", "checkout", "C"),
			textFlag("check out with this `MODULE`: git, subversion, hg or bzr", "module-name", "m"),
			textFlag("give git the SSH key in `FILE`", "private-key", "key-file"),
			switchFlag("accept the repository's host key", "accept-host-key"),
			switchFlag("fetch the whole history", "full"),
			switchFlag("discard changes in the checkout", "clean"),
			switchFlag("move submodules to their latest commits", "track-subs"),
			switchFlag("verify the commit's GPG signature", "verify-commit"),
			switchFlag("run only if the checkout changed", "only-if-changed", "o"),
			switchFlag("run even if the checkout failed", "force", "f"),
			switchFlag("remove the checkout after the run", "purge"),
			textFlag("first wait for up to `SECONDS`, at random", "sleep", "s"),
			switchFlag("change nothing but the checkout, and report what would change", "check"),
			switchFlag("show the differences in the files that change", "diff"),
		}, sourceFlags(), forPlaybook, idlePullFlags()),
		run: runPull,
	}
}

// pull is one run of the command. The checkout and the playbook each run in a process of
// their own, since the playbook takes its working folder and its settings from the checkout.
type pull struct {
	*invocation
	cfg        *config.Config
	dir        string
	fqdn, host string
	spared     string // why --purge must leave the folder, or ""
}

func runPull(inv *invocation) error {
	cfg, err := inv.quietConfig()
	if err != nil {
		return err
	}
	inv.configureConsole(cfg)
	p := &pull{invocation: inv, cfg: cfg}
	p.host, p.fqdn = hostNames()
	p.dir = cfg.ExpandPath(cmp.Or(inv.String("directory"), filepath.Join(cfg.String(config.AnsibleHome), "pull", p.fqdn)), cfg.Dir())
	checkout, err := p.checkoutArgs()
	seconds, badSleep := strconv.Atoi(cmp.Or(inv.String("sleep"), "0"))
	if info, missing := os.Stat(p.dir); missing == nil && !info.IsDir() {
		err = fmt.Errorf("%s is not a valid or accessible directory.", p.dir)
	} else if badSleep != nil || seconds < 0 {
		err = fmt.Errorf("%s is not a number.", inv.String("sleep"))
	}
	if err != nil {
		return exitWith(exitOptions, err)
	}
	for _, flag := range idlePullFlags() {
		if name := flag.Names()[0]; inv.IsSet(name) && (name != "connection" || inv.String(name) != "local") {
			inv.console.Warnf("--%s has no effect on a pull, which runs on this machine.", name)
		}
	}
	inv.console.Print(report.Plain, "Starting Ansible Pull at "+time.Now().Format(time.DateTime)+"\n"+strings.Join(inv.proc.Args, " "))
	if seconds = rand.IntN(seconds + 1); seconds > 0 {
		inv.console.Print(report.Plain, fmt.Sprintf("Sleeping for %d seconds...", seconds))
		time.Sleep(time.Duration(seconds) * time.Second)
	}
	if inv.Bool("purge") {
		p.spared = p.whySpare()
	}
	var said bytes.Buffer
	switch err := p.start("ansible", cfg.Dir(), checkout, io.MultiWriter(inv.proc.Stdout, &said)); {
	case err != nil && !inv.Bool("force"):
		return err
	case err != nil:
		if !p.isCheckout() {
			p.spared = "it is not a checkout"
		}
		inv.console.Warnf("Unable to update repository. Continuing with (forced) run of playbook.")
	case inv.Bool("only-if-changed") && !bytes.Contains(said.Bytes(), []byte(`"changed": true`)):
		inv.console.Print(report.Plain, "Repository has not changed, quitting.")
		return nil
	}
	return p.play()
}

// hostNames returns this machine's name, and its first name with a domain if it has one.
func hostNames() (host, fqdn string) {
	host, _ = os.Hostname() // "" matches no host and no playbook
	addresses, _ := nss.LookupHost(context.Background(), "tcp", host)
	for _, address := range addresses[:min(len(addresses), 1)] {
		for _, name := range nss.LookupAddr(context.Background(), address) {
			if name = strings.TrimSuffix(name, "."); strings.Contains(name, ".") {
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

func (p *pull) thisMachine() string {
	names := []string{p.fqdn, p.host, withoutDomain(p.fqdn), withoutDomain(p.host)}
	slices.Sort(names)
	return "localhost," + strings.Join(slices.Compact(names), ",") + ",127.0.0.1"
}

// start runs this program again under one of Ansible's names.
func (p *pull) start(program, dir string, args []string, out io.Writer) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	args = slices.Concat([]string{program, "--connection=local"}, slices.Repeat([]string{"-v"}, p.console.Verbosity), args)
	cmd := &exec.Cmd{Path: self, Args: args, Dir: dir, Env: append(slices.Clone(p.proc.Env), "PWD="+dir), Stdin: p.proc.Stdin, Stdout: out, Stderr: out}
	return passStatus(cmd.Run())
}

// hasSource reports whether an inventory source exists as seen from dir.
func (p *pull) hasSource(dir, source string) bool {
	return strings.Contains(source, ",") || isPresent(p.cfg.ExpandPath(source, dir))
}

// variableFlags returns the extra variables and the vault's keys, with their files named from anywhere.
func (p *pull) variableFlags() (flags []string) {
	for _, option := range p.StringSlice("extra-vars") {
		if file, ok := strings.CutPrefix(option, "@"); ok {
			option = "@" + p.cfg.ExpandPath(file, p.cfg.Dir())
		}
		flags = append(flags, "--extra-vars="+option)
	}
	for _, file := range p.StringSlice("vault-password-file") {
		flags = append(flags, "--vault-password-file="+p.cfg.ExpandPath(file, p.cfg.Dir()))
	}
	return flags
}

func (p *pull) checkoutArgs() ([]string, error) {
	if p.String("url") == "" {
		return nil, errors.New("URL for repository not specified, use -h for help")
	}
	module, options := p.module(), value.NewMap(0)
	set := func(option, text string, wanted bool) {
		if wanted && text != "" {
			options.Set(option, value.Str(text))
		}
	}
	set("dest", p.dir, true)
	set("repo", p.String("url"), module != "bzr")
	set("name", p.String("url"), module == "bzr")
	set("force", "yes", p.Bool("clean") && !p.Bool("check"))
	switch module {
	case "git":
		set("version", p.String("checkout"), true)
		set("depth", "1", !p.Bool("full"))
		set("accept_hostkey", "yes", p.Bool("accept-host-key"))
		set("key_file", p.cfg.ExpandPath(p.String("private-key"), p.cfg.Dir()), p.IsSet("private-key"))
		set("verify_commit", "yes", p.Bool("verify-commit"))
		set("track_submodules", "yes", p.Bool("track-subs"))
	case "subversion", "hg":
		set("revision", p.String("checkout"), true)
		set("export", "yes", module == "subversion" && !p.Bool("full"))
	case "bzr":
		set("version", p.String("checkout"), true)
	default:
		return nil, fmt.Errorf("Unsupported repo module %s, choices are git,subversion,hg,bzr", module)
	}
	for _, flag := range []string{"accept-host-key", "private-key", "verify-commit", "track-subs"} {
		if module != "git" && p.IsSet(flag) {
			return nil, fmt.Errorf("--%s works only with git.", flag)
		}
	}
	text, err := value.JSON{}.Format(options)
	var inventories []string
	for _, source := range p.StringSlice("inventory") {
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
func (p *pull) playbooks() (found []string, err error) {
	names := p.Args().Slice()
	if p.NArg() == 0 {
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
	if p.NArg() == 0 && found != nil {
		return found[:1], nil
	} else if missing == nil {
		return found, nil
	}
	for _, path := range missing {
		p.console.Warnf("%s: File does not exist", path)
	}
	return nil, optionsErrorf("Could not find a playbook to run.")
}

func (p *pull) play() error {
	playbooks, err := p.playbooks()
	if err != nil {
		return err
	}
	var args []string
	for _, source := range p.StringSlice("inventory") {
		if !p.hasSource(p.dir, source) && p.hasSource(p.cfg.Dir(), source) {
			source = p.cfg.ExpandPath(source, p.cfg.Dir())
		}
		args = append(args, "--inventory="+source)
	}
	limit := p.thisMachine()
	if p.IsSet("limit") {
		limit = p.String("limit")
	}
	args = slices.Concat(args, p.variableFlags(), []string{"--limit=" + limit})
	for _, name := range []string{"check", "diff", "list-hosts", "flush-cache", "ask-become-pass", "ask-vault-password"} {
		if p.Bool(name) {
			args = append(args, "--"+name)
		}
	}
	for _, name := range []string{"tags", "skip-tags", "vault-id"} {
		for _, text := range p.StringSlice(name) {
			args = append(args, "--"+name+"="+text)
		}
	}
	if folders := p.foldersOf(p.cfg, "module-path"); folders != nil {
		args = append(args, "--module-path="+strings.Join(folders, ":"))
	}
	if p.IsSet("become-password-file") {
		args = append(args, "--become-password-file="+p.fileOf(p.cfg, "become-password-file"))
	}
	err = p.start("ansible-playbook", p.dir, append(args, playbooks...), p.proc.Stdout)
	if p.Bool("purge") {
		p.purge()
	}
	return err
}
