package machine

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
)

func configPrograms() toolbox {
	return toolbox{
		"crontab": {run: gnu("u:lr", runCrontab)}, "locale": {run: gnu("a", runLocale)},
		"locale-gen":          {dir: sbin, where: onFamily(Debian), run: gnu("", runLocaleGen)},
		"update-alternatives": {run: gnu(" display install remove set auto list slave quiet", exclusive(runAlternatives))},
		"hwclock": {dir: sbin, run: gnu(" systohc utc localtime", func(_ context.Context, p Process, o options) int {
			if !o.flag("systohc") {
				return p.notModelled()
			}
			return p.setClock(o.flag("localtime"))
		})},
	}
}

const (
	zoneinfo = "/usr/share/zoneinfo/"
	zones    = `/ UTC GMT Etc/ UTC GMT Africa/ Cairo Johannesburg Lagos Nairobi America/ Anchorage Bogota Chicago Denver Halifax Lima Los_Angeles
		Mexico_City New_York Phoenix Santiago Sao_Paulo Toronto Vancouver Asia/ Bangkok Dhaka Dubai Hong_Kong Jakarta Jerusalem Karachi Kolkata Manila
		Seoul Shanghai Singapore Taipei Tehran Tokyo Australia/ Brisbane Melbourne Perth Sydney Europe/ Amsterdam Athens Berlin Brussels Copenhagen Dublin
		Helsinki Istanbul Kyiv Lisbon London Madrid Moscow Oslo Paris Prague Rome Stockholm Vienna Warsaw Zurich Pacific/ Auckland Honolulu`
	locales    = "cs_CZ da_DK de_CH de_DE en_AU en_CA en_GB en_US es_ES fi_FI fr_CA fr_FR it_IT ja_JP ko_KR nb_NO nl_NL pl_PL pt_BR pt_PT ru_RU sv_SE tr_TR uk_UA zh_CN zh_TW"
	localeFile = "/usr/lib/locale/locale-archive"
)

// addConfiguration makes the files and folders that modules expect of any host.
func (m *Machine) addConfiguration() error {
	files, area := kernelFiles(m.uname().Release), ""
	for word := range strings.FieldsSeq(zones) {
		if strings.HasSuffix(word, "/") {
			area = strings.TrimPrefix(word, "/")
		} else {
			files[zoneinfo+area+word] = "simulated " + area + word + "\n"
		}
	}
	files["/etc/security/limits.conf"], files["/etc/environment"] = "", ""
	dirs := "cron.d logrotate.d modprobe.d modules-load.d pam.d profile.d security/limits.d ssh/sshd_config.d ssl/certs ssl/private sysctl.d systemd/system "
	switch m.spec.Distribution.Family {
	case Debian:
		dirs += "apt/apt.conf.d apt/keyrings apt/preferences.d apt/sources.list.d apt/trusted.gpg.d default"
		supported := strings.ReplaceAll(locales+" ", " ", ".UTF-8 UTF-8\n")
		files["/usr/share/i18n/SUPPORTED"], files["/etc/timezone"] = supported, "Etc/UTC\n"
		files["/etc/locale.gen"] = joinLines(collect(splitLines(supported), func(line string) string { return "# " + line }))
	case RedHat:
		dirs += "sysconfig yum.repos.d"
	}
	errs := []error{m.addAccountFiles(), m.mkdirAll("/usr/lib/systemd/system"), m.root.Symlink(zoneinfo+"Etc/UTC", "/etc/localtime")}
	for dir := range strings.FieldsSeq(dirs) {
		errs = append(errs, m.mkdirAll("/etc/"+dir))
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		errs = append(errs, m.WriteFile(name, files[name], 0o644))
	}
	return errors.Join(errs...)
}

func (p Process) setClock(local bool) int {
	return p.save("/etc/adjtime", "0.0 0 0\n0\n"+pick(local, "LOCAL\n", "UTC\n"))
}

func runLocale(_ context.Context, p Process, o options) int {
	if !o.has('a') {
		return p.notModelled()
	}
	return p.print("C\nC.utf8\nPOSIX\n" + p.machine.text(localeFile))
}

func runLocaleGen(_ context.Context, p Process, o options) int {
	names := o.operands
	for _, row := range p.machine.rows("/etc/locale.gen", "", 1) {
		if row[0] != "" && row[0][0] != '#' {
			names = append(names, row[0])
		}
	}
	return p.save(localeFile, strings.ReplaceAll(joinLines(names), ".UTF-8", ".utf8"))
}

// runCrontab keeps and checks the tables. No job ever runs.
func runCrontab(_ context.Context, p Process, o options) int {
	m := p.machine
	user := m.user(cmp.Or(o.value('u'), strconv.Itoa(p.fs.UID)))
	if user == nil {
		return p.failf(1, " user `%s' unknown", o.value('u'))
	} else if user.UID != p.fs.UID && p.fs.UID != 0 {
		return p.complain(1, "must be privileged to use -u")
	}
	file := "/var/spool/cron/" + pick(m.spec.Distribution.Family == RedHat, "", "crontabs/") + user.Name
	switch {
	case (o.has('l') || o.has('r')) && !m.exists(file):
		return p.complain(1, "no crontab for %s", user.Name)
	case o.has('l'):
		return p.print(m.text(file))
	case o.has('r'):
		return p.check(m.root.Remove(file))
	}
	source, _ := o.verb()
	text, err := p.input(source)
	for n, line := range splitLines(text) {
		if fault := cronFault(strings.Fields(line)); fault != "" {
			return p.complain(1, "\"%s\":%d: bad %s\nerrors in crontab file, can't install.", source, n, fault)
		}
	}
	if err != nil {
		return p.check(err)
	}
	return p.check(cmp.Or(m.WriteFile(file, text, 0o600), m.root.Chown(file, user.UID, -1)))
}

