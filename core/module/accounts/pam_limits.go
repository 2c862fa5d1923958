package accounts

import (
	"cmp"
	_ "embed"
	"math"
	"strconv"
	"strings"

	"shevek/core/module"
	"shevek/core/module/internal/strs"
	"shevek/core/python/ospath"
	"shevek/core/system"
	"shevek/core/value"
)

//go:embed pam_limits.yml
var pamLimitsDoc string

// PAMLimits is the pam_limits module.
func PAMLimits() module.Definition { return module.Define(pamLimitsDoc, runPamLimits) }

type limitArgs struct {
	Domain  string `arg:"domain"`
	Type    string `arg:"limit_type"`
	Item    string `arg:"limit_item"`
	Value   string `arg:"value"`
	UseMax  bool   `arg:"use_max"`
	UseMin  bool   `arg:"use_min"`
	Comment string `arg:"comment"`
	Dest    string `arg:"dest"`
	Backup  bool   `arg:"backup"`
}

func runPamLimits(t *module.Context, a limitArgs) (module.Result, error) {
	file, answer, err := t.ReadText(a.Dest, system.Query{Paths: []system.PathQuery{{Path: ospath.Join(ospath.Dir(a.Dest), "."), Access: true}}})
	switch {
	case err != nil:
		return module.Result{}, err
	case !file.Exists() && !answer.Paths[0].Writable:
		return module.Result{}, module.Failf("directory %s is not writable (check presence, access rights, use sudo)", ospath.Dir(a.Dest))
	case a.UseMax && a.UseMin:
		return module.Result{}, module.Failf("Cannot use use_min and use_max at the same time.")
	}
	text, line, err := a.edit(file.Text())
	if err != nil {
		return module.Result{}, err
	}
	res := module.Result{Changed: text != file.Text(), Data: module.Fields("msg", line, "diff", module.Fields("before", file.Text(), "after", text))}
	if a.Backup && file.Exists() && !t.Check {
		name, err := t.BackUp(a.Dest, file.Followed())
		if err != nil {
			return module.Result{}, err
		}
		res.Data.Set("backup_file", value.Str(name))
	}
	if res.Changed {
		err = t.SaveText(file.Resolved(), text, module.FileAttrs{})
	}
	return res, err
}

// limitAmount returns a value of an item as a number that can be compared.
func limitAmount(item, text string) (float64, error) {
	n, err := strconv.ParseFloat(text, 64)
	whole := err == nil && strings.Trim(strings.TrimPrefix(text, "-"), "0123456789") == ""
	const where = " Refer to the limits.conf(5) manual pages for more details."
	switch {
	case item == "nice" || item == "priority":
		if !whole || n < -20 || n > 19 {
			return 0, module.Failf(" Value of '%s' for item '%s' is invalid. Value must be a number in the range -20 to 19 inclusive.%s", text, item, where)
		}
	case text == "unlimited" || text == "infinity" || text == "-1":
		return math.Inf(1), nil
	case !whole || n < 0:
		return 0, module.Failf(" Value of '%s' for item '%s' is invalid. Value must either be 'unlimited', 'infinity' or -1, "+
			"all of which indicate no limit, or a limit of 0 or larger.%s", text, item, where)
	}
	return n, nil
}

// edit returns the file as it should be, and the limit's line in it.
func (a limitArgs) edit(old string) (text, line string, err error) {
	wanted, err := limitAmount(a.Item, a.Value)
	if err != nil {
		return "", "", err
	}
	format := func(comment string) string {
		return strings.Join([]string{a.Domain, a.Type, a.Item, a.Value}, "\t") + strs.If(comment != "", "\t#"+comment) + "\n"
	}
	var kept strings.Builder
	for now := range strings.Lines(old) {
		setting, comment, _ := strings.Cut(strings.TrimRight(now, " \t\r\n"), "#")
		parts := strings.Fields(setting)
		if len(parts) != 4 {
			kept.WriteString(now)
			continue
		}
		present, err := limitAmount(parts[2], parts[3])
		if err != nil {
			return "", "", module.Failf("Invalid configuration found in '%s'.%v", a.Dest, err)
		}
		if parts[0] == a.Domain && parts[1] == a.Type && parts[2] == a.Item {
			if keep := parts[3] == a.Value || a.UseMax && present >= wanted || a.UseMin && present <= wanted; !keep {
				now = format(cmp.Or(a.Comment, comment))
			}
			line = now
		}
		kept.WriteString(now)
	}
	text = kept.String()
	if line == "" {
		line = format(a.Comment)
		text += strs.If(text != "" && !strings.HasSuffix(text, "\n"), "\n") + line
	}
	return text, line, nil
}
