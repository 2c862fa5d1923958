package facts

import (
	"cmp"
	_ "embed"
	"math"
	"slices"
	"strconv"
	"strings"

	"shevek/core/module"
	"shevek/core/module/argspec"
	"shevek/core/module/internal/fstab"
	"shevek/core/module/internal/opt"
	"shevek/core/module/internal/strs"
	"shevek/core/python/fnmatch"
	"shevek/core/system"
	"shevek/core/value"
)

//go:embed mount_facts.yml
var mountFactsDoc string

// MountFacts is the mount_facts module.
func MountFacts() module.Definition { return module.Define(mountFactsDoc, runMountFacts) }

type mountFactsArgs struct {
	Sources   []string    `arg:"sources"`
	Devices   []string    `arg:"devices"`
	Types     []string    `arg:"fstypes"`
	Binary    value.Value `arg:"mount_binary"`
	Timeout   *float64    `arg:"timeout"`
	OnTimeout string      `arg:"on_timeout"`
	Aggregate *bool       `arg:"include_aggregate_mounts"`
}

func runMountFacts(t *module.Context, a mountFactsArgs) (module.Result, error) {
	switch {
	case a.Timeout != nil && *a.Timeout <= 0:
		return module.Result{}, module.Failf("argument 'timeout' must be a positive number or null, not %s", value.FormatFloat(*a.Timeout))
	case a.Binary != nil && a.Binary.Type() != "str":
		return module.Result{}, module.Failf("argument 'mount_binary' must be a string or null, not %s", value.Text(a.Binary))
	case slices.Contains(a.Sources, ""):
		return module.Result{}, module.Failf("sources contains an empty string")
	}
	mounts, err := a.list(t)
	if err != nil {
		return module.Result{}, err
	}
	matches := func(patterns []string, text string) bool {
		return len(patterns) == 0 || fnmatch.MatchAny(patterns, text)
	}
	mounts = slices.DeleteFunc(mounts, func(m *value.Map) bool {
		return !matches(a.Devices, argspec.Text(m, "device")) || !matches(a.Types, argspec.Text(m, "fstype"))
	})
	if err := a.measure(t, mounts); err != nil {
		return module.Result{}, err
	}
	first := &value.Map{}
	all := value.NewList()
	bySource := &value.Map{}
	for _, m := range mounts {
		path := argspec.Text(m, "mount")
		source := argspec.Text(argspec.Get(m, "ansible_context").(*value.Map), "source")
		if !first.Has(path) {
			first.Set(path, m)
		}
		bySource.Set(source, value.Strs(append(value.Texts(argspec.Get(bySource, source)), path)))
		if opt.OrZero(a.Aggregate) {
			all.Items = append(all.Items, m)
		}
	}
	var repeated []string
	for source, paths := range bySource.All() {
		if sorted := slices.Sorted(slices.Values(value.Texts(paths))); len(slices.Compact(sorted)) < len(sorted) {
			repeated = append(repeated, source+" ("+value.Repr(paths)+")")
		}
	}
	if repeated != nil && a.Aggregate == nil {
		t.Warnf("mount_facts: ignoring repeat mounts in the following sources: %s. "+
			"You can disable this warning by configuring the 'include_aggregate_mounts' option as True or False.",
			strings.Join(repeated, ", "))
	}
	return module.Result{Data: module.Fields("ansible_facts", module.Fields("mount_points", first, "aggregate_mounts", all))}, nil
}

func (a mountFactsArgs) list(t *module.Context) (mounts []*value.Map, err error) {
	const dynamic, static = "/etc/mtab /proc/mounts", fstab.DefaultPath
	aliases := map[string]string{"all": dynamic + " " + static, "dynamic": dynamic, "static": static}
	var q system.Query
	if len(a.Sources) == 0 {
		a.Sources = []string{"all"}
	}
	for _, source := range a.Sources {
		paths := []string{source}
		if aliases[source] != "" {
			paths = strings.Fields(aliases[source])
		}
		for _, path := range paths {
			q.Paths = append(q.Paths, system.PathQuery{Path: path, Content: true, Resolve: true})
		}
	}
	answer, err := t.Read(q)
	var seen []string
	wanted := false
	found := false // a dynamic file
	for i, f := range answer.Paths {
		path := q.Paths[i].Path
		isDynamic := slices.Contains(strings.Fields(dynamic), q.Paths[i].Path)
		// Under /proc, the same file has another name for each process that looks.
		identity := cmp.Or(strs.If(isDynamic && strings.HasPrefix(f.Real, "/proc/"), "/proc"), f.Real, path)
		wanted = wanted || isDynamic
		found = found || isDynamic && len(f.Data) > 0
		switch {
		case slices.Contains(seen, identity):
		case path == "mount":
			if mounts, err = a.askProgram(t, mounts); err != nil {
				return nil, err
			}
		default:
			mounts = append(mounts, parseMountTable(path, string(f.Data))...)
		}
		seen = append(seen, identity)
	}
	if wanted && !found && !slices.Contains(seen, "mount") {
		return a.askProgram(t, mounts)
	}
	return mounts, err
}

