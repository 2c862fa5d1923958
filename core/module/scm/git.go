package scm

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"shevek/core/module"
	"shevek/core/module/internal/strs"
	"shevek/core/python"
	"shevek/core/python/ospath"
	"shevek/core/python/shlex"
	"shevek/core/system"
	"shevek/core/value"
)

//go:embed git.yml
var gitDoc string

// Git is the git module.
func Git() module.Definition { return module.Define(gitDoc, runGit) }

type gitArgs struct {
	Repo             string      `arg:"repo"`
	Dest             string      `arg:"dest"`
	Version          string      `arg:"version"`
	Remote           string      `arg:"remote"`
	Refspec          string      `arg:"refspec"`
	Reference        string      `arg:"reference"`
	Force            bool        `arg:"force"`
	Depth            int         `arg:"depth"`
	Clone            bool        `arg:"clone"`
	Update           bool        `arg:"update"`
	Bare             bool        `arg:"bare"`
	Recursive        bool        `arg:"recursive"`
	SingleBranch     bool        `arg:"single_branch"`
	TrackSubmodules  bool        `arg:"track_submodules"`
	VerifyCommit     bool        `arg:"verify_commit"`
	Signers          []string    `arg:"gpg_allowlist"`
	AcceptHostKey    bool        `arg:"accept_hostkey"`
	AcceptNewHostKey bool        `arg:"accept_newhostkey"`
	KeyFile          string      `arg:"key_file"`
	SSHOptions       string      `arg:"ssh_opts"`
	Executable       string      `arg:"executable"`
	Umask            value.Value `arg:"umask"`
	Archive          string      `arg:"archive"`
	ArchivePrefix    string      `arg:"archive_prefix"`
	SeparateGitDir   string      `arg:"separate_git_dir"`
}

// gitTask is one run of the git module.
type gitTask struct {
	*module.Context
	gitArgs
	release gitVersion
	env     []string
	mask    *system.Perm
	exists  bool // dest is a repository
	res     module.Result

	head      string // the commit that was checked out at the start
	published bool   // at the start, a remote or a tag had every commit
	untracked bool   // the work tree has files that git neither tracks nor ignores
	loginURL  string // repo as it was given, if Repo is that without its login
}

func runGit(t *module.Context, a gitArgs) (module.Result, error) {
	if t.Args.Has("gpg_whitelist") {
		t.Deprecations = append(t.Deprecations, module.Deprecation{Msg: "Alias 'gpg_whitelist' is deprecated. See the module docs for more information", Version: "2.21"})
	}
	g := &gitTask{Context: t, gitArgs: a, res: module.Result{Data: &value.Map{}}}
	err := g.prepare()
	switch {
	case err != nil:
	case !g.exists && (t.Check || !a.Clone):
		err = g.foresee("")
	case g.exists && !a.Update:
		g.res.Data.Update(module.Fields("before", g.head, "after", g.head))
		err = g.archive()
	default:
		err = g.converge()
	}
	return g.res, err
}

func (g *gitTask) readUmask() error {
	text, isText := g.Umask.(value.String)
	mask, err := strconv.ParseUint(text.Text, 8, 32)
	switch {
	case g.Umask == nil:
	case !isText:
		return module.Failf("umask must be defined as a quoted octal integer")
	case err != nil:
		return module.Failf("umask must be an octal integer").With("details", "invalid literal for int() with base 8: "+value.Repr(text))
	default:
		g.mask = new(system.Perm(mask))
	}
	return nil
}

func (g *gitTask) prepare() error {
	if err := cmp.Or(g.readUmask(), module.RefuseOption("git argument", g.Repo, g.Version, g.Remote, g.Refspec)); err != nil {
		return err
	}
	if g.Dest == "" && g.Clone {
		return module.Failf("the destination directory must be specified unless clone=no")
	}
	g.HideURLPassword(g.Repo)
	if strings.HasPrefix(g.Repo, "~") {
		expanded, err := g.Expand([]string{g.Repo})
		if err != nil {
			return err
		}
		g.Repo = expanded[0]
	}
	if path.IsAbs(g.Repo) {
		g.Repo = "file://" + g.Repo
	}
	a, err := g.readState()
	if err != nil {
		return err
	}
	for _, given := range []*string{&g.Dest, &g.SeparateGitDir, &g.Archive} {
		if *given != "" {
			*given = path.Clean(ospath.Join(a.Process.Dir, *given))
		}
	}
	ssh := g.sshCommand(a.Process.Env)
	g.env = append(module.CLocaleCommand().Env, "GIT_SSH_COMMAND="+ssh, "GIT_OPTIONAL_LOCKS=0")
	g.moveLoginToEnvironment(a.Process.Env)
	if g.Executable == "" {
		g.Executable, err = g.FindProgram("git")
	} else {
		_, err = g.Probe(system.Command{Argv: []string{g.Executable, "--version"}})
	}
	if err == nil {
		err = g.allowForOldGit(ssh)
	}
	pointer, apart := strings.CutPrefix(strings.TrimSpace(string(a.Paths[1].Data)), "gitdir: ")
	g.exists = apart || a.Paths[2].Err == nil
	if g.Bare {
		g.exists = a.Paths[0].Err == nil
	}
	g.exists = g.exists && g.Dest != ""
	if err != nil || !g.exists || g.SeparateGitDir == "" {
		return err
	}
	if !apart {
		pointer = ".git"
	}
	return g.relocate(path.Clean(ospath.Join(g.Dest, pointer)))
}

