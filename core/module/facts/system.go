package facts

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"shevek/core/module"
	"shevek/core/module/argspec"
	"shevek/core/module/internal/strs"
	"shevek/core/python"
	"shevek/core/python/fnmatch"
	"shevek/core/python/ospath"
	"shevek/core/python/shlex"
	"shevek/core/system"
	"shevek/core/value"
)

func platformFacts(s *Collector) {
	h := s.host
	fqdn := s.fullName()
	hostname, _, _ := strings.Cut(h.Nodename, ".")
	_, domain, _ := strings.Cut(fqdn, ".")
	s.set("system", h.Sysname, "kernel", h.Release, "kernel_version", h.Version, "machine", h.Machine)
	if _, version := s.python(); version != "" {
		s.set("python_version", version)
	}
	bits := "32"
	if strings.Contains(h.Machine, "64") || h.Machine == "s390x" {
		bits = "64"
	}
	s.set("fqdn", fqdn, "hostname", hostname, "nodename", h.Nodename, "domain", domain, "userspace_bits", bits, "architecture", h.Machine)
	if h.Machine == "x86_64" {
		s.set("userspace_architecture", h.Machine)
	} else if fnmatch.Match("i[3-6]86", h.Machine) {
		s.set("architecture", "i386", "userspace_architecture", "i386")
	}
	if id := cmp.Or(s.text("/var/lib/dbus/machine-id"), s.text("/etc/machine-id")); id != "" {
		s.set("machine_id", id)
	}
}

// fullName is Python's getfqdn: the first name with a dot that the node's
// address resolves back to.
func (s *Collector) fullName() string {
	name := s.host.Nodename
	hosts := s.content("/etc/hosts")
	if s.host.Nodename == "" {
		return ""
	}
	line := hostsLine(hosts, name)
	if line == nil {
		line = strings.Fields(s.stdout("getent", "hosts", name))
	} else {
		line = hostsLine(hosts, line[0])
	}
	if len(line) < 2 {
		return name
	}
	return line[1+max(slices.IndexFunc(line[1:], func(name string) bool { return strings.Contains(name, ".") }), 0)]
}

// hostsLine returns the words of the first line of a hosts file that has word.
func hostsLine(hosts, word string) []string {
	for line := range strings.Lines(hosts) {
		line, _, _ = strings.Cut(line, "#")
		if words := strings.Fields(line); slices.ContainsFunc(words, func(w string) bool { return strings.EqualFold(w, word) }) {
			return words
		}
	}
	return nil
}

// discoveredPython finds the interpreter that Ansible would discover. With -V it exits
// before it has started up.
func (s *Collector) discoveredPython() (path, version string) {
	const usual = "/usr/bin/python3"
	for _, name := range []string{"python3.13", "python3.12", "python3.11", "python3.10", "python3.9", "python3.8", usual, "python3"} {
		path = cmp.Or(path, s.program(name))
	}
	// It is mostly the system's own, which can be asked while the search goes on.
	said := s.stdout(usual, "-V")
	link := s.file("stat", system.PathQuery{Path: usual})
	if path == "" {
		return "", ""
	} else if path != usual && path != link.Real {
		said = s.stdout(path, "-V")
	}
	return path, versionOfPython(said)
}

func versionOfPython(said string) string {
	return strings.TrimSpace(strings.TrimPrefix(said, "Python "))
}

// python returns the interpreter that the host's settings name, if it runs, or else the discovered one.
func (s *Collector) python() (path, version string) {
	path = s.t.Python
	if words := strings.Fields(path); len(words) > 1 && ospath.Base(words[0]) == "env" {
		path = words[len(words)-1]
	}
	if path == "" {
		return s.discoveredPython()
	}
	out := s.output(module.SbinCommand(path, "-V"))
	if !strings.Contains(path, "/") {
		path = s.program(path)
	}
	if !out.OK() {
		return s.discoveredPython()
	}
	return path, versionOfPython(string(out.Stdout) + string(out.Stderr)) // Python 2 says it on the second
}

