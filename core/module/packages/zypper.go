package packages

import (
	"cmp"
	_ "embed"
	"encoding/xml"
	"fmt"
	"slices"
	"strings"

	"shevek/core/module"
	"shevek/core/module/internal/strs"
	"shevek/core/system"
	"shevek/core/value"
)

//go:embed zypper.yml
var zypperDoc string

// Zypper is the zypper module.
func Zypper() module.Definition { return module.Define(zypperDoc, runZypper) }

type zypperArgs struct {
	Names           []string `arg:"name"`
	State           string   `arg:"state"`
	Type            string   `arg:"type"`
	UpdateCache     bool     `arg:"update_cache"`
	NoGPGCheck      bool     `arg:"disable_gpg_check"`
	ImportKeys      bool     `arg:"auto_import_keys"`
	NoRecommends    bool     `arg:"disable_recommends"`
	Force           bool     `arg:"force"`
	ForceResolution bool     `arg:"force_resolution"`
	OldPackage      bool     `arg:"oldpackage"`
	ReplaceFiles    bool     `arg:"replacefiles"`
	VendorChange    bool     `arg:"allow_vendor_change"`
	CleanDeps       bool     `arg:"clean_deps"`
	SkipPostErrors  bool     `arg:"skip_post_errors"`
	SimpleErrors    bool     `arg:"simple_errors"`
	Quiet           bool     `arg:"quiet"`
	Extra           string   `arg:"extra_args"`
	GlobalExtra     string   `arg:"extra_args_precommand"`
}

// The exit statuses of zypper that need not be failures.
const (
	zypperNeedsReboot  = 102
	zypperNeedsRestart = 103 // it has updated itself, and left the rest
	zypperNotFound     = 104
	zypperSkippedRepos = 106
	zypperScriptFailed = 107
)

// zypperStream is what is read of zypper's XML.
type zypperStream struct {
	Messages []string         `xml:"message"`
	Found    []zypperSolvable `xml:"search-result>solvable-list>solvable"`
	Summary  struct {
		Lists []struct {
			XMLName   xml.Name
			Solvables []zypperSolvable `xml:"solvable"`
		} `xml:",any"`
	} `xml:"install-summary"`
}

type zypperSolvable struct {
	Name       string `xml:"name,attr"`
	Edition    string `xml:"edition,attr"`
	OldEdition string `xml:"edition-old,attr"`
}

// zypperTask is one run of the zypper module.
type zypperTask struct {
	*module.Context
	zypperArgs
	program []string
	last    system.Output
	changed bool
	data    *value.Map
	changes map[string][]string // by installed, removed and upgraded
}

func runZypper(t *module.Context, a zypperArgs) (module.Result, error) {
	a.Names = strs.Except(a.Names, []string{""})
	z := &zypperTask{Context: t, zypperArgs: a, changes: map[string][]string{}}
	z.data = module.Fields("name", a.Names, "state", a.State, "update_cache", a.UpdateCache)
	err := z.findProgram()
	if err == nil && a.UpdateCache && !t.Check {
		_, err = z.call(t.Run, z.command("refresh"))
	}
	if err == nil {
		err = z.converge()
	}
	z.data.Set("rc", value.NewInt(z.last.Code))
	if z.changed {
		z.data.Update(module.Fields("stdout", z.last.Stdout, "stderr", z.last.Stderr))
	}
	if t.Diff {
		var text string
		for _, deed := range []string{"installed", "removed", "upgraded"} {
			text += strs.If(z.changes[deed] != nil, deed+": "+strings.Join(z.changes[deed], ", ")+"\n")
		}
		z.data.Set("diff", module.Fields("prepared", text))
	}
	return module.Result{Changed: z.changed, Data: z.data}, err
}