// readState reads the node, and what the repository at dest holds if there is one.
func (g *gitTask) readState() (system.Answer, error) {
	ask := func(args ...string) system.Command {
		cmd := module.CLocaleCommand(append([]string{cmp.Or(g.Executable, "git")}, args...)...)
		cmd.Dir = g.Dest
		return cmd
	}
	a, err := g.Prefetch(system.Query{
		Process: true, Programs: []string{"git"},
		Paths: []system.PathQuery{{Path: ospath.Join(g.Dest, "config")}, module.ContentOf(ospath.Join(g.Dest, ".git")), {Path: ospath.Join(g.Dest, ".git/config")}},
		Commands: []system.Command{
			ask("rev-parse", "HEAD"), ask("rev-list", "-n1", "HEAD", "--branches", "--not", "--remotes", "--tags", "--"),
			module.CLocaleCommand(cmp.Or(g.Executable, "git"), "--version"),
		},
	})
	if err != nil {
		return a, err
	}
	g.release = parseGitVersion(string(a.Commands[2].Stdout))
	g.head = strings.TrimSpace(string(a.Commands[0].Stdout))
	g.published = a.Commands[1].OK() && len(a.Commands[1].Stdout) == 0
	return a, nil
}

func (g *gitTask) sshCommand(env []string) string {
	program, _ := python.LookupEnv(env, "GIT_SSH")
	line, _ := python.LookupEnv(env, "GIT_SSH_COMMAND")
	command := module.Argv{cmp.Or(program, line, "ssh"), g.SSHOptions}
	option := func(wanted bool, text string) {
		command.AddIf(wanted && !strings.Contains(g.SSHOptions, text), "-o", text)
	}
	option(g.AcceptHostKey, "StrictHostKeyChecking=no")
	option(g.AcceptNewHostKey, "StrictHostKeyChecking=accept-new")
	option(true, "BatchMode=yes")
	command.AddIf(g.KeyFile != "", "-i", shlex.Quote(g.KeyFile))
	option(g.KeyFile != "", "IdentitiesOnly=yes")
	return strings.Join(command, " ")
}

// relocate moves the repository to separate_git_dir.
func (g *gitTask) relocate(from string) error {
	a, err := g.Read(system.Query{Paths: []system.PathQuery{{Path: from, Resolve: true}, {Path: g.SeparateGitDir, Resolve: true}}})
	if err != nil || a.Paths[0].Real == a.Paths[1].Real {
		return err
	}
	g.res.Changed = true
	if g.Check {
		return nil
	}
	if a.Paths[1].Err == nil {
		return module.Failf("Separate-git-dir path %s already exists.", g.SeparateGitDir)
	}
	if _, err := g.MustRun(system.Command{Argv: []string{"mv", from, g.SeparateGitDir}}); err != nil {
		return err
	}
	g.res.Data.Update(module.Fields("git_dir_before", from, "git_dir_now", g.SeparateGitDir))
	pointer, _, err := g.ReadText(g.Dest+"/.git", system.Query{})
	if err != nil {
		return err
	}
	return g.RewriteText(pointer, "gitdir: "+g.SeparateGitDir, module.FileAttrs{})
}

// command is git with arguments, in the repository if there is one.
func (g *gitTask) command(args ...string) system.Command {
	cmd := system.Command{Argv: append([]string{g.Executable}, args...), Env: g.env}
	if g.exists {
		cmd.Dir = g.Dest
	}
	if g.mask != nil {
		cmd = module.WithUmask(cmd, *g.mask)
	}
	return cmd
}

