package host

import (
	"bytes"
	"cmp"
	_ "embed"
	"encoding/binary"
	"path"
	"slices"
	"strings"

	"shevek/core/module"
	"shevek/core/module/internal/strs"
	"shevek/core/system"
)

//go:embed seboolean.yml
var sebooleanDoc string

// SEBoolean is the seboolean module.
func SEBoolean() module.Definition { return module.Define(sebooleanDoc, runSEBoolean) }

type sebooleanArgs struct {
	Name         string `arg:"name"`
	State        bool   `arg:"state"`
	Persistent   bool   `arg:"persistent"`
	EvenDisabled bool   `arg:"ignore_selinux_state"`
}

func runSEBoolean(t *module.Context, a sebooleanArgs) (module.Result, error) {
	if err := module.RefuseOption("boolean", a.Name); err != nil {
		return module.Result{}, err
	}
	status, _, err := readSELinux(t)
	if err != nil {
		return module.Result{}, err
	}
	running := status.mode != "disabled"
	if !running && !a.EvenDisabled {
		return module.Result{}, module.Failf("SELinux is disabled on this host.")
	}
	dir := "/etc/selinux/" + status.policy
	renames, found, err := t.ReadText(dir+"/booleans.subs_dist", system.Query{Globs: []string{dir + "/policy/policy.[0-9]*"}})
	if err != nil {
		return module.Result{}, err
	}
	name := cmp.Or(strs.Settings(renames.Text(), " ")[a.Name], a.Name)
	var values []bool
	if a.Persistent {
		stored, err := storedBoolean(t, found.Globs[0], name)
		if err != nil {
			return module.Result{}, err
		}
		values = append(values, stored)
	}
	if running {
		active, err := activeBoolean(t, name)
		if err != nil {
			return module.Result{}, err
		}
		values = append(values, active)
	}
	changed := slices.Contains(values, !a.State)
	if changed && !t.Check {
		argv := module.Argv{"setsebool"}
		argv.AddIf(a.Persistent, "-P")
		argv.AddIf(!running, "-N")
		argv.Add(name, cmp.Or(strs.If(a.State, "on"), "off"))
		err = mustRunProgram(t, argv...)
	}
	return module.Result{Changed: changed, Data: module.Fields("name", a.Name, "persistent", a.Persistent, "state", a.State)}, err
}

func activeBoolean(t *module.Context, name string) (bool, error) {
	f, err := t.Inspect(module.ContentOf(selinuxFS + "/booleans/" + name))
	if err != nil {
		return false, err
	}
	if len(f.Data) == 0 {
		return false, module.Failf("Failed to determine current state for boolean %s", name)
	}
	return f.Data[0] == '1', nil
}

// storedBoolean reads the newest of the compiled policies, which is what the next boot loads.
// The only program that tells this, semanage, needs Python.
func storedBoolean(t *module.Context, policies []string, name string) (bool, error) {
	if len(policies) == 0 {
		return false, module.Failf("Failed to manage policy for boolean %s: no policy is installed.", name)
	}
	format := func(file string) int { return strs.Number(strings.TrimPrefix(path.Ext(file), ".")) }
	newest := slices.MaxFunc(policies, func(a, b string) int { return cmp.Compare(format(a), format(b)) })
	policy, _, err := t.ReadText(newest, system.Query{})
	if err != nil {
		return false, err
	}
	// A boolean's entry ends with its value, the length of its name, and the name.
	for _, state := range []uint32{0, 1} {
		entry := binary.LittleEndian.AppendUint32(nil, state)
		entry = binary.LittleEndian.AppendUint32(entry, uint32(len(name)))
		if bytes.Contains(policy.Data, append(entry, name...)) {
			return state == 1, nil
		}
	}
	return false, module.Failf("SELinux boolean %s is not defined in persistent policy", name)
}
