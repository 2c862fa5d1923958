package module

import (
	"fmt"
	"slices"
	"strings"

	"shevek/core/system"
	"shevek/core/value"
)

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
	*task
	timezoneArgs
	log []string // of what was done

	systemd bool
	debian  bool
	local   *system.File
	// Without systemd, the files that name the zone and the hardware clock's time.
	config, clock textFile
}

func runTimezone(t *task, a timezoneArgs) (Result, error) {
	z := &zoneTask{task: t, timezoneArgs: a}
	before, err := z.survey()
	if err != nil {
		return Result{}, err
	}
	wanted := &value.Map{}
	for _, key := range before.Names() {
		wanted.Set(key, get(t.invocation, key))
	}
	res := Result{Changed: !value.Equal(before, wanted), Data: fields("diff", fields("before", before, "after", wanted))}
	if !res.Changed || t.Check {
		return res, nil
	}
	if a.Name != textAt(before, "name") {
		err = z.setZone()
	}
	if err == nil && a.HWClock != textAt(before, "hwclock") {
		err = z.setClock()
	}
	if err != nil {
		return Result{}, err
	}
	after, err := z.survey()
	if err == nil && !value.Equal(after, wanted) {
		err = z.abort("still not desired state, though changes have made - planned: " + value.Repr(wanted) + ", after: " + value.Repr(after))
	}
	res.Data.Set("msg", value.Str(strings.Join(z.log, "\n")))
	return res, err
}

func (z *zoneTask) abort(reason string) error {
	return failf("Error message:\n%s%s", reason, flagIf(z.log != nil, "\nOther message(s):\n"+strings.Join(z.log, "\n")))
}

// survey returns the present values of the options that the task has.
func (z *zoneTask) survey() (*value.Map, error) {
	summed := func(path string) system.PathQuery { return system.PathQuery{Path: path, Sum: "sha1"} }
	a, err := z.prefetch(system.Query{
		Paths: []system.PathQuery{
			summed(zoneinfo + z.Name), summed(localtime), contentOf("/etc/default/rcS"), contentOf("/etc/timezone"),
			contentOf("/etc/sysconfig/clock"), contentOf("/etc/conf.d/hwclock"), contentOf("/etc/adjtime"),
		},
		Globs: []string{"/etc/alpine-release"}, Programs: []string{"dpkg-reconfigure"}, Commands: []system.Command{plain("timedatectl", "status")},
	})
	if err != nil {
		return nil, err
	}
	if z.Name != "" && a.Paths[0].Sum == "" {
		return nil, z.abort(`given timezone "` + z.Name + `" is not available`)
	}
	z.systemd, z.debian, z.local, z.config = a.Commands[0].OK(), a.Programs[0] != "", &a.Paths[1], textFile{"/etc/timezone", &a.Paths[3]}
	name := strings.TrimSpace(z.config.text())
	if z.clock = (textFile{"/etc/default/rcS", &a.Paths[2]}); len(a.Globs[0]) > 0 {
		z.clock = textFile{"/etc/conf.d/hwclock", &a.Paths[5]}
	} else if !z.debian {
		z.config = textFile{"/etc/sysconfig/clock", &a.Paths[4]}
		z.clock, name = z.config, settings(z.config.text(), "=")[z.zoneKey()]
	}
	clock := "n/a"
	if utc, ok := value.ParseBool(value.Str(settings(z.clock.text(), "=")["UTC"])); ok {
		clock = clockKind(!utc)
	}
	if clock == z.HWClock { // hwclock's own file has the last word
		clock = clockKind(slices.Contains(strings.Fields(string(a.Paths[6].Data)), "LOCAL"))
	}
	if status := settings(string(a.Commands[0].Stdout), ":"); z.systemd {
		name, clock = firstOf(strings.Fields(status["Time zone"])), clockKind(status["RTC in local TZ"] == "yes")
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
	return flagIf(strings.Contains(z.config.text(), "TIMEZONE"), "TIME") + "ZONE"
}

func (z *zoneTask) execute(logged bool, argv ...string) (err error) {
	if argv[0], err = z.tool(argv[0]); err != nil {
		return err
	}
	if _, err = z.mustRun(plain(argv...)); err == nil && logged {
		z.log = append(z.log, "executed `"+strings.Join(argv, " ")+"`")
	}
	return err
}

func (z *zoneTask) setClock() error {
	local := z.HWClock == "local"
	if z.systemd {
		return z.execute(true, "timedatectl", "set-local-rtc", yesOrNo(local))
	}
	if err := z.setLine(z.clock.path, "UTC", "UTC="+yesOrNo(!local)); err != nil {
		return err
	}
	return z.execute(true, "hwclock", "--systohc", "--"+strings.ToLower(z.HWClock)+flagIf(local, "time"))
}

// setLine puts a line in a file, in place of those that start with prefix.
func (z *zoneTask) setLine(path, prefix, line string) error {
	file, _, err := z.readText(path, system.Query{})
	if err != nil {
		return err
	}
	old := linesOf(file.text())
	kept := slices.DeleteFunc(slices.Clone(old), func(line string) bool { return strings.HasPrefix(line, prefix) })
	z.log = append(z.log, fmt.Sprintf("Added 1 line and deleted %d line(s) on %s", len(old)-len(kept), path))
	return z.rewrite(file, unlines(append(kept, line)), fileAttrs{})
}

func (z *zoneTask) setZone() error {
	if z.systemd {
		return z.execute(true, "timedatectl", "set-timezone", z.Name)
	}
	prefix, line := "", z.Name
	if z.config.path != "/etc/timezone" {
		prefix, line = z.zoneKey(), z.zoneKey()+`="`+z.Name+`"`
	}
	if err := z.setLine(z.config.path, prefix, line); err != nil {
		return err
	}
	if !z.debian && z.local.Err == nil && !isLink(z.local) {
		return z.replace(&replacement{dest: localtime, old: &z.local.Info, from: zoneinfo + z.Name})
	}
	temp := z.tempName(localtime)
	if err := z.write(system.Symlink{Path: temp, To: zoneinfo + z.Name}, system.Rename{From: temp, Path: localtime}); err != nil || !z.debian {
		return err
	}
	return z.execute(false, "dpkg-reconfigure", "--frontend", "noninteractive", "tzdata")
}
