package files

import (
	_ "embed"
	"slices"
	"strings"

	"shevek/core/module"
	"shevek/core/module/internal/strs"
	"shevek/core/system"
)

//go:embed acl.yml
var aclDoc string

// ACL is the acl module.
func ACL() module.Definition { return module.Define(aclDoc, runACL) }

type aclArgs struct {
	Path        string `arg:"path"`
	State       string `arg:"state"`
	Entry       string `arg:"entry"`
	Entity      string `arg:"entity"`
	Type        string `arg:"etype"`
	Permissions string `arg:"permissions"`
	Default     bool   `arg:"default"`
	Follow      bool   `arg:"follow"`
	Recursive   bool   `arg:"recursive"`
	Mask        string `arg:"recalculate_mask"`
	NFSv4       bool   `arg:"use_nfsv4_acls"`
}

func runACL(t *module.Context, a aclArgs) (module.Result, error) {
	found, err := t.Prefetch(system.Query{Paths: []system.PathQuery{{Path: a.Path}}, Programs: []string{"setfacl", "getfacl"}})
	if err != nil {
		return module.Result{}, err
	}
	if found.Paths[0].Followed() == nil {
		return module.Result{}, module.Failf("Path not found or not accessible.")
	}
	if err := a.check(); err != nil {
		return module.Result{}, err
	}
	res := module.Result{Data: module.Fields("msg", "current acl")}
	if a.State != "query" {
		entry := a.entry()
		if res.Changed, err = a.set(t, entry); err != nil {
			return module.Result{}, err
		}
		res.Data = module.Fields("msg", entry+" is "+a.State)
	}
	cmd, err := a.command(t, "getfacl", "--omit-header", "--absolute-names")
	if err != nil {
		return module.Result{}, err
	}
	listed, err := t.MustProbe(cmd)
	res.Data.Update(module.Fields("acl", strs.Lines(strings.TrimSuffix(listed, "\n"))))
	return res, err
}

func (a aclArgs) check() error {
	colons := strings.Count(a.Entry, ":")
	for _, rule := range []struct {
		broken bool
		msg    string
	}{
		{a.NFSv4, "Shevek does not support use_nfsv4_acls."},
		{a.State == "query" && a.Recursive, "'recursive' MUST NOT be set when 'state=query'."},
		{a.State == "query" && a.Mask != "default", "'recalculate_mask' MUST NOT be set to 'mask' or 'no_mask' when 'state=query'."},
		{a.Entry == "" && a.State == "absent" && a.Permissions != "", "'permissions' MUST NOT be set when 'state=absent'."},
		{a.Entry == "" && a.State == "absent" && a.Entity == "", "'entity' MUST be set when 'state=absent'."},
		{a.Entry == "" && a.State != "query" && a.Type == "", "'etype' MUST be set when 'state=" + a.State + "'."},
		{a.Entry != "" && a.Type+a.Entity+a.Permissions != "", "'entry' MUST NOT be set when 'entity', 'etype' or 'permissions' are set."},
		{a.Entry != "" && a.State == "present" && colons != 2 && colons != 3, "'entry' MUST have 3 or 4 sections divided by ':' when 'state=present'."},
		{a.Entry != "" && a.State == "absent" && colons != 1 && colons != 2, "'entry' MUST have 2 or 3 sections divided by ':' when 'state=absent'."},
		{a.Entry != "" && a.State == "query", "'entry' MUST NOT be set when 'state=query'."},
	} {
		if rule.broken {
			return module.Failf("%s", rule.msg)
		}
	}
	return nil
}

// entry returns what setfacl is to add or remove. One given whole may say that it is a default.
func (a *aclArgs) entry() string {
	parts := []string{a.Type, a.Entity, a.Permissions}
	if a.Entry != "" {
		parts = strings.Split(a.Entry, ":")
		if strings.HasPrefix(strings.ToLower(parts[0]), "d") {
			a.Default = true
			parts = parts[1:]
		}
		parts = append(parts, "", "")[:3]
		for _, kind := range []string{"user", "group", "mask", "other"} {
			if strings.HasPrefix(strings.ToLower(parts[0]), kind[:1]) {
				parts[0] = kind
			}
		}
	}
	if a.State == "absent" || parts[2] == "" {
		parts = parts[:2]
	}
	return strings.Join(parts, ":")
}

func (a aclArgs) command(t *module.Context, name string, args ...string) (system.Command, error) {
	program, err := t.FindProgram(name)
	argv := module.Argv{program}
	argv.AddIf(a.Default, "-d")
	argv.Add(args...)
	argv.AddIf(a.Recursive, "--recursive")
	argv.AddIf(name == "setfacl" && a.Mask != "default", "--"+strings.ReplaceAll(a.Mask, "_", "-"))
	argv.AddIf(!a.Follow, "--physical")
	argv.AddIf(strings.HasPrefix(a.Path, "-"), "--")
	return module.CLocaleCommand(append(argv, a.Path)...), err
}

func (a aclArgs) set(t *module.Context, entry string) (changed bool, err error) {
	cmd, err := a.command(t, "setfacl", map[string]string{"present": "-m", "absent": "-x"}[a.State], entry)
	if err != nil {
		return false, err
	}
	trial := cmd
	trial.Argv = slices.Insert(slices.Clone(cmd.Argv), 1, "--test")
	outcome, err := t.MustProbe(trial)
	changed = slices.ContainsFunc(strs.Lines(outcome), func(line string) bool { return !strings.HasSuffix(line, "*,*") })
	if changed && err == nil && !t.Check {
		_, err = t.MustRun(cmd)
	}
	return changed, err
}