// findProgram goes through transactional-update on a node whose root is a read-only snapshot.
func (z *zypperTask) findProgram() error {
	a, err := z.Prefetch(system.Query{Programs: []string{"zypper", "transactional-update"}, Paths: []system.PathQuery{module.ContentOf("/proc/mounts")}})
	if err != nil {
		return err
	}
	if a.Programs[1] != "" && strings.Contains(string(a.Paths[0].Data), " / btrfs ro") {
		z.program = []string{a.Programs[1], "--continue", "--drop-if-no-change", "--quiet", "run"}
	}
	zypper, err := z.FindProgram("zypper")
	z.program = append(z.program, zypper)
	return err
}

func (z *zypperTask) converge() error {
	all := slices.Equal(z.Names, []string{"*"})
	absent := z.State == "absent" || z.State == "removed"
	switch {
	case all && z.State == "dist-upgrade":
		return z.transact("dist-upgrade")
	case z.State == "dist-upgrade":
		return module.Failf("Can not dist-upgrade specific packages.")
	case all && z.State == "latest":
		return z.transact(cmp.Or(strs.If(z.Type == "patch", "patch"), "update"))
	case absent && slices.ContainsFunc(z.Names, isRpmFile):
		return module.Failf("Can not remove via URL.")
	case absent && z.Type == "patch":
		return module.Failf("Can not remove patches.")
	case absent && slices.ContainsFunc(z.Names, func(spec string) bool { return spec[0] == '+' }):
		return module.Failf("Can not combine '+' prefix with state=remove/absent.")
	}
	var files []string
	var wishes []zypperWish
	for _, spec := range z.Names {
		if isRpmFile(spec) {
			files = append(files, spec)
		} else {
			wishes = append(wishes, parseZypperWish(spec, absent))
		}
	}
	wishes, err := z.unfulfilled(wishes, absent)
	if err != nil || len(files)+len(wishes) == 0 {
		return err
	}
	var specs []string
	for _, w := range wishes {
		z.OldPackage = z.OldPackage || w.version != ""
		specs = append(specs, strs.If(!absent, cmp.Or(strs.If(w.remove, "-"), "+"))+w.name+w.version)
	}
	if absent {
		return z.transact("remove", specs...)
	}
	return z.transact("install", slices.Concat([]string{"--"}, files, specs)...)
}

// zypperWish is one of the task's names.
type zypperWish struct {
	name    string
	version string // with its operator
	remove  bool
}

func parseZypperWish(spec string, absent bool) zypperWish {
	w := zypperWish{name: strings.TrimLeft(spec, "+-~"), remove: absent || spec[0] == '-' || spec[0] == '~'}
	if at := strings.IndexAny(w.name, "<>="); at > 0 {
		w.version = w.name[at:]
		w.name = w.name[:at]
	}
	return w
}

// unfulfilled leaves out the wishes that what is installed already meets. Versions are for zypper to judge.
func (z *zypperTask) unfulfilled(wishes []zypperWish, absent bool) ([]zypperWish, error) {
	byName := func(w zypperWish) bool { return absent || z.State != "latest" && w.version == "" }
	search := module.Argv{"--match-exact", "--details", "--installed-only"}
	flags := len(search)
	for _, w := range wishes {
		search.AddIf(byName(w), w.name)
	}
	if len(search) == flags {
		return wishes, nil
	}
	stream, err := z.call(z.Probe, z.command("search", search...), zypperNotFound)
	return slices.DeleteFunc(wishes, func(w zypperWish) bool {
		installed := slices.ContainsFunc(stream.Found, func(s zypperSolvable) bool { return s.Name == w.name })
		return byName(w) && installed != w.remove
	}), err
}