// git runs a command. It does so in check mode too, where a diff needs a fetch.
func (g *gitTask) git(args ...string) (system.Output, error) {
	cmd := g.command(args...)
	g.Forget()
	out, err := g.Unguarded.Run(g.Ctx, cmd)
	if err == nil && out.Err != nil {
		return out, module.CannotStart(cmd, out.Err)
	}
	return out, g.NoteFatal(err)
}

// must runs a command whose failure is the task's, and returns its output.
func (g *gitTask) must(args ...string) (string, error) {
	out, err := g.git(args...)
	if err == nil && !out.OK() {
		err = module.ExitFailure(append([]string{g.Executable}, args...), out)
	}
	return strings.TrimRight(string(out.Stdout), "\n"), err
}

// mustOr is must with a message of its own.
func (g *gitTask) mustOr(complaint string, args ...string) error {
	_, err := g.must(args...)
	if f, ok := errors.AsType[*module.Failure](err); ok {
		f.Msg = complaint
	}
	return err
}

func (g *gitTask) revision() (string, error) {
	out, err := g.git("rev-parse", "HEAD")
	return strings.TrimSpace(string(out.Stdout)), err
}

// converge clones or fetches, and checks the version out.
func (g *gitTask) converge() (err error) {
	var before string
	if g.exists {
		before = g.head
		err = g.discardChanges(before)
		if err == nil {
			err = g.keepLocalCommits()
		}
		if err == nil {
			err = g.setRemote()
		}
		if err == nil && g.Check {
			return g.foresee(before)
		}
		if err == nil {
			err = g.fetch(g.Force)
		}
	} else {
		err = g.clone()
	}
	if err == nil && !g.Bare {
		err = g.checkOut()
	}
	if err == nil && g.VerifyCommit {
		err = g.verify()
	}
	if err == nil && !g.Bare && g.Recursive {
		err = g.updateSubmodules()
	}
	if err != nil {
		return err
	}
	after, err := g.revision()
	if err == nil {
		err = g.report(before, after)
	}
	if err != nil {
		return err
	}
	return g.archive()
}

func (g *gitTask) discardChanges(before string) error {
	if g.Bare {
		return nil
	}
	status, err := g.must("status", "--porcelain")
	g.untracked = strings.Contains("\n"+status, "\n??")
	if !slices.ContainsFunc(strs.Lines(status), func(line string) bool { return !strings.HasPrefix(line, "??") }) {
		return err
	}
	msg := "Local modifications exist in the destination: " + g.Dest
	if !g.Force {
		return module.Failf("%s (force=no).", msg).With("before", before)
	}
	if g.Check {
		return nil
	}
	g.res.Changed = true
	g.res.Data.Set("msg", value.Str(msg))
	_, err = g.must("reset", "--hard", "HEAD")
	return err
}

func (g *gitTask) setRemote() error {
	out, err := g.git("ls-remote", "--get-url", g.Remote)
	same := func(address string) string {
		return strings.TrimSuffix(strings.TrimRight(strings.TrimSpace(address), "/"), "/.git")
	}
	moved := same(string(out.Stdout)) != same(g.Repo)
	g.res.Changed = g.res.Changed || moved
	g.res.Data.Set("remote_url_changed", value.Bool(moved))
	if err != nil || !moved || g.Check {
		return err
	}
	if err := g.mustOr(fmt.Sprintf("Failed to set a new url %s for %s", g.Repo, g.Remote), "remote", "set-url", g.Remote, g.Repo); err != nil {
		return err
	}
	return g.storeLogin()
}

// foresee reports what would be checked out.
func (g *gitTask) foresee(before string) error {
	after, err := g.remoteRevision()
	if err == nil && g.Diff && before != "" && before != after && !g.Bare { // a fetch moves a bare repository's branches
		err = g.fetch(false)
	}
	if err != nil {
		return err
	}
	return g.report(before, after)
}

func (g *gitTask) report(before, after string) error {
	g.res.Changed = g.res.Changed || before != after
	g.res.Data.Update(module.Fields("before", nil, "after", after))
	if before != "" {
		g.res.Data.Set("before", value.Str(before))
	}
	if !g.Diff || before == after {
		return nil
	}
	text := ">> Newly checked out " + after
	if before != "" {
		out, err := g.git("diff", before, after)
		text = cmp.Or(string(out.Stdout), ">> No visual differences between "+before+" and "+after)
		if err != nil {
			return err
		} else if !out.OK() {
			text = fmt.Sprintf(">> Failed to get proper diff between %s and %s:\n>> %s", before, after, out.Stderr)
		}
	}
	g.res.Data.Set("diff", module.Fields("prepared", []byte(text)))
	return nil
}
