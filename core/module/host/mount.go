package host

import (
	"cmp"
	_ "embed"
	"slices"
	"strings"

	"shevek/core/module"
	"shevek/core/module/argspec"
	"shevek/core/module/internal/fstab"
	"shevek/core/module/internal/strs"
	"shevek/core/python/ospath"
	"shevek/core/system"
	"shevek/core/value"
)

//go:embed mount.yml
var mountDoc string

// Mount is the mount module.
func Mount() module.Definition { return module.Define(mountDoc, runMount) }

type mountArgs struct {
	Path        string `arg:"path"`
	Source      string `arg:"src"`
	Type        string `arg:"fstype"`
	Options     string `arg:"opts"`
	HideOptions bool   `arg:"opts_no_log"`
	State       string `arg:"state"`
	Boot        bool   `arg:"boot"`
	Dump        string `arg:"dump"`
	Pass        string `arg:"passno"`
	Fstab       string `arg:"fstab"`
	Backup      bool   `arg:"backup"`
}

// mountTask is one run of the mount module.
type mountTask struct {
	*module.Context
	mountArgs
	data    *value.Map
	fstab   module.TextFile
	point   *system.File
	mounted *mountInfo // what is on top at the path
	bound   string     // the real path of the source, if that is on this node
	changed bool
}

func runMount(t *module.Context, a mountArgs) (module.Result, error) {
	if a.HideOptions {
		t.HideSecrets(a.Options)
	}
	m := &mountTask{Context: t, mountArgs: a}
	m.Options = cmp.Or(a.Options, "defaults")
	m.Fstab = cmp.Or(a.Fstab, fstab.DefaultPath)
	if slices.Contains(strings.Split(m.Options, ","), "noauto") {
		m.Boot = true
		t.Warnf("Ignore the 'boot' due to 'opts' contains 'noauto'.")
	} else if !a.Boot {
		m.Options += ",noauto"
	}
	m.describe()
	if err := m.readState(); err != nil {
		return module.Result{}, err
	}
	var err error
	switch a.State {
	case "present":
		_, err = m.editFstab(true)
	case "absent_from_fstab":
		_, err = m.editFstab(false)
	case "absent":
		err = m.remove()
	case "unmounted":
		err = m.unmount()
	case "remounted":
		err = m.remount()
	default:
		err = m.ensureMounted()
	}
	return module.Result{Changed: m.changed, Data: m.data}, err
}

func (m *mountTask) describe() {
	m.data = module.Fields("name", m.Path, "opts", m.Options, "dump", m.Dump, "passno", m.Pass, "fstab", m.Fstab, "boot", strs.YesNo(m.Boot), "backup_file", "")
	for _, key := range []string{"src", "fstype"} {
		if v := argspec.Get(m.Invocation, key); v != nil {
			m.data.Set(key, v)
		}
	}
}

func (m *mountTask) readState() error {
	if err := module.RefuseOption("path or source", m.Path, m.Source); err != nil {
		return err
	}
	fstab, a, err := m.ReadText(m.Fstab, system.Query{Paths: []system.PathQuery{
		module.ContentOf("/proc/self/mountinfo"), {Path: m.Path, Resolve: true}, {Path: m.Source, Resolve: true},
	}})
	if err != nil {
		return err
	}
	m.fstab = fstab
	m.point = &a.Paths[1]
	m.bound = a.Paths[2].Real
	for _, mount := range parseMountInfo(string(a.Paths[0].Data)) {
		if mount.path == cmp.Or(m.point.Real, m.Path) {
			m.mounted = &mount
		}
	}
	return nil
}

// editFstab adds or removes the entry, and returns a way to undo that.
func (m *mountTask) editFstab(present bool) (undo func() error, err error) {
	var entry fstab.Entry
	for i, field := range []string{m.Source, m.Path, m.Type, m.Options, m.Dump, m.Pass} {
		entry[i] = fstab.Escape(field)
	}
	old := strs.Lines(m.fstab.Text())
	lines := slices.DeleteFunc(slices.Clone(old), entry.About)
	if present {
		lines = entry.SetIn(old)
	}
	m.changed = !slices.Equal(old, lines)
	if !m.changed || m.Check {
		return func() error { return nil }, nil
	}
	if !m.fstab.Exists() {
		err = m.MakeDirs(ospath.Dir(m.Fstab), module.FileAttrs{}, nil)
	} else if m.Backup {
		var name string
		name, err = m.BackUp(m.Fstab, m.fstab.Followed())
		m.data.Set("backup_file", value.Str(name))
	}
	if err != nil {
		return nil, err
	}
	return func() error { return m.RewriteText(m.fstab, m.fstab.Text(), module.FileAttrs{}) }, m.RewriteText(m.fstab, strs.JoinLines(lines), module.FileAttrs{})
}