func (z *zypperTask) command(verb string, arguments ...string) system.Command {
	installs := verb != "search" && verb != "refresh" && verb != "remove"
	transacts := installs || verb == "remove"
	argv := module.Argv(slices.Concat(z.program, []string{"--non-interactive", "--xmlout"}))
	argv.AddIf(z.Quiet, "--quiet")
	argv.Add(strings.Fields(z.GlobalExtra)...)
	argv.AddIf(z.NoGPGCheck && (installs || verb == "refresh"), "--no-gpg-checks")
	argv.AddIf(z.ImportKeys && (installs || verb == "refresh"), "--gpg-auto-import-keys")
	argv.AddIf(verb == "search", "--disable-repositories")
	argv.Add(verb)
	argv.AddIf(verb != "refresh" && verb != "patch" && verb != "dist-upgrade", "--type", z.Type)
	argv.AddIf(transacts && z.Check, "--dry-run")
	if installs {
		argv.Add("--auto-agree-with-licenses")
		argv.AddIf(z.NoRecommends, "--no-recommends")
		argv.AddIf(z.Force, "--force")
		argv.AddIf(z.ForceResolution, "--force-resolution")
		argv.AddIf(z.OldPackage, "--oldpackage")
		argv.AddIf(z.ReplaceFiles, "--replacefiles")
	}
	argv.AddIf(verb == "remove" && z.CleanDeps, "--clean-deps")
	argv.AddIf(verb == "dist-upgrade" && z.VendorChange, "--allow-vendor-change")
	argv.AddIf(transacts, strings.Fields(z.Extra)...)
	cmd := module.CLocaleCommand(append(argv, arguments...)...)
	cmd.Finish = true
	return cmd
}

// call gives a command to Run or Probe, and reads its XML. tolerated is further statuses that are no failure.
func (z *zypperTask) call(run func(system.Command) (system.Output, error), cmd system.Command, tolerated ...int) (zypperStream, error) {
	var stream zypperStream
	out, err := run(cmd)
	if err != nil {
		return stream, err
	}
	unreadable := xml.Unmarshal(out.Stdout, &stream)
	tolerated = append(tolerated, 0, zypperNeedsReboot, zypperNeedsRestart, zypperSkippedRepos)
	if slices.Contains(tolerated, out.Code) && unreadable == nil {
		if out.Code != zypperNotFound {
			z.last = out
		}
		return stream, nil
	}
	msg := fmt.Sprintf("Zypper run command failed with return code %d.", out.Code)
	if out.Code == zypperNotFound && stream.Messages != nil {
		msg = stream.Messages[len(stream.Messages)-1]
	} else if out.OK() {
		msg = fmt.Sprintf("Cannot read the XML of zypper: %v", unreadable)
	}
	if z.SimpleErrors && stream.Messages != nil && out.Code != zypperNotFound {
		out.Stdout = []byte(strings.Join(stream.Messages, "\n"))
	}
	return stream, module.Failf("%s", msg).With("rc", out.Code, "stdout", out.Stdout, "stderr", out.Stderr, "cmd", cmd.Argv)
}

func (z *zypperTask) transact(verb string, arguments ...string) error {
	cmd := z.command(verb, arguments...)
	z.data.Set("cmd", value.Strs(cmd.Argv))
	var tolerated []int
	if z.SkipPostErrors {
		tolerated = append(tolerated, zypperScriptFailed)
	}
	if z.Check {
		stream, err := z.call(z.Probe, cmd, tolerated...)
		z.noteChanges(stream)
		return err
	}
	stream, err := z.call(z.Run, cmd, tolerated...)
	z.noteChanges(stream)
	if err == nil && (z.last.Code == zypperNeedsRestart || z.last.Code == zypperScriptFailed) { // either can leave work undone
		stream, err = z.call(z.Run, cmd, tolerated...)
		z.noteChanges(stream)
	}
	return err
}

func (z *zypperTask) noteChanges(stream zypperStream) {
	for _, list := range stream.Summary.Lists {
		for _, s := range list.Solvables {
			z.changed = true
			switch list.XMLName.Local {
			case "to-remove":
				z.changes["removed"] = append(z.changes["removed"], s.Name)
			case "to-upgrade":
				z.changes["upgraded"] = append(z.changes["upgraded"], s.Name+" ("+s.OldEdition+" => "+s.Edition+")")
			case "to-install":
				z.changes["installed"] = append(z.changes["installed"], s.Name)
			}
		}
	}
}
