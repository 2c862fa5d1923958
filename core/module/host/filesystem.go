package host

import (
	_ "embed"
	"slices"
	"strings"

	"shevek/core/module"
	"shevek/core/system"
)

//go:embed filesystem.yml
var filesystemDoc string

// Filesystem is the filesystem module.
func Filesystem() module.Definition { return module.Define(filesystemDoc, runFilesystem) }

type filesystemArgs struct {
	Device  string `arg:"dev"`
	Type    string `arg:"fstype"`
	State   string `arg:"state"`
	Force   bool   `arg:"force"`
	Options string `arg:"opts"`
	Resize  bool   `arg:"resizefs"`
	UUID    string `arg:"uuid"`
}

// filesystemTask is one run of the filesystem module.
type filesystemTask struct {
	*module.Context
	filesystemArgs
	kind filesystemKind
	info *system.Info // of the device
}

func runFilesystem(t *module.Context, a filesystemArgs) (module.Result, error) {
	if err := module.RefuseOption("device", a.Device); err != nil {
		return module.Result{}, err
	}
	f := &filesystemTask{Context: t, filesystemArgs: a, kind: filesystemKinds()[a.Type]}
	found, err := f.identify()
	switch {
	case err != nil:
		return module.Result{}, err
	case f.info == nil && a.State == "absent":
		return module.Result{Data: module.Fields("msg", "Device "+a.Device+" not found.")}, nil
	case f.info == nil:
		return module.Result{}, module.Failf("Device %s not found.", a.Device)
	case a.State == "absent":
		if found != "" {
			_, err = f.change("wipefs", "--all", a.Device)
		}
		return module.Result{Changed: found != ""}, err
	case f.kind.name == "":
		return module.Result{}, module.Failf("Shevek's filesystem module does not make %s.", a.Type)
	case a.UUID != "" && f.kind.setUUID == nil:
		return module.Result{}, module.Failf("module does not support UUID option for this filesystem (%s) yet.", a.Type)
	}
	same := found == a.Type || found == "LVM2_member" && a.Type == "lvm"
	switch {
	case same && a.Resize:
		return f.grow()
	case same && a.UUID != "":
		return f.changeUUID()
	case same && !a.Force:
		return module.Result{}, nil
	case found != "" && !a.Force:
		return module.Result{}, module.Failf("'%s' is already used as %s, use force=true to overwrite", a.Device, found).With("rc", 0, "err", "")
	case !a.Force:
		if err := f.mustBeUnused(); err != nil {
			return module.Result{}, err
		}
	}
	return module.Result{Changed: true}, f.create()
}

// mustBeUnused fails for what blkid gives no type to, though it holds data: a disk with
// partitions, and a device with the signatures of several file systems.
func (f *filesystemTask) mustBeUnused() error {
	const ambivalent = 8
	out, err := f.Probe(module.CLocaleCommand("blkid", "-p", "-o", "value", "-s", "PTTYPE", f.Device))
	table := strings.TrimSpace(string(out.Stdout))
	switch {
	case err != nil:
		return err
	case out.Code == ambivalent:
		return module.Failf("'%s' has the signatures of several file systems, use force=true to overwrite", f.Device)
	case table == "":
		return nil
	}
	partitions, err := f.ask("partx", "--show", "--noheadings", "-", f.Device)
	if err == nil && partitions != "" {
		err = module.Failf("'%s' has partitions in a %s table, use force=true to overwrite", f.Device, table)
	}
	return err
}

// identify returns blkid's name for what is on the device, or "". A blkid that could not
// look is an error, lest the device be taken for empty.
func (f *filesystemTask) identify() (string, error) {
	const nothingFound = 2
	blkid := module.CLocaleCommand("blkid", "-c", "/dev/null", "-o", "value", "-s", "TYPE", f.Device)
	a, err := f.Prefetch(system.Query{Paths: []system.PathQuery{{Path: f.Device, Access: true}}, Programs: []string{"blkid"}, Commands: []system.Command{blkid}})
	if err != nil {
		return "", err
	}
	f.info = a.Paths[0].Followed()
	if f.info == nil {
		return "", nil
	}
	if _, err := f.FindProgram("blkid"); err != nil {
		return "", err
	}
	out := a.Commands[0]
	found := strings.TrimSpace(string(out.Stdout))
	switch {
	case !a.Paths[0].Readable:
		return "", module.Failf("Cannot read %s, so what it holds is not known. The task may need become.", f.Device)
	case !out.OK() && out.Code != nothingFound:
		return "", module.ExitFailure(blkid.Argv, out)
	case strings.ContainsAny(found, " :"):
		return "", module.Failf("This blkid, which may be BusyBox's, does not say what %s holds in a known way. Install that of util-linux.", f.Device)
	}
	return found, nil
}

