package module

import (
	"slices"
	"strconv"
	"strings"

	"shevek/core/python/ospath"
	"shevek/core/python/shlex"
	"shevek/core/system"
)

// rsyncArgs is the options of synchronize, once its action has said where the two ends are.
type rsyncArgs struct {
	Src          string   `arg:"src"`
	Dest         string   `arg:"dest"`
	Port         *int     `arg:"dest_port"`
	PrivateKey   string   `arg:"private_key"`
	RemoteRsync  string   `arg:"rsync_path"`
	Options      []string `arg:"rsync_opts"`
	Timeout      int      `arg:"rsync_timeout"`
	LinkDest     []string `arg:"link_dest"`
	Archive      bool     `arg:"archive"`
	Checksum     bool     `arg:"checksum"`
	Compress     bool     `arg:"compress"`
	CopyLinks    bool     `arg:"copy_links"`
	DelayUpdates bool     `arg:"delay_updates"`
	Delete       bool     `arg:"delete"`
	Dirs         bool     `arg:"dirs"`
	ExistingOnly bool     `arg:"existing_only"`
	Partial      bool     `arg:"partial"`
	VerifyHost   bool     `arg:"verify_host"`
	Multiplexing bool     `arg:"ssh_connection_multiplexing"`
	Recursive    *bool    `arg:"recursive"`
	Links        *bool    `arg:"links"`
	Perms        *bool    `arg:"perms"`
	Times        *bool    `arg:"times"`
	Owner        *bool    `arg:"owner"`
	Group        *bool    `arg:"group"`
	Rsync        string   `arg:"_local_rsync_path"`
	Password     string   `arg:"_local_rsync_password"`
	SSHArgs      string   `arg:"_ssh_args"`
}

// changeMark starts each line of rsync's that tells of a change.
const changeMark = "<<CHANGED>>"

func runSynchronize(t *task, a rsyncArgs) (Result, error) {
	line, err := a.commandLine(t)
	if err != nil {
		return Result{}, err
	}
	line.add("--out-format=" + shlex.Quote(changeMark+"%i %n%L"))
	line.addIf(refuseOption("path", a.Src, a.Dest) != nil, "--")
	shown := strings.Join(append(line, shlex.Quote(a.Src), shlex.Quote(a.Dest)), " ")
	var cmd system.Command
	if cmd.Argv, err = shlex.Split(shown); err != nil {
		return Result{}, failf("Cannot read rsync_opts: %v", err)
	}
	if a.Password != "" {
		cmd.Argv, cmd.Env = append([]string{"sshpass", "-e"}, cmd.Argv...), []string{"SSHPASS=" + a.Password}
	}
	run := t.run
	if t.Check {
		run = t.probe
	}
	out, err := run(cmd)
	if err != nil {
		return Result{}, err
	}
	if !out.OK() {
		return Result{}, failf("%s", out.Stderr).with("rc", out.Code, "cmd", shown)
	}
	text := strings.ToValidUTF8(strings.ReplaceAll(string(out.Stdout), changeMark, ""), "?")
	changed := strings.Contains(string(out.Stdout), changeMark)
	if len(a.LinkDest) > 0 { // rsync then lists what it leaves alone too, and Ansible goes by that
		changed = !strings.Contains(string(out.Stdout), changeMark+".")
	}
	data := fields("msg", text, "rc", 0, "cmd", shown, "stdout_lines", slices.DeleteFunc(linesOf(text), func(line string) bool { return line == "" }))
	if t.Diff {
		data.Set("diff", fields("prepared", text))
	}
	return Result{Changed: changed, Data: data}, nil
}

// commandLine returns all but the format of the output and the two ends, quoted as for a
// shell. As in Ansible, an item of rsync_opts may hold quotes and several words.
func (a rsyncArgs) commandLine(t *task) (argv words, err error) {
	if argv = (words{a.Rsync}); !strings.Contains(a.Rsync, "/") {
		if argv[0], err = t.tool(a.Rsync); err != nil {
			return nil, err
		}
	}
	argv[0] = shlex.Quote(argv[0])
	argv.addIf(a.DelayUpdates, "--delay-updates", "-F")
	argv.addIf(a.Compress, "--compress")
	argv.addIf(a.Timeout != 0, "--timeout="+strconv.Itoa(a.Timeout))
	argv.addIf(t.Check, "--dry-run")
	argv.addIf(a.Delete, "--delete-after")
	argv.addIf(a.ExistingOnly, "--existing")
	argv.addIf(a.Checksum, "--checksum")
	argv.addIf(a.CopyLinks, "--copy-links")
	argv.addIf(a.Archive, "--archive")
	for i, wanted := range []*bool{a.Recursive, a.Links, a.Perms, a.Times, a.Owner, a.Group} {
		name := [...]string{"recursive", "links", "perms", "times", "owner", "group"}[i]
		argv.addIf(wanted != nil && *wanted != a.Archive, "--"+flagIf(a.Archive, "no-")+name)
	}
	argv.addIf(a.Dirs, "--dirs")
	overSSH := func(end string) bool { return strings.Contains(end, ":") && !strings.HasPrefix(end, "rsync://") }
	if (overSSH(a.Src) || overSSH(a.Dest)) && !slices.ContainsFunc(a.Options, func(option string) bool { return strings.HasPrefix(option, "--rsh") }) {
		ssh, err := t.tool("ssh")
		if err != nil {
			return nil, err
		}
		argv.add("--rsh=" + shlex.Quote(a.remoteShell(ssh)))
	}
	argv.addIf(a.RemoteRsync != "", "--rsync-path="+shlex.Quote(a.RemoteRsync))
	argv.add(a.Options...)
	argv.addIf(a.Partial, "--partial")
	argv.addIf(len(a.LinkDest) > 0, "-H", "-vv")
	for _, dir := range a.LinkDest {
		if strings.HasPrefix(ospath.Join(dir, ""), ospath.Join(a.Dest, "")) {
			return nil, failf("Hardlinking into a subdirectory of the source would cause recursion. %s and %s", ospath.Dir(a.Dest), a.Dest)
		}
		argv.add("--link-dest=" + shlex.Quote(dir))
	}
	return argv, nil
}

func (a rsyncArgs) remoteShell(ssh string) string {
	argv := words{ssh}
	argv.addIf(!a.Multiplexing, "-S", "none")
	argv.addIf(a.PrivateKey != "", "-i", a.PrivateKey)
	argv.addIf(a.Port != nil, "-o", "Port="+strconv.Itoa(orZero(a.Port)))
	argv.addIf(!a.VerifyHost, "-o", "StrictHostKeyChecking=no", "-o", "UserKnownHostsFile=/dev/null")
	return strings.TrimSpace(shlex.Join(argv) + " " + a.SSHArgs)
}
