package scm

import (
	"cmp"
	_ "embed"
	"slices"
	"strings"

	"shevek/core/module"
	"shevek/core/module/internal/strs"
	"shevek/core/system"
)

//go:embed subversion.yml
var subversionDoc string

// Subversion is the subversion module.
func Subversion() module.Definition { return module.Define(subversionDoc, runSubversion) }

type svnArgs struct {
	Repo          string `arg:"repo"`
	Dest          string `arg:"dest"`
	Revision      string `arg:"revision"`
	Force         bool   `arg:"force"`
	InPlace       bool   `arg:"in_place"`
	Username      string `arg:"username"`
	Password      string `arg:"password"`
	Executable    string `arg:"executable"`
	Checkout      bool   `arg:"checkout"`
	Update        bool   `arg:"update"`
	Export        bool   `arg:"export"`
	Switch        bool   `arg:"switch"`
	ValidateCerts bool   `arg:"validate_certs"`
}

// svnTask is one run of the subversion module. After a command has failed, the rest do nothing.
type svnTask struct {
	*module.Context
	svnArgs
	err error
}

func runSubversion(t *module.Context, a svnArgs) (module.Result, error) {
	s := &svnTask{Context: t, svnArgs: a, err: module.RefuseOption("svn argument", a.Repo, a.Dest)}
	if login, found := module.SplitLogin(a.Repo); found {
		t.HideURLPassword(a.Repo)
		s.Repo = login.Anonymous()
		s.Username = cmp.Or(a.Username, login.User)
		s.Password = cmp.Or(a.Password, login.Password)
	}
	if s.err == nil && a.Executable == "" {
		s.Executable, s.err = t.FindProgram("svn")
	}
	res := s.converge()
	return res, s.err
}

func (s *svnTask) command(args ...string) system.Command {
	argv := module.Argv{s.Executable, "--non-interactive", "--no-auth-cache"}
	argv.AddIf(!s.ValidateCerts, "--trust-server-cert")
	argv.AddIf(s.Username != "", "--username", s.Username)
	argv.AddIf(s.Password != "", "--password-from-stdin")
	cmd := module.CLocaleCommand(append(argv, args...)...)
	cmd.Env = []string{"LANGUAGE=C", "LC_ALL=C.UTF-8"}
	cmd.Stdin = []byte(s.Password + "\n")
	return cmd
}

// ask runs a command that changes nothing, and returns its lines.
func (s *svnTask) ask(args ...string) []string {
	var out string
	if s.err == nil {
		out, s.err = s.MustProbe(s.command(args...))
	}
	return strs.Lines(out)
}

// do runs a command, and reports whether it named a file that it changed.
func (s *svnTask) do(args ...string) bool {
	var out system.Output
	if s.err == nil {
		out, s.err = s.MustRun(s.command(args...))
	}
	return slices.ContainsFunc(strs.Lines(string(out.Stdout)), func(line string) bool {
		return len(line) > 1 && line[1] == ' ' && strings.ContainsAny(line[:1], "ABDUCGE")
	})
}

// info returns the lines that give the revision and the URL.
func (s *svnTask) info(args ...string) []string {
	found := []string{"Unable to get revision", "Unable to get URL"}
	for _, line := range s.ask(append([]string{"info"}, args...)...) {
		for i, label := range []string{"Revision: ", "URL: "} {
			if strings.HasPrefix(line, label) {
				found[i] = line
			}
		}
	}
	return found
}

// revert discards local changes if force allows, and reports whether there were any.
func (s *svnTask) revert(mustBeClean bool) bool {
	modified := slices.ContainsFunc(s.ask("status", "--quiet", "--ignore-externals", s.Dest), func(line string) bool {
		return line != "" && line[0] != '?' && line[0] != 'X'
	})
	switch {
	case !modified:
	case s.Force && !s.Check:
		s.do("revert", "-R", s.Dest)
	case !s.Force && mustBeClean:
		s.err = module.Failf("ERROR: modified files exist in the repository.")
	}
	return modified
}

func (s *svnTask) converge() module.Result {
	if s.err != nil {
		return module.Result{}
	}
	if !s.Export && !s.Update && !s.Checkout {
		return module.Result{Data: module.Fields("after", s.info(s.Repo)[0])}
	}
	if s.Dest == "" {
		s.err = module.Failf("the destination directory must be specified unless checkout=no, update=no, and export=no")
		return module.Result{}
	}
	var a system.Answer
	a, s.err = s.Read(system.Query{Paths: []system.PathQuery{{Path: s.Dest}}, Commands: []system.Command{s.command("info", s.Dest)}})
	if s.err != nil {
		return module.Result{}
	}
	exists := a.Paths[0].Followed() != nil
	forced := module.Argv{}
	forced.AddIf(s.Export && s.Force || !s.Export && exists, "--force")
	switch {
	case !s.Export && exists && a.Commands[0].OK():
		return s.update()
	case !s.Export && exists && !s.InPlace:
		s.err = module.Failf("ERROR: %s folder already exists, but its not a subversion repository.", s.Dest)
	case s.Check:
	case s.Export:
		s.do(slices.Concat([]string{"export"}, forced, []string{"-r", s.Revision, s.Repo, s.Dest})...)
	case !exists && !s.Checkout:
		return module.Result{}
	default:
		s.do(slices.Concat([]string{"checkout"}, forced, []string{"-r", s.Revision, s.Repo, s.Dest})...)
		s.revert(false)
		return module.Result{Changed: true, Data: module.Fields("before", nil, "after", s.info(s.Dest))}
	}
	return module.Result{Changed: true}
}

func (s *svnTask) update() module.Result {
	if !s.Update {
		return module.Result{}
	}
	before := s.info(s.Dest)
	modified := s.revert(true)
	if s.Check {
		revision := func(line string) int { return strs.Number(strings.TrimPrefix(line, "Revision: ")) }
		after := s.info("-r", s.Revision, s.Dest)[0]
		return module.Result{Changed: revision(before[0]) < revision(after), Data: module.Fields("before", before[0], "after", after)}
	}
	if login, found := module.SplitLogin(strings.TrimPrefix(before[1], "URL: ")); found { // svn would take Repo for another repository
		s.do("relocate", login.Anonymous(), s.Dest)
	}
	switched := s.Switch && s.do("switch", "--revision", s.Revision, s.Repo, s.Dest)
	updated := s.do("update", "-r", s.Revision, s.Dest)
	return module.Result{Changed: modified || switched || updated, Data: module.Fields("before", before, "after", s.info(s.Dest))}
}
