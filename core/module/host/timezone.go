package host

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"shevek/core/module"
	"shevek/core/module/argspec"
	"shevek/core/module/internal/strs"
	"shevek/core/system"
	"shevek/core/value"
)

//go:embed timezone.yml
var timezoneDoc string

// Timezone is the timezone module.
func Timezone() module.Definition { return module.Define(timezoneDoc, runTimezone) }

type timezoneArgs struct {
	Name    string `arg:"name"`
	HWClock string `arg:"hwclock"`
}

const (
	zoneinfo  = "/usr/share/zoneinfo/"
	localtime = "/etc/localtime"
)

// zoneTask is one run of the timezone module.
type zoneTask struct {
	*module.Context
	timezoneArgs
	log []string // of what was done

	systemd bool
	debian  bool
	local   *system.File
	// Without systemd, the files that name the zone and the hardware clock's time.
	config, clock module.TextFile
}

func runTimezone(t *module.Context, a timezoneArgs) (module.Result, error) {
	z := &zoneTask{Context: t, timezoneArgs: a}
	before, err := z.readState()
	if err != nil {
		return module.Result{}, err
	}
	wanted := &value.Map{}
	for _, key := range before.Names() {
		wanted.Set(key, argspec.Get(t.Invocation, key))
	}
	res := module.Result{Changed: !value.Equal(before, wanted), Data: module.Fields("diff", module.Fields("before", before, "after", wanted))}
	if !res.Changed || t.Check {
		return res, nil
	}
	if a.Name != argspec.Text(before, "name") {
		err = z.setZone()
	}
	if err == nil && a.HWClock != argspec.Text(before, "hwclock") {
		err = z.setClock()
	}
	if err != nil {
		return module.Result{}, err
	}
	after, err := z.readState()
	if err == nil && !value.Equal(after, wanted) {
		err = z.abort("still not desired state, though changes have made - planned: " + value.Repr(wanted) + ", after: " + value.Repr(after))
	}
	res.Data.Set("msg", value.Str(strings.Join(z.log, "\n")))
	return res, err
}

func (z *zoneTask) abort(reason string) error {
	return module.Failf("Error message:\n%s%s", reason, strs.If(z.log != nil, "\nOther message(s):\n"+strings.Join(z.log, "\n")))
}

// readState returns the present values of the options that the task has.
func (z *zoneTask) readState() (*value.Map, error) {
	summed := func(path string) system.PathQuery { return system.PathQuery{Path: path, Sum: "sha1"} }
	a, err := z.Prefetch(system.Query{
		Paths: []system.PathQuery{
			summed(zoneinfo + z.Name), summed(localtime), module.ContentOf("/etc/default/rcS"), module.ContentOf("/etc/timezone"),
			module.ContentOf("/etc/sysconfig/clock"), module.ContentOf("/etc/conf.d/hwclock"), module.ContentOf("/etc/adjtime"),
		},
		Globs: []string{"/etc/alpine-release"}, Programs: []string{"dpkg-reconfigure"}, Commands: []system.Command{module.CLocaleCommand("timedatectl", "status")},
	})
	if err != nil {
		return nil, err
	}
	if z.Name != "" && a.Paths[0].Sum == "" {
		return nil, z.abort(`given timezone "` + z.Name + `" is not available`)
	}
	z.systemd = a.Commands[0].OK()
	z.debian = a.Programs[0] != ""
	z.local = &a.Paths[1]
	z.config = module.TextFile{Path: "/etc/timezone", File: &a.Paths[3]}
	name := strings.TrimSpace(z.config.Text())
	z.clock = (module.TextFile{Path: "/etc/default/rcS", File: &a.Paths[2]})
	if len(a.Globs[0]) > 0 {
		z.clock = module.TextFile{Path: "/etc/conf.d/hwclock", File: &a.Paths[5]}
	} else if !z.debian {
		z.config = module.TextFile{Path: "/etc/sysconfig/clock", File: &a.Paths[4]}
		z.clock = z.config
		name = strs.Settings(z.config.Text(), "=")[z.zoneKey()]
	}
	clock := "n/a"
	if utc, ok := value.ParseBool(value.Str(strs.Settings(z.clock.Text(), "=")["UTC"])); ok {
		clock = clockKind(!utc)
	}
	if clock == z.HWClock { // hwclock's own file has the last word
		clock = clockKind(slices.Contains(strings.Fields(string(a.Paths[6].Data)), "LOCAL"))
	}
	status := strs.Settings(string(a.Commands[0].Stdout), ":")
	if z.systemd {
		name = strs.First(strings.Fields(status["Time zone"]))
		clock = clockKind(status["RTC in local TZ"] == "yes")
	} else if _, linked, ok := strings.Cut(z.local.Link, "/zoneinfo/"); name == z.Name && ok {
		name = linked // what the C library goes by
	} else if name == "" || name == z.Name && z.local.Sum != a.Paths[0].Sum {
		name = "n/a"
	}
	now := &value.Map{}
	if z.HWClock != "" {
		now.Set("hwclock", value.Str(clock))
	}
	if z.Name != "" {
		now.Set("name", value.Str(name))
	}
	return now, nil
}

