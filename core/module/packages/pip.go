package packages

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"path"
	"slices"
	"strconv"
	"strings"

	"shevek/core/module"
	"shevek/core/module/argspec"
	"shevek/core/module/internal/strs"
	"shevek/core/python"
	"shevek/core/python/ospath"
	"shevek/core/python/shlex"
	"shevek/core/system"
	"shevek/core/value"
)

//go:embed pip.yml
var pipDoc string

// Pip is the pip module.
func Pip() module.Definition { return module.Define(pipDoc, runPip) }

type pipArgs struct {
	Names        []string `arg:"name"`
	Version      *string  `arg:"version"`
	Requirements string   `arg:"requirements"`
	State        string   `arg:"state"`
	Env          string   `arg:"virtualenv"`
	EnvCommand   string   `arg:"virtualenv_command"`
	EnvPython    string   `arg:"virtualenv_python"`
	SitePackages bool     `arg:"virtualenv_site_packages"`
	Executable   string   `arg:"executable"`
	ExtraArgs    string   `arg:"extra_args"`
	Editable     bool     `arg:"editable"`
	Dir          string   `arg:"chdir"`
	Umask        string   `arg:"umask"`
	BreakSystem  bool     `arg:"break_system_packages"`
}

// pipTask is one run of the pip module.
type pipTask struct {
	*module.Context
	pipArgs
	umask   *system.Perm
	pip     module.Argv
	env     []string
	printed system.Output // by every command so far
	madeEnv []string      // the command that made the environment, if one ran
}

func runPip(t *module.Context, a pipArgs) (module.Result, error) {
	p := &pipTask{Context: t, pipArgs: a}
	if err := p.prepare(); err != nil {
		return module.Result{}, err
	}
	if p.Env != "" {
		if missing, err := p.ensureEnv(); err != nil || missing {
			return module.Result{Changed: true}, err
		}
	}
	if err := p.findPip(); err != nil {
		return module.Result{}, err
	}
	wanted, err := p.requirements()
	if err != nil {
		return module.Result{}, err
	}
	if len(wanted) == 0 && p.Requirements == "" {
		t.Warnf("No valid name or requirements file found.")
		if p.madeEnv == nil {
			return module.Result{}, nil
		}
		return p.result(true, p.madeEnv), nil
	}
	if t.Check {
		return p.predict(wanted)
	}
	return p.execute(wanted)
}

func (p *pipTask) prepare() error {
	if p.Umask != "" {
		bits, err := strconv.ParseUint(p.Umask, 8, 12)
		if err != nil {
			return module.Failf("umask must be an octal integer").With("details", "invalid literal for int() with base 8: '"+p.Umask+"'")
		}
		p.umask = new(system.Perm(bits))
	}
	if p.State == "latest" && p.Version != nil {
		return module.Failf("version is incompatible with state=latest")
	}
	if p.Editable && p.Requirements != "" {
		return module.Failf("parameters are mutually exclusive: editable|requirements")
	}
	if p.Env != "" && !path.IsAbs(p.Env) {
		a, err := p.Read(system.Query{Process: true})
		if err != nil {
			return err
		}
		p.Env = path.Join(ospath.Join(a.Process.Dir, p.Dir), p.Env)
	}
	p.Dir = cmp.Or(p.Dir, "/tmp") // one that any user can enter
	if p.BreakSystem {
		p.env = []string{"PIP_BREAK_SYSTEM_PACKAGES=1"}
	}
	return nil
}

func (p *pipTask) command(argv ...string) system.Command {
	cmd := system.Command{Argv: argv, Dir: p.Dir, Env: p.env, Sbin: true}
	if p.umask != nil {
		return module.WithUmask(cmd, *p.umask)
	}
	return cmd
}

// do runs a command, and keeps what it prints for the result.
func (p *pipTask) do(argv ...string) (system.Output, error) {
	out, err := p.Run(p.command(argv...))
	if err == nil && out.Err != nil {
		err = module.Failf("Unable to change directory before execution: %s", module.OSErrorText(out.Err))
	}
	p.printed.Stdout = append(p.printed.Stdout, out.Stdout...)
	p.printed.Stderr = append(p.printed.Stderr, out.Stderr...)
	return out, err
}

func (p *pipTask) failure(argv []string) error {
	out := p.printed
	return module.Failf("%s%s", strs.If(len(out.Stdout) > 0, "stdout: "+string(out.Stdout)), strs.If(len(out.Stderr) > 0, "\n:stderr: "+string(out.Stderr))).With("cmd", argv)
}