func pythonFacts(s *Collector) {
	path, version := s.python()
	var major, minor, micro, serial int
	var suffix string
	if n, _ := fmt.Sscanf(version, "%d.%d.%d%s", &major, &minor, &micro, &suffix); n < 3 {
		return
	}
	letters := strings.TrimRight(suffix, "0123456789+")
	level := cmp.Or(map[string]string{"a": "alpha", "b": "beta", "rc": "candidate"}[letters], "final")
	serial, _ = strconv.Atoi(suffix[len(letters):])
	info := value.NewList(value.NewInt(major), value.NewInt(minor), value.NewInt(micro), value.Str(level), value.NewInt(serial))
	s.set("python", module.Fields("version", module.Fields("major", major, "minor", minor, "micro", micro, "releaselevel", level, "serial", serial),
		"version_info", info, "executable", path, "has_sslcontext", true, "type", "cpython"))
}

func selinuxFacts(s *Collector) {
	enforce := s.text("/sys/fs/selinux/enforce")
	policy := s.text("/sys/fs/selinux/policyvers")
	config := strs.Settings(s.text("/etc/selinux/config"), "=")
	libraries := slices.Concat(s.glob("/lib*/libselinux.so.1"), s.glob("/lib/*-linux-*/libselinux.so.1"), s.glob("/usr/lib*/libselinux.so.1"))
	status := module.Fields("status", "disabled")
	if enforce != "" {
		version, _ := strconv.Atoi(policy)
		status = module.Fields("status", "enabled", "policyvers", version, "config_mode", cmp.Or(config["SELINUX"], "unknown"),
			"mode", cmp.Or(strs.If(enforce == "1", "enforcing"), "permissive"), "type", cmp.Or(config["SELINUXTYPE"], "unknown"))
	} else if libraries == nil {
		status = module.Fields("status", "Missing selinux Python library")
	}
	s.set("selinux_python_present", libraries != nil, "selinux", status)
}

func apparmorFacts(s *Collector) {
	s.set("apparmor", module.Fields("status", cmp.Or(strs.If(s.exists("/sys/kernel/security/apparmor"), "enabled"), "disabled")))
}

func chrootFacts(s *Collector) {
	root := s.file("stat", system.PathQuery{Path: "/"})
	first := s.file("stat", system.PathQuery{Path: "/proc/1/root/."})
	jailed := root.Info.Inode != first.Info.Inode || root.Info.Dev != first.Info.Dev
	if first.Err != nil { // go by the inodes that ext, XFS and Btrfs give to their top
		jailed = !slices.Contains([]uint64{2, 128, 256}, root.Info.Inode)
	}
	name, _ := python.LookupEnv(s.process.Env, "debian_chroot")
	s.set("is_chroot", jailed || name != "")
}

func fipsFacts(s *Collector) { s.set("fips", s.text("/proc/sys/crypto/fips_enabled") == "1") }

func serviceManagerFacts(s *Collector) {
	comm := s.textsOf(FirstProcess)
	for _, pattern := range ManagerQuery().Globs {
		s.glob(pattern)
	}
	for _, name := range ManagerQuery().Programs {
		s.program(name)
	}
	if !s.waiting {
		name, _ := ServiceManager(s.t, comm) // t.lost keeps the error
		s.set("service_mgr", name)
	}
}

func systemdFacts(s *Collector) {
	version := module.SbinCommand("systemctl", "--version")
	version.If = SystemdMarker
	if lines := value.SplitLines(string(s.output(version).Stdout)); len(lines) > 1 {
		var number int
		_, _ = fmt.Sscanf(lines[0], "systemd %d", &number) // stays 0 if it is not there
		s.set("systemd", module.Fields("features", lines[1], "version", number))
	}
}

func cmdlineFacts(s *Collector) {
	words, _ := shlex.Split(s.text("/proc/cmdline"))
	last := &value.Map{}
	all := &value.Map{}
	for _, word := range words {
		key, text, hasText := strings.Cut(word, "=")
		v := value.Value(value.Bool(true))
		if hasText {
			v = value.Str(text)
		}
		last.Set(key, v)
		if earlier := argspec.Get(all, key); earlier != nil && hasText {
			v = value.NewList(append(value.Items(earlier), v)...)
		}
		all.Set(key, v)
	}
	if len(words) > 0 {
		s.set("cmdline", last, "proc_cmdline", all)
	}
}