func clockKind(local bool) string {
	if local {
		return "local"
	}
	return "UTC"
}

// zoneKey is the variable of /etc/sysconfig/clock: SUSE's, or Red Hat's.
func (z *zoneTask) zoneKey() string {
	return strs.If(strings.Contains(z.config.Text(), "TIMEZONE"), "TIME") + "ZONE"
}

func (z *zoneTask) execute(logged bool, argv ...string) (err error) {
	if argv[0], err = z.FindProgram(argv[0]); err != nil {
		return err
	}
	if _, err = z.MustRun(module.CLocaleCommand(argv...)); err == nil && logged {
		z.log = append(z.log, "executed `"+strings.Join(argv, " ")+"`")
	}
	return err
}

func (z *zoneTask) setClock() error {
	local := z.HWClock == "local"
	if z.systemd {
		return z.execute(true, "timedatectl", "set-local-rtc", strs.YesNo(local))
	}
	if err := z.setLine(z.clock.Path, "UTC", "UTC="+strs.YesNo(!local)); err != nil {
		return err
	}
	return z.execute(true, "hwclock", "--systohc", "--"+strings.ToLower(z.HWClock)+strs.If(local, "time"))
}

// setLine puts a line in a file, in place of those that start with prefix.
func (z *zoneTask) setLine(path, prefix, line string) error {
	file, _, err := z.ReadText(path, system.Query{})
	if err != nil {
		return err
	}
	old := strs.Lines(file.Text())
	kept := slices.DeleteFunc(slices.Clone(old), func(line string) bool { return strings.HasPrefix(line, prefix) })
	z.log = append(z.log, fmt.Sprintf("Added 1 line and deleted %d line(s) on %s", len(old)-len(kept), path))
	return z.RewriteText(file, strs.JoinLines(append(kept, line)), module.FileAttrs{})
}

func (z *zoneTask) setZone() error {
	if z.systemd {
		return z.execute(true, "timedatectl", "set-timezone", z.Name)
	}
	prefix := ""
	line := z.Name
	if z.config.Path != "/etc/timezone" {
		prefix = z.zoneKey()
		line = z.zoneKey() + `="` + z.Name + `"`
	}
	if err := z.setLine(z.config.Path, prefix, line); err != nil {
		return err
	}
	if !z.debian && z.local.Err == nil && !module.IsLink(z.local) {
		return z.ReplaceFile(&module.Replacement{Dest: localtime, Old: &z.local.Info, From: zoneinfo + z.Name})
	}
	temp := z.TempName(localtime)
	if err := z.Write(system.Symlink{Path: temp, To: zoneinfo + z.Name}, system.Rename{From: temp, Path: localtime}); err != nil || !z.debian {
		return err
	}
	return z.execute(false, "dpkg-reconfigure", "--frontend", "noninteractive", "tzdata")
}