// ensureEnv makes the virtual environment, or in check mode reports that it is missing.
func (p *pipTask) ensureEnv() (missing bool, err error) {
	if f, err := p.Lstat(ospath.Join(p.Env, "bin/activate")); err != nil || f.Followed() != nil || p.Check {
		return err == nil && f.Followed() == nil, err
	}
	argv, err := shlex.Split(p.EnvCommand)
	if err != nil || len(argv) == 0 {
		return false, module.Failf("virtualenv_command is not a command: %s", p.EnvCommand)
	}
	if !strings.Contains(argv[0], "/") {
		if argv[0], err = p.FindProgram(argv[0]); err != nil {
			return false, err
		}
	}
	if p.SitePackages {
		argv = append(argv, "--system-site-packages")
	} else if help, _ := p.Probe(module.SbinCommand(argv[0], "--help")); strings.Contains(string(help.Stdout), "--no-site-packages") {
		argv = append(argv, "--no-site-packages")
	}
	switch standard := strs.ContainsAny(p.EnvCommand, "pyvenv", "-m venv"); {
	case standard && p.EnvPython != "":
		return false, module.Failf("virtualenv_python should not be used when using the venv module or pyvenv as virtualenv_command")
	case !standard:
		python := p.EnvPython
		if python == "" {
			if python, err = p.python(); err != nil {
				return false, err
			}
		}
		argv = append(argv, "-p"+python)
	}
	argv = append(argv, p.Env)
	p.madeEnv = argv
	out, err := p.do(argv...)
	if err == nil && !out.OK() {
		err = p.failure(argv)
	}
	return false, err
}

// python returns the interpreter that Ansible would have run the module with.
func (p *pipTask) python() (string, error) {
	if p.Python != "" {
		return p.Python, nil
	}
	return p.FindProgram("python3")
}

func (p *pipTask) findPip() error {
	switch {
	case p.Env != "":
		a, err := p.Read(system.Query{Process: true, Paths: []system.PathQuery{{Path: p.Env + "/bin/pip3"}, {Path: p.Env + "/bin/pip"}}})
		if err != nil {
			return err
		}
		i := slices.IndexFunc(a.Paths, func(f system.File) bool { return f.Followed() != nil })
		if i < 0 {
			return module.Failf("Unable to find pip in the virtualenv, %s, under any of these names: pip3, pip. Make sure pip is present in the virtualenv.", p.Env)
		}
		search, _ := python.LookupEnv(a.Process.Env, "PATH")
		p.pip = module.Argv{p.Env + []string{"/bin/pip3", "/bin/pip"}[i]}
		p.env = append(p.env, "PATH="+p.Env+"/bin:"+search)
		return nil
	case strings.HasPrefix(p.Executable, "/"):
		p.pip = module.Argv{p.Executable}
		return nil
	case p.Executable == "":
		if python, err := p.python(); err == nil {
			// Looking for pip is much quicker than loading it.
			if out, _ := p.Probe(module.SbinCommand(python, "-c", "import pip")); out.OK() {
				p.pip = module.Argv{python, "-m", "pip"}
				return nil
			}
		}
	}
	name := cmp.Or(p.Executable, "pip3")
	program, err := p.FindProgram(name)
	p.pip = module.Argv{program}
	if err != nil {
		return module.Failf("Unable to find any of %s to use.  pip needs to be installed.", name)
	}
	return nil
}

// requirements returns the packages. A list that was written as one string has been
// split at every comma, even those between two demands on a version.
func (p *pipTask) requirements() (wanted []requirement, err error) {
	var whole []string
	for part := range strings.SplitSeq(strings.Join(p.Names, ","), ",") {
		last := len(whole) - 1
		if rest := strings.TrimSpace(part); last >= 0 && (strings.IndexAny(rest, "<>=!~") == 0 || strings.Count(whole[last], "[") > strings.Count(whole[last], "]")) {
			whole[last] += "," + part
		} else if rest != "" {
			whole = append(whole, part)
		}
	}
	for _, text := range whole {
		wanted = append(wanted, parseRequirement(text))
	}
	switch {
	case p.Version == nil || len(wanted) == 0:
	case len(wanted) > 1:
		return nil, module.Failf("'version' argument is ambiguous when installing multiple package distributions. " +
			"Please specify version restrictions next to each package in 'name' argument.")
	case wanted[0].demands != nil:
		return nil, module.Failf("The 'version' argument conflicts with any version specifier provided along with a package name. " +
			"Please keep the version specifier, but remove the 'version' argument.")
	case *p.Version != "":
		version := strings.TrimSpace(*p.Version)
		wanted[0] = parseRequirement(whole[0] + strs.If(strings.IndexAny(version, "0123456789") == 0, "==") + version)
	}
	return wanted, nil
}

func (p *pipTask) listCommand() module.Argv {
	return append(slices.Clone(p.pip), "list", "--format=freeze")
}

