package module

import (
	"cmp"
	"slices"
	"strings"

	"shevek/core/system"
)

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
	*task
	svnArgs
	err error
}

func runSubversion(t *task, a svnArgs) (Result, error) {
	s := &svnTask{task: t, svnArgs: a, err: refuseOption("svn argument", a.Repo, a.Dest)}
	if login, found := splitLogin(a.Repo); found {
		t.hideURLPassword(a.Repo)
		s.Repo = login.anonymous()
		s.Username = cmp.Or(a.Username, login.user)
		s.Password = cmp.Or(a.Password, login.password)
	}
	if s.err == nil && a.Executable == "" {
		s.Executable, s.err = t.tool("svn")
	}
	res := s.converge()
	return res, s.err
}

func (s *svnTask) command(args ...string) system.Command {
	argv := words{s.Executable, "--non-interactive", "--no-auth-cache"}
	argv.addIf(!s.ValidateCerts, "--trust-server-cert")
	argv.addIf(s.Username != "", "--username", s.Username)
	argv.addIf(s.Password != "", "--password-from-stdin")
	cmd := plain(append(argv, args...)...)
	cmd.Env, cmd.Stdin = []string{"LANGUAGE=C", "LC_ALL=C.UTF-8"}, []byte(s.Password+"\n")
	return cmd
}

// ask runs a command that changes nothing, and returns its lines.
func (s *svnTask) ask(args ...string) []string {
	var out string
	if s.err == nil {
		out, s.err = s.mustProbe(s.command(args...))
	}
	return linesOf(out)
}

// do runs a command, and reports whether it named a file that it changed.
func (s *svnTask) do(args ...string) bool {
	var out system.Output
	if s.err == nil {
		out, s.err = s.mustRun(s.command(args...))
	}
	return slices.ContainsFunc(linesOf(string(out.Stdout)), func(line string) bool {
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
		s.err = failf("ERROR: modified files exist in the repository.")
	}
	return modified
}

func (s *svnTask) converge() Result {
	if s.err != nil {
		return Result{}
	}
	if !s.Export && !s.Update && !s.Checkout {
		return Result{Data: fields("after", s.info(s.Repo)[0])}
	}
	if s.Dest == "" {
		s.err = failf("the destination directory must be specified unless checkout=no, update=no, and export=no")
		return Result{}
	}
	var a system.Answer
	if a, s.err = s.read(system.Query{Paths: []system.PathQuery{{Path: s.Dest}}, Commands: []system.Command{s.command("info", s.Dest)}}); s.err != nil {
		return Result{}
	}
	exists := a.Paths[0].Followed() != nil
	forced := words{}
	switch forced.addIf(s.Export && s.Force || !s.Export && exists, "--force"); {
	case !s.Export && exists && a.Commands[0].OK():
		return s.update()
	case !s.Export && exists && !s.InPlace:
		s.err = failf("ERROR: %s folder already exists, but its not a subversion repository.", s.Dest)
	case s.Check:
	case s.Export:
		s.do(slices.Concat([]string{"export"}, forced, []string{"-r", s.Revision, s.Repo, s.Dest})...)
	case !exists && !s.Checkout:
		return Result{}
	default:
		s.do(slices.Concat([]string{"checkout"}, forced, []string{"-r", s.Revision, s.Repo, s.Dest})...)
		s.revert(false)
		return Result{Changed: true, Data: fields("before", nil, "after", s.info(s.Dest))}
	}
	return Result{Changed: true}
}

func (s *svnTask) update() Result {
	if !s.Update {
		return Result{}
	}
	before := s.info(s.Dest)
	modified := s.revert(true)
	if s.Check {
		revision := func(line string) int { return number(strings.TrimPrefix(line, "Revision: ")) }
		after := s.info("-r", s.Revision, s.Dest)[0]
		return Result{Changed: revision(before[0]) < revision(after), Data: fields("before", before[0], "after", after)}
	}
	if login, found := splitLogin(strings.TrimPrefix(before[1], "URL: ")); found { // svn would take Repo for another repository
		s.do("relocate", login.anonymous(), s.Dest)
	}
	switched := s.Switch && s.do("switch", "--revision", s.Revision, s.Repo, s.Dest)
	updated := s.do("update", "-r", s.Revision, s.Dest)
	return Result{Changed: modified || switched || updated, Data: fields("before", before, "after", s.info(s.Dest))}
}
