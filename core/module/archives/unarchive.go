package archives

import (
	_ "embed"
	"path"
	"slices"
	"strings"

	"shevek/core/module"
	"shevek/core/python/ospath"
	"shevek/core/system"
	"shevek/core/value"
)

//go:embed unarchive.yml
var unarchiveDoc string

// Unarchive is the unarchive module.
func Unarchive() module.Definition { return module.Define(unarchiveDoc, runUnarchive) }

type unarchiveArgs struct {
	Src           string   `arg:"src"`
	Dest          string   `arg:"dest"`
	Creates       string   `arg:"creates"`
	ListFiles     bool     `arg:"list_files"`
	KeepNewer     bool     `arg:"keep_newer"`
	Exclude       []string `arg:"exclude"`
	Include       []string `arg:"include"`
	ExtraOpts     []string `arg:"extra_opts"`
	ValidateCerts bool     `arg:"validate_certs"`
	module.FileAttrs
}

// unpacking is one run of the unarchive module.
type unpacking struct {
	*module.Context
	unarchiveArgs
	archive, into string // absolute
	realInto      string
	node          system.Answer // who the call runs as, and where
}

// unpacker is a kind of archive.
type unpacker interface {
	handler() string
	// members returns the names of what would be unpacked.
	members() []string
	// compare tells whether anything differs from the archive, and perhaps what.
	compare() (differs bool, report string, err error)
	command() system.Command
}

func runUnarchive(t *module.Context, a unarchiveArgs) (module.Result, error) {
	u := &unpacking{Context: t, unarchiveArgs: a}
	var err error
	if u.node, err = t.Read(system.Query{Paths: []system.PathQuery{{Path: a.Creates}, {Path: a.Dest, Resolve: true}}, Process: true, Host: true}); err != nil {
		return module.Result{}, err
	}
	switch {
	case u.node.Paths[0].Followed() != nil:
		return module.Result{Skipped: true, Data: module.Fields("msg", "skipped, since "+a.Creates+" exists")}, nil
	case !module.IsDir(&u.node.Paths[1]):
		return module.Result{}, module.Failf("dest '%s' must be an existing dir", a.Dest)
	}
	u.into = a.Dest
	u.realInto = u.node.Paths[1].Real
	if !path.IsAbs(a.Dest) {
		u.into = path.Join(u.node.Process.Dir, a.Dest)
		t.Warnf("Relative destination path '%s' was resolved to absolute path '%s'.", a.Dest, u.into)
	}
	kind, err := u.openArchive()
	if err != nil {
		return module.Result{}, err
	}
	if _, isTar := kind.(*tarArchive); isTar && t.Check {
		return module.Result{Skipped: true, Data: module.Fields("msg", "remote module ("+t.Name+") does not support check mode when using gtar")}, nil
	}
	return u.unpack(kind)
}

// fetchArchive returns where the archive is on the node, having brought it there if need be.
func (u *unpacking) fetchArchive() (string, error) {
	switch {
	case u.Upload != nil:
		return u.SaveScratch("source", u.CheckedOpener(u.Upload.Open, u.Upload.SHA1, &module.Sums{}))
	case !strings.Contains(u.Src, "://"):
		return path.Clean(ospath.Join(u.node.Process.Dir, u.Src)), nil
	}
	return u.DownloadURL(u.Src, u.ValidateCerts)
}

func (u *unpacking) openArchive() (_ unpacker, err error) {
	if u.archive, err = u.fetchArchive(); err != nil {
		return nil, err
	}
	file, err := u.Inspect(system.PathQuery{Path: u.archive, Content: true, Length: 2})
	switch {
	case err != nil:
		return nil, err
	case file.Followed() == nil:
		return nil, module.Failf("Source '%s' does not exist", u.Src)
	case file.ReadErr != nil:
		return nil, module.Failf("Source '%s' not readable", u.Src)
	case file.Followed().Size == 0:
		return nil, module.Failf("Invalid archive '%s', the file is 0 bytes", u.archive)
	}
	magic := string(file.Data)
	file.Data = nil
	attempts := []func() (unpacker, error){
		func() (unpacker, error) { return u.openTar(magic == "\x1f\x8b") },
		func() (unpacker, error) { return u.openZip(file) },
	}
	if magic == "PK" {
		slices.Reverse(attempts)
	}
	var reasons []string
	for _, attempt := range attempts {
		kind, err := attempt()
		if err == nil || u.Fatal != nil {
			return kind, u.Fatal
		}
		reasons = append(reasons, err.Error())
	}
	return nil, module.Failf("Failed to find handler for \"%s\". Make sure the required command to extract the file is installed.\n%s", u.archive, strings.Join(reasons, "\n"))
}