func (p *pipTask) installed() (system.Output, error) {
	out, err := p.Probe(p.command(p.listCommand()...))
	if err == nil && !out.OK() {
		p.printed = out
		err = p.failure(p.listCommand())
	}
	return out, err
}

func (p *pipTask) predict(wanted []requirement) (module.Result, error) {
	if p.ExtraArgs != "" || p.Editable || p.Requirements != "" || p.State == "latest" {
		return module.Result{Changed: true}, nil
	}
	for i, r := range wanted {
		if r.name != "" || p.State != "present" {
			continue
		}
		var err error
		if wanted[i], err = p.identify(r); err != nil {
			return module.Result{}, err
		}
	}
	out, err := p.installed()
	versions := map[string]string{}
	for name, version := range strs.Settings(string(out.Stdout), "==") {
		versions[canonicalPackage(name)] = version
	}
	changed := slices.ContainsFunc(wanted, func(r requirement) bool {
		return p.State != "forcereinstall" && r.accepts(versions[canonicalPackage(r.name)]) == (p.State == "absent")
	})
	return module.Result{Changed: changed, Data: module.Fields("cmd", strings.Join(p.listCommand(), " "), "stdout", out.Stdout, "stderr", out.Stderr)}, err
}

// identify asks pip which version of which package a URL or a path holds. It returns r itself
// if pip is too old to tell.
func (p *pipTask) identify(r requirement) (requirement, error) {
	argv := append(slices.Clone(p.pip), "install", "--dry-run", "--ignore-installed", "--no-deps", "--quiet", "--report=-", r.text)
	private, err := p.withoutPasswords(argv)
	if err != nil {
		return r, err
	}
	out, err := p.Probe(p.command(private...))
	if err != nil || strings.Contains(string(out.Stderr), "no such option") {
		return r, err
	}
	if !out.OK() {
		return r, module.ExitFailure(argv, out)
	}
	var report struct {
		Install []struct {
			Metadata struct{ Name, Version string }
		}
	}
	if json.Unmarshal(out.Stdout, &report) == nil && len(report.Install) == 1 {
		r.name = report.Install[0].Metadata.Name
		r.demands = []string{"==" + report.Install[0].Metadata.Version}
	}
	return r, nil
}

var versionControlURL = value.LazyRegexp(`^(svn|git|hg|bzr)\+`)

func (p *pipTask) execute(wanted []requirement) (module.Result, error) {
	extra, err := shlex.Split(p.ExtraArgs)
	if err != nil {
		return module.Result{}, module.Crashf("%v", err)
	}
	verbs := map[string]string{"present": "install", "absent": "uninstall -y", "latest": "install -U", "forcereinstall": "install -U --force-reinstall"}
	if p.Editable && len(extra) > 0 && extra[len(extra)-1] == "-e" {
		extra = extra[:len(extra)-1]
	}
	argv := slices.Concat(p.pip, strings.Fields(verbs[p.State]), extra)
	// What pip prints does not show whether a file or a repository changed anything.
	compare := p.Requirements != ""
	for _, r := range wanted {
		argv.AddIf(p.Editable, "-e")
		argv.Add(r.text)
		compare = compare || versionControlURL().MatchString(r.text)
	}
	argv.AddIf(len(wanted) == 0, "-r", p.Requirements)
	var before, after system.Output
	if compare {
		if before, err = p.installed(); err != nil {
			return module.Result{}, err
		}
	}
	private, err := p.withoutPasswords(argv)
	if err != nil {
		return module.Result{}, err
	}
	out, err := p.do(private...)
	if err != nil {
		return module.Result{}, err
	}
	said := string(out.Stdout)
	if !out.OK() && (out.Code != 1 || p.State != "absent" || !strings.Contains(said+string(out.Stderr), "not installed")) {
		return module.Result{}, p.failure(argv)
	}
	changed := strings.Contains(said, "Successfully "+strs.If(p.State == "absent", "un")+"installed")
	if compare && p.State != "absent" {
		after, err = p.installed()
		changed = string(before.Stdout) != string(after.Stdout)
	}
	return p.result(changed || p.madeEnv != nil, argv), err
}

func (p *pipTask) result(changed bool, argv []string) module.Result {
	data := module.Fields("cmd", argv, "name", argspec.Get(p.Invocation, "name"), "version", p.Version, "state", p.State,
		"requirements", argspec.Get(p.Invocation, "requirements"), "virtualenv", nil, "stdout", p.printed.Stdout, "stderr", p.printed.Stderr)
	if p.Env != "" {
		data.Update(module.Fields("virtualenv", p.Env))
	}
	return module.Result{Changed: changed, Data: data}
}
