package module

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"shevek/core/python/ospath"
	"shevek/core/system"
	"shevek/core/value"
)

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

func runPamLimits(t *task, a limitArgs) (Result, error) {
	file, answer, err := t.readText(a.Dest, system.Query{Paths: []system.PathQuery{{Path: ospath.Join(ospath.Dir(a.Dest), "."), Access: true}}})
	switch {
	case err != nil:
		return Result{}, err
	case !file.exists() && !answer.Paths[0].Writable:
		return Result{}, failf("directory %s is not writable (check presence, access rights, use sudo)", ospath.Dir(a.Dest))
	case a.UseMax && a.UseMin:
		return Result{}, failf("Cannot use use_min and use_max at the same time.")
	}
	text, line, err := a.edit(file.text())
	if err != nil {
		return Result{}, err
	}
	res := Result{Changed: text != file.text(), Data: fields("msg", line, "diff", fields("before", file.text(), "after", text))}
	if a.Backup && file.exists() && !t.Check {
		name, err := t.backUp(a.Dest, file.Followed())
		if err != nil {
			return Result{}, err
		}
		res.Data.Set("backup_file", value.Str(name))
	}
	if res.Changed {
		err = t.save(file.target(), text, fileAttrs{})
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
			return 0, failf(" Value of '%s' for item '%s' is invalid. Value must be a number in the range -20 to 19 inclusive.%s", text, item, where)
		}
	case text == "unlimited" || text == "infinity" || text == "-1":
		return math.Inf(1), nil
	case !whole || n < 0:
		return 0, failf(" Value of '%s' for item '%s' is invalid. Value must either be 'unlimited', 'infinity' or -1, "+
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
		return strings.Join([]string{a.Domain, a.Type, a.Item, a.Value}, "\t") + flagIf(comment != "", "\t#"+comment) + "\n"
	}
	for now := range strings.Lines(old) {
		setting, comment, _ := strings.Cut(strings.TrimRight(now, " \t\r\n"), "#")
		parts := strings.Fields(setting)
		if len(parts) != 4 {
			text += now
			continue
		}
		present, err := limitAmount(parts[2], parts[3])
		if err != nil {
			return "", "", failf("Invalid configuration found in '%s'.%v", a.Dest, err)
		}
		if parts[0] == a.Domain && parts[1] == a.Type && parts[2] == a.Item {
			if keep := parts[3] == a.Value || a.UseMax && present >= wanted || a.UseMin && present <= wanted; !keep {
				now = format(cmp.Or(a.Comment, comment))
			}
			line = now
		}
		text += now
	}
	if line == "" {
		line = format(a.Comment)
		text += flagIf(text != "" && !strings.HasSuffix(text, "\n"), "\n") + line
	}
	return text, line, nil
}
