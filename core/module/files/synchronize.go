package files

import (
	_ "embed"
	"path"
	"slices"
	"strconv"
	"strings"

	"shevek/core/module"
	"shevek/core/module/internal/opt"
	"shevek/core/module/internal/strs"
	"shevek/core/python/ospath"
	"shevek/core/python/shlex"
	"shevek/core/system"
)

//go:embed synchronize.yml
var synchronizeDoc string

// Synchronize is the synchronize module.
func Synchronize() module.Definition { return module.Define(synchronizeDoc, runSynchronize) }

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

func runSynchronize(t *module.Context, a rsyncArgs) (module.Result, error) {
	line, err := a.commandLine(t)
	if err != nil {
		return module.Result{}, err
	}
	line.Add("--out-format=" + shlex.Quote(changeMark+"%i %n%L"))
	line.AddIf(module.RefuseOption("path", a.Src, a.Dest) != nil, "--")
	shown := strings.Join(append(line, shlex.Quote(a.Src), shlex.Quote(a.Dest)), " ")
	var cmd system.Command
	if cmd.Argv, err = shlex.Split(shown); err != nil {
		return module.Result{}, module.Failf("Cannot read rsync_opts: %v", err)
	}
	if a.Password != "" {
		cmd.Argv = append([]string{"sshpass", "-e"}, cmd.Argv...)
		cmd.Env = []string{"SSHPASS=" + a.Password}
	}
	run := t.Run
	if t.Check {
		run = t.Probe
	}
	out, err := run(cmd)
	if err != nil {
		return module.Result{}, err
	}
	if !out.OK() {
		return module.Result{}, module.Failf("%s", out.Stderr).With("rc", out.Code, "cmd", shown)
	}
	text := strings.ToValidUTF8(strings.ReplaceAll(string(out.Stdout), changeMark, ""), "?")
	changed := strings.Contains(string(out.Stdout), changeMark)
	if len(a.LinkDest) > 0 { // rsync then lists what it leaves alone too, and Ansible goes by that
		changed = !strings.Contains(string(out.Stdout), changeMark+".")
	}
	data := module.Fields("msg", text, "rc", 0, "cmd", shown, "stdout_lines", slices.DeleteFunc(strs.Lines(text), func(line string) bool { return line == "" }))
	if t.Diff {
		data.Set("diff", module.Fields("prepared", text))
	}
	return module.Result{Changed: changed, Data: data}, nil
}

// commandLine returns all but the format of the output and the two ends, quoted as for a
// shell. As in Ansible, an item of rsync_opts may hold quotes and several words.
func (a rsyncArgs) commandLine(t *module.Context) (argv module.Argv, err error) {
	argv = (module.Argv{a.Rsync})
	if !strings.Contains(a.Rsync, "/") {
		if argv[0], err = t.FindProgram(a.Rsync); err != nil {
			return nil, err
		}
	}
	argv[0] = shlex.Quote(argv[0])
	argv.AddIf(a.DelayUpdates, "--delay-updates", "-F")
	argv.AddIf(a.Compress, "--compress")
	argv.AddIf(a.Timeout != 0, "--timeout="+strconv.Itoa(a.Timeout))
	argv.AddIf(t.Check, "--dry-run")
	argv.AddIf(a.Delete, "--delete-after")
	argv.AddIf(a.ExistingOnly, "--existing")
	argv.AddIf(a.Checksum, "--checksum")
	argv.AddIf(a.CopyLinks, "--copy-links")
	argv.AddIf(a.Archive, "--archive")
	for i, wanted := range []*bool{a.Recursive, a.Links, a.Perms, a.Times, a.Owner, a.Group} {
		name := [...]string{"recursive", "links", "perms", "times", "owner", "group"}[i]
		argv.AddIf(wanted != nil && *wanted != a.Archive, "--"+strs.If(a.Archive, "no-")+name)
	}
	argv.AddIf(a.Dirs, "--dirs")
	overSSH := func(end string) bool { return strings.Contains(end, ":") && !strings.HasPrefix(end, "rsync://") }
	if (overSSH(a.Src) || overSSH(a.Dest)) && !slices.ContainsFunc(a.Options, func(option string) bool { return strings.HasPrefix(option, "--rsh") }) {
		ssh, err := t.FindProgram("ssh")
		if err != nil {
			return nil, err
		}
		argv.Add("--rsh=" + shlex.Quote(a.remoteShell(ssh)))
	}
	argv.AddIf(a.RemoteRsync != "", "--rsync-path="+shlex.Quote(a.RemoteRsync))
	argv.Add(a.Options...)
	argv.AddIf(a.Partial, "--partial")
	argv.AddIf(len(a.LinkDest) > 0, "-H", "-vv")
	for _, dir := range a.LinkDest {
		if path.IsAbs(dir) && strings.HasPrefix(path.Dir(a.Dest)+"/", ospath.Join(path.Clean(dir), "")) {
			return nil, module.Failf("Hardlinking into a subdirectory of the source would cause recursion. %s and %s", ospath.Dir(a.Dest), a.Dest)
		}
		argv.Add("--link-dest=" + shlex.Quote(dir))
	}
	return argv, nil
}

func (a rsyncArgs) remoteShell(ssh string) string {
	argv := module.Argv{ssh}
	argv.AddIf(!a.Multiplexing, "-S", "none")
	argv.AddIf(a.PrivateKey != "", "-i", a.PrivateKey)
	argv.AddIf(a.Port != nil, "-o", "Port="+strconv.Itoa(opt.OrZero(a.Port)))
	argv.AddIf(!a.VerifyHost, "-o", "StrictHostKeyChecking=no", "-o", "UserKnownHostsFile=/dev/null")
	return strings.TrimSpace(shlex.Join(argv) + " " + a.SSHArgs)
}