func (u *unpacking) unpack(kind unpacker) (module.Result, error) {
	res := module.Result{Data: module.Fields("handler", kind.handler(), "dest", u.Dest, "src", u.archive)}
	if err := u.checkContained(kind.members()); err != nil {
		return module.Result{}, err
	}
	differs, report, err := kind.compare()
	if err != nil {
		return module.Result{}, err
	}
	res.Changed = differs
	if report != "" {
		res.Data.Set("diff", module.Fields("prepared", report))
	}
	if differs && !u.Check {
		cmd := kind.command()
		cmd.Finish = true // it writes in place
		out, err := u.Run(cmd)
		if err != nil {
			return module.Result{}, err
		}
		res.Data.Set("extract_results", module.Fields("cmd", cmd.Argv, "rc", out.Code, "out", out.Stdout, "err", out.Stderr))
		if !out.OK() {
			return module.Result{}, module.Failf("failed to unpack %s to %s", u.archive, u.Dest).WithAll(res.Data)
		}
	}
	if !u.Check && (u.FileAttrs != module.FileAttrs{UnsafeWrites: u.UnsafeWrites}) {
		changed, err := u.setMemberAttrs(kind.members())
		res.Changed = res.Changed || changed
		if err != nil {
			return module.Result{}, err
		}
	}
	if u.ListFiles {
		res.Data.Set("files", value.Strs(kind.members()))
	}
	return res, nil
}

// checkContained refuses an archive that would write outside dest: by its names, or
// through a link that is there already. The links that an archive itself brings are
// made last by tar and unzip.
func (u *unpacking) checkContained(members []string) error {
	var q system.Query
	asked := map[string]bool{}
	for _, name := range members {
		if slices.Contains(strings.Split(name, "/"), "..") {
			return module.Failf("The archive has the member '%s', which leads outside %s. Nothing was unpacked.", name, u.Dest)
		}
		for dir := path.Dir("/" + name); dir != "/" && !asked[dir]; dir = path.Dir(dir) {
			asked[dir] = true
			q.Paths = append(q.Paths, system.PathQuery{Path: path.Join(u.into, dir)})
		}
	}
	a, err := u.Read(q)
	for i, dir := range a.Paths {
		if module.IsLink(&dir) && dir.Target != nil && !module.IsUnder(u.realInto, dir.Real) {
			return module.Failf("The archive has members under %s, which is a link that leads outside %s.", q.Paths[i].Path, u.Dest)
		}
	}
	return err
}

// setMemberAttrs gives the attributes to every member, and to the top folders that they are in.
func (u *unpacking) setMemberAttrs(members []string) (changed bool, err error) {
	if err := u.checkContained(members); err != nil {
		return false, err
	}
	var paths []string
	for _, name := range members {
		top, _, _ := strings.Cut(name, "/")
		paths = append(paths, path.Join(u.into, name), path.Join(u.into, top))
	}
	slices.Sort(paths)
	var q system.Query
	for _, path := range slices.Backward(slices.Compact(paths)) { // a folder may be closed only after what is in it
		q.Paths = append(q.Paths, system.PathQuery{Path: path})
	}
	a, err := u.Read(q)
	if err != nil {
		return false, err
	}
	var entries []module.WalkEntry
	for i := range a.Paths {
		if e := a.Paths[i].Err; e != nil {
			return false, module.Failf("Unexpected error when accessing exploded file: %s", module.OSErrorText(e))
		}
		entries = append(entries, module.WalkEntry{Path: q.Paths[i].Path, File: &a.Paths[i]})
	}
	return u.SetEntryAttrs(entries, u.FileAttrs, module.FileTimes{}, false)
}