// cronFault returns the part of a line that cron would refuse, or "".
func cronFault(words []string) string {
	if len(words) == 0 || strings.ContainsAny(words[0][:1], "#@") || strings.Contains(words[0], "=") || len(words) > 1 && words[1][0] == '=' {
		return ""
	}
	for i, field := range []struct {
		name      string
		low, high int
		words     string
	}{
		{"minute", 0, 59, ""}, {"hour", 0, 23, ""}, {"day-of-month", 1, 31, ""},
		{"month", 1, 12, "jan feb mar apr may jun jul aug sep oct nov dec"}, {"day-of-week", 0, 7, "sun mon tue wed thu fri sat"},
	} {
		if i >= len(words) {
			return field.name
		}
		for item := range strings.SplitSeq(strings.ReplaceAll(words[i], "-", ","), ",") {
			item, _, _ = strings.Cut(item, "/")
			if !oneOf(strings.ToLower(item), "* "+field.words) && (!isID(item) || number(item) < field.low || number(item) > field.high) {
				return field.name
			}
		}
	}
	return pick(len(words) < 6, "command", "")
}

// runAlternatives keeps a file for each group: its mode and link, and then a row for each
// choice with its path, its priority, and the link, name and path of each follower.
func runAlternatives(_ context.Context, p Process, o options) int {
	args, link := o.operands, ""
	if o.flag("install") && len(args) >= 4 && len(args)%3 == 1 {
		link, args = args[0], args[1:]
	} else if o.flag("install") || len(o.long) == 0 || len(args) != pick(o.flag("set") || o.flag("remove"), 2, 1) {
		return p.notModelled()
	}
	name := path.Base(args[0])
	file := "/var/lib/alternatives/" + name
	rows := p.machine.rows(file, "\t", 2)
	if rows == nil && link == "" {
		return pick(o.flag("remove"), func() int { return 0 }, func() int { return p.failf(2, "error: no alternatives for %s", name) })()
	} else if rows == nil {
		rows = [][]string{{"auto", link}}
	}
	head, choices := rows[0], rows[1:]
	current, _ := p.fs.Readlink("/etc/alternatives/" + name)
	switch {
	case o.flag("display") || o.flag("list"):
		return p.showAlternatives(name, current, rows, o.flag("list"))
	case o.flag("install") && !path.IsAbs(link):
		return p.failf(2, "error: alternative link is not absolute as it should be: %s", link)
	case o.flag("install") && !p.machine.exists(args[1]):
		return p.failf(2, "error: alternative path %s doesn't exist", args[1])
	case o.flag("set") && rowWith(choices, 0, args[1]) < 0:
		return p.failf(2, "error: alternative %s for %s not registered; not setting", args[1], name)
	}
	err := p.linkAlternative(name, head[1], choices, current, false)
	switch {
	case o.flag("install"):
		head[1], choices = link, append(slices.DeleteFunc(choices, named(args[1])), args[1:])
	case o.flag("remove"):
		choices = slices.DeleteFunc(choices, named(args[1]))
	case o.flag("set"):
		head[0], current = "manual", args[1]
	default:
		head[0] = "auto"
	}
	if len(choices) == 0 {
		return p.check(cmp.Or(err, p.fs.Remove(file)))
	}
	slices.SortFunc(choices, slices.Compare)
	if at := rowWith(choices, 0, current); head[0] == "auto" || at < 0 {
		best := slices.MaxFunc(choices, func(a, b []string) int { return number(a[1]) - number(b[1]) })
		head[0], current = "auto", pick(at >= 0 && choices[max(at, 0)][1] == best[1], current, best[0])
	}
	return 2 * (p.check(cmp.Or(err, p.linkAlternative(name, head[1], choices, current, true))) | p.save(file, joinRows(append([][]string{head}, choices...), "\t")))
}

// linkAlternative makes or removes the links of one choice.
func (p Process) linkAlternative(name, link string, choices [][]string, chosen string, present bool) (err error) {
	at := rowWith(choices, 0, chosen)
	if at < 0 {
		return nil
	}
	for f := range slices.Chunk(append([]string{link, name, chosen}, choices[at][2:]...), 3) {
		middle := "/etc/alternatives/" + f[1]
		err = cmp.Or(err, p.relink(pick(present, f[2], ""), middle), p.relink(pick(present, middle, ""), f[0]))
	}
	return err
}

func (p Process) showAlternatives(name, current string, rows [][]string, pathsOnly bool) int {
	links, list := "", ""
	for _, choice := range rows[1:] {
		list += choice[0] + pick(pathsOnly, "", " - priority "+choice[1]) + "\n"
		for f := range slices.Chunk(pick(pathsOnly, nil, choice[2:]), 3) {
			links, list = links+"  slave "+f[1]+" is "+f[0]+"\n", list+"  slave "+f[1]+": "+f[2]+"\n"
		}
	}
	if !pathsOnly {
		p.printf("%s - %s mode\n  link currently points to %s\n  link %[1]s is %[4]s\n%s", name, rows[0][0], current, rows[0][1], links)
	}
	return p.print(list)
}