// ask returns the output of a program that changes nothing.
func (f *filesystemTask) ask(argv ...string) (string, error) {
	if _, err := f.FindProgram(argv[0]); err != nil {
		return "", err
	}
	return f.MustProbe(module.CLocaleCommand(argv...))
}

// change runs a program, except in check mode, and returns its output.
func (f *filesystemTask) change(argv ...string) (string, error) {
	if f.Check {
		return "", nil
	}
	program, err := f.FindProgram(argv[0])
	if err != nil {
		return "", err
	}
	cmd := module.SbinCommand(append([]string{program}, argv[1:]...)...)
	cmd.Finish = true
	out, err := f.Run(cmd)
	if err == nil && !out.OK() {
		err = module.ExitFailure(cmd.Argv, out).With("cmd", cmd.Argv)
	}
	return string(out.Stdout), err
}

func (f *filesystemTask) create() error {
	options := strings.Fields(f.Options)
	optionsHaveUUID := slices.ContainsFunc(options, func(option string) bool {
		return slices.Contains(f.kind.uuidFlags, option) || strings.HasPrefix(option, "uuid=")
	})
	wantsUUID := f.UUID != "" && !optionsHaveUUID
	if wantsUUID && f.kind.uuidFlags != nil {
		options = append([]string{f.kind.uuidFlags[0], f.UUID}, options...)
	}
	_, err := f.change(slices.Concat(f.kind.make, options, []string{f.Device})...)
	if err == nil && wantsUUID && f.kind.uuidFlags == nil {
		_, err = f.change(f.kind.setUUID(f.UUID, f.Device)...)
	}
	return err
}

func (f *filesystemTask) changeUUID() (module.Result, error) {
	said, err := f.change(f.kind.setUUID(f.UUID, f.Device)...)
	if f.Check {
		said = "Changing " + f.kind.name + " filesystem UUID on device " + f.Device
	}
	return module.Result{Changed: true, Data: module.Fields("msg", said)}, err
}

func (f *filesystemTask) grow() (module.Result, error) {
	if f.kind.size == nil {
		return module.Result{}, module.Failf("module does not support resizing %s filesystem yet.", f.Type)
	}
	room, err := f.deviceSize()
	if err != nil {
		return module.Result{}, err
	}
	size, step, err := f.kind.size(f)
	if err != nil {
		return module.Result{}, err
	}
	if room-size < step {
		return module.Result{Data: module.Fields("msg", f.kind.name+" filesystem is using the whole device "+f.Device)}, nil
	}
	if f.Check {
		return module.Result{Changed: true, Data: module.Fields("msg", "resizing filesystem "+f.kind.name+" on device "+f.Device)}, nil
	}
	target := f.Device
	if f.kind.growsMounted {
		if target, err = f.mustBeMounted(); err != nil {
			return module.Result{}, err
		}
	}
	said, err := f.change(append(f.kind.grow, target)...)
	return module.Result{Changed: true, Data: module.Fields("msg", said)}, err
}

func (f *filesystemTask) deviceSize() (int64, error) {
	if f.info.Kind == system.KindFile {
		return f.info.Size, nil
	}
	said, err := f.ask("blockdev", "--getsize64", f.Device)
	if err != nil {
		return 0, err
	}
	return f.numberAfter(`^`, said)
}

// mountPoint returns where the device is mounted, or "".
func (f *filesystemTask) mountPoint() (string, error) {
	if _, err := f.FindProgram("findmnt"); err != nil {
		return "", err
	}
	out, err := f.Probe(module.SbinCommand("findmnt", "--mtab", "--noheadings", "--output", "TARGET", "--source", f.Device))
	first, _, _ := strings.Cut(string(out.Stdout), "\n")
	return first, err
}

func (f *filesystemTask) mustBeMounted() (string, error) {
	point, err := f.mountPoint()
	if err == nil && point == "" {
		err = module.Failf("%s needs to be mounted for %s operations", f.Device, f.kind.name)
	}
	return point, err
}