// call runs mount or umount. complaint is what it printed, if it failed.
func (m *mountTask) call(argv ...string) (complaint string, err error) {
	m.changed = true
	if m.Check {
		return "", nil
	}
	out, err := m.RunProgram(module.SbinCommand(append(argv, m.Path)...))
	if err != nil || out.OK() {
		return "", err
	}
	return cmp.Or(string(out.Stdout)+string(out.Stderr), "exit status "+value.Text(value.NewInt(out.Code))), nil
}

func (m *mountTask) mountCommand(flags ...string) module.Argv {
	argv := append(module.Argv{"mount"}, flags...)
	if m.State != "ephemeral" {
		argv.AddIf(m.Fstab != fstab.DefaultPath, "-T", m.Fstab)
		return argv
	}
	argv.Add("-t", m.Type)
	argv.AddIf(m.Options != "defaults", "-o", m.Options)
	return append(argv, m.Source)
}

func (m *mountTask) unmount() error {
	if m.mounted == nil {
		return nil
	}
	complaint, err := m.call("umount")
	if complaint != "" {
		return module.Failf("Error unmounting %s: %s", m.Path, complaint)
	}
	return err
}

func (m *mountTask) remove() error {
	if _, err := m.editFstab(false); err != nil || !m.changed || m.Check {
		return err
	}
	if err := m.unmount(); err != nil || m.point.Followed() == nil {
		return err
	}
	out, err := m.Run(module.CLocaleCommand("rmdir", m.Path))
	if err == nil && !out.OK() {
		return module.Failf("Error rmdir %s: %s", m.Path, strings.TrimSpace(string(out.Stderr)))
	}
	return err
}

// tryRemount falls back on unmounting and mounting again.
func (m *mountTask) tryRemount() (complaint string, err error) {
	withOptions := m.State == "remounted" && m.Options != "defaults"
	complaint, err = m.call(m.mountCommand("-o", "remount"+strs.If(withOptions, ","+m.Options))...)
	if complaint == "" {
		return "", err
	}
	if withOptions {
		return "", module.Failf("Options were specified with remounted, but the remount command failed. Failing in order to prevent an unexpected mount result. " +
			`Try replacing this command with a "state: unmounted" followed by a "state: mounted" using the full desired mount options instead.`)
	}
	if complaint, err = m.call("umount"); complaint != "" || err != nil {
		return complaint, err
	}
	return m.call(m.mountCommand()...)
}

func (m *mountTask) remount() error {
	complaint, err := m.tryRemount()
	if complaint != "" {
		return module.Failf("Error remounting %s: %s", m.Path, complaint)
	}
	return err
}

func (m *mountTask) ensureMounted() error {
	var made []string
	var err error
	if m.point.Followed() == nil && !m.Check {
		if made, err = m.MissingDirs(m.Path); err == nil {
			err = m.MakeDirs(m.Path, module.FileAttrs{}, nil)
		}
		if err != nil {
			return module.Failf("Error making dir %s: %s", m.Path, module.OSErrorText(err))
		}
	}
	undo := func() error { return nil }
	if m.State == "mounted" {
		if undo, err = m.editFstab(true); err != nil {
			return err
		}
	}
	var complaint string
	switch {
	case m.mounted == nil:
		complaint, err = m.call(m.mountCommand()...)
	case m.State == "ephemeral" && !m.Check && !m.sameSource():
		return module.Failf("Ephemeral mount point is already mounted with a different source than the specified one. " +
			"Failing in order to prevent an unwanted unmount or override operation. Try replacing this command with " +
			`a "state: unmounted" followed by a "state: ephemeral", or use a different destination path.`)
	case m.changed || m.State == "ephemeral":
		complaint, err = m.tryRemount()
	}
	if complaint == "" {
		return err
	}
	// An entry that does not work could keep the node from booting.
	if err := undo(); err != nil {
		return err
	}
	slices.Reverse(made)
	if made != nil {
		_, _ = m.Run(module.SbinCommand(append([]string{"rmdir"}, made...)...)) // the mount's failure is the one to report
	}
	return module.Failf("Error mounting %s: %s", m.Path, complaint)
}

func (m *mountTask) sameSource() bool {
	isBind := m.mounted.root != "/" && strings.HasSuffix(m.bound, m.mounted.root)
	return isBind || m.mounted.source == m.Source || m.mounted.source == m.bound
}

// mountInfo is a line of /proc/self/mountinfo.
type mountInfo struct{ device, root, path, source string }

func parseMountInfo(text string) (mounts []mountInfo) {
	for _, line := range strs.Lines(text) {
		if parts := strings.Split(line, " "); len(parts) >= 10 {
			mounts = append(mounts, mountInfo{parts[2], fstab.Unescape(parts[3]), fstab.Unescape(parts[4]), fstab.Unescape(parts[len(parts)-2])})
		}
	}
	return mounts
}