func dateFacts(s *Collector) {
	now := s.host.Now
	utc := s.host.Now.UTC()
	zone := module.NodeZone(s.host, s.process.Env, []byte(s.content("/etc/localtime")))
	summer := now.Format("MST")
	for _, month := range []time.Month{time.January, time.July} {
		if day := time.Date(now.Year(), month, 1, 0, 0, 0, 0, zone); day.IsDST() {
			summer = day.Format("MST")
		}
	}
	week := (now.YearDay() + 6 - (int(now.Weekday())+6)%7) / 7 // counted from the first Monday
	epoch := fmt.Sprint(now.Unix())
	short := now.Format("20060102T150405")
	s.set("date_time", module.Fields("year", now.Format("2006"), "month", now.Format("01"), "weekday", now.Weekday().String(),
		"weekday_number", fmt.Sprint(int(now.Weekday())), "weeknumber", fmt.Sprintf("%02d", week), "day", now.Format("02"),
		"hour", now.Format("15"), "minute", now.Format("04"), "second", now.Format("05"), "epoch", epoch, "epoch_int", epoch,
		"date", now.Format(time.DateOnly), "time", now.Format(time.TimeOnly),
		"iso8601_micro", utc.Format("2006-01-02T15:04:05.000000Z"), "iso8601", utc.Format("2006-01-02T15:04:05Z"),
		"iso8601_basic", fmt.Sprintf("%s%06d", short, now.Nanosecond()/1e3), "iso8601_basic_short", short,
		"tz", now.Format("MST"), "tz_dst", summer, "tz_offset", now.Format("-0700")))
}

func envFacts(s *Collector) {
	env := value.NewMap(len(s.process.Env))
	for _, pair := range s.process.Env {
		name, text, _ := strings.Cut(pair, "=")
		env.Set(name, value.Str(text))
	}
	s.set("env", env)
}

func loadFacts(s *Collector) {
	var one, five, fifteen float64
	if _, err := fmt.Sscan(s.text("/proc/loadavg"), &one, &five, &fifteen); err == nil {
		s.set("loadavg", module.Fields("1m", one, "5m", five, "15m", fifteen))
	}
}

func sshKeyFacts(s *Collector) {
	for _, dir := range []string{"/etc", "/etc/openssh", "/etc/ssh"} { // the last wins
		for _, file := range s.textsOf(dir + "/ssh_host_*_key.pub") {
			kind := strings.TrimSuffix(strings.TrimPrefix(ospath.Base(file.Path), "ssh_host_"), "_key.pub")
			if words := strings.Fields(file.Data); len(words) > 1 && slices.Contains([]string{"dsa", "rsa", "ecdsa", "ed25519"}, kind) {
				s.set("ssh_host_key_"+kind+"_public", words[1], "ssh_host_key_"+kind+"_public_keytype", words[0])
			}
		}
	}
}

func userFacts(s *Collector) {
	user := s.host.User
	var name string
	for _, variable := range []string{"LOGNAME", "USER", "LNAME", "USERNAME"} {
		text, _ := python.LookupEnv(s.process.Env, variable)
		name = cmp.Or(name, text)
	}
	if name != "" && name != user.Name {
		if named := ask(s, &s.users, name, name, &s.batch.Users); named != nil {
			user = *named
		}
	}
	s.set("user_id", cmp.Or(name, user.Name), "user_uid", user.UID, "user_gid", user.GID, "user_gecos", user.Gecos,
		"user_dir", user.Home, "user_shell", user.Shell, "real_user_id", s.host.User.UID, "effective_user_id", s.host.User.UID,
		"real_group_id", s.host.GID, "effective_group_id", s.host.GID)
}

func capabilityFacts(s *Collector) {
	s.set("system_capabilities_enforced", "N/A", "system_capabilities", "N/A")
	status := strs.Settings(s.text("/proc/self/status"), ":")
	if s.program("capsh") == "" {
		return
	}
	current := "="
	ok := true // what every version of capsh says of a process that has none
	if held := status["CapPrm"] + status["CapInh"]; held == "" || strings.Trim(held, "0") != "" || s.host.User.UID == 0 {
		current, ok = strs.Settings(s.stdout("capsh", "--print"), ":")["Current"]
	}
	parts := strings.Split(current, "=")
	if current == "=ep" {
		s.set("system_capabilities_enforced", "False", "system_capabilities", []string{})
	} else if ok && len(parts) > 1 {
		s.set("system_capabilities_enforced", "True", "system_capabilities", strings.Split(strings.TrimSpace(parts[1]), ","))
	}
}