// parseMountTable reads a file like /etc/fstab. One with a bad line counts as none.
func parseMountTable(source, text string) (mounts []*value.Map) {
	for _, line := range strs.Lines(text) {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		e, ok := fstab.ParseLine(line)
		if !ok {
			return nil
		}
		m := module.Fields("device", fstab.Unescape(e[fstab.Device]), "mount", fstab.Unescape(e[fstab.Path]), "fstype", e[fstab.Type], "options", fstab.Unescape(e[fstab.Options]))
		for i, key := range []string{"dump", "passno"} {
			if e[fstab.Dump+i] != "" {
				m.Set(key, value.NewInt(strs.Number(e[fstab.Dump+i])))
			}
		}
		mounts = append(mounts, m.Set("ansible_context", module.Fields("source", source, "source_data", line)))
	}
	return mounts
}

var mountLine = value.LazyRegexp(`(?m)^(\S+) on (.+) type (\S+) \((.+)\)$`)

func (a mountFactsArgs) askProgram(t *module.Context, mounts []*value.Map) ([]*value.Map, error) {
	if a.Binary == nil {
		return mounts, nil
	}
	out, err := t.MustProbe(a.limited(value.Text(a.Binary)))
	for _, m := range mountLine().FindAllStringSubmatch(out, -1) {
		mounts = append(mounts, module.Fields("device", m[1], "mount", m[2], "fstype", m[3], "options", m[4], "ansible_context", module.Fields("source", "mount", "source_data", m[0])))
	}
	return mounts, err
}

// limited is a command that is ended when the timeout runs out.
func (a mountFactsArgs) limited(argv ...string) system.Command {
	if a.Timeout != nil {
		argv = append([]string{"timeout", "-s", "KILL", strconv.Itoa(int(math.Ceil(*a.Timeout)))}, argv...)
	}
	return module.CLocaleCommand(argv...)
}

// measure adds each mount's size and UUID.
func (a mountFactsArgs) measure(t *module.Context, mounts []*value.Map) error {
	q := system.Query{Commands: []system.Command{module.CLocaleCommand("lsblk", "--list", "--noheadings", "--paths", "--output", "NAME,UUID")}}
	for _, m := range mounts {
		q.Commands = append(q.Commands, a.limited(append(spaceCommand(), "--", argspec.Text(m, "mount"))...))
	}
	answer, err := t.Read(q)
	if err != nil {
		return err
	}
	uuids := strs.Settings(string(answer.Commands[0].Stdout), " ")
	for i, m := range mounts {
		out := answer.Commands[1+i]
		complaint := "Timed out getting mount size for mount " + argspec.Text(m, "mount") + " (type " + argspec.Text(m, "fstype") + ")"
		space := parseSpace(string(out.Stdout))
		killed := out.Code == 137 || out.Code == -9
		switch {
		case space != nil:
			m.Update(spaceFields(space))
		case killed && a.OnTimeout == "error":
			return module.Failf("%s after %s seconds", complaint, value.FormatFloat(opt.OrZero(a.Timeout)))
		case killed && a.OnTimeout == "warn":
			t.Warnf("%s after %s seconds", complaint, value.FormatFloat(opt.OrZero(a.Timeout)))
		}
		device := argspec.Text(m, "device")
		written, isUUID := strings.CutPrefix(device, "UUID=")
		m.Set("uuid", value.Null{})
		if isUUID || uuids[device] != "" {
			m.Set("uuid", value.Str(cmp.Or(uuids[device], written)))
		}
	}
	return nil
}
