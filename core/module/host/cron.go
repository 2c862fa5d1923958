package host

import (
	"cmp"
	"crypto/rand"
	_ "embed"
	"slices"
	"strings"

	"shevek/core/module"
	"shevek/core/module/internal/strs"
	"shevek/core/python/ospath"
	"shevek/core/system"
	"shevek/core/value"
)

//go:embed cron.yml
var cronDoc string

// Cron is the cron module.
func Cron() module.Definition { return module.Define(cronDoc, runCron) }

type cronArgs struct {
	Name     string  `arg:"name"`
	State    string  `arg:"state"`
	Job      *string `arg:"job"`
	User     string  `arg:"user"`
	File     string  `arg:"cron_file"`
	Minute   string  `arg:"minute"`
	Hour     string  `arg:"hour"`
	Day      string  `arg:"day"`
	Month    string  `arg:"month"`
	Weekday  string  `arg:"weekday"`
	Special  string  `arg:"special_time"`
	Disabled bool    `arg:"disabled"`
	Env      bool    `arg:"env"`
	After    string  `arg:"insertafter"`
	Before   string  `arg:"insertbefore"`
	Backup   bool    `arg:"backup"`
}

// cronMark starts the comment that names the job on the next line.
const cronMark = "#Ansible: "

// cronTask is one run of the cron module, on a user's crontab or on a file.
type cronTask struct {
	*module.Context
	cronArgs
	file    module.TextFile // if the task has cron_file
	crontab module.Argv     // otherwise the command, with its user
	old     string
	lines   []string
}

func runCron(t *module.Context, a cronArgs) (module.Result, error) {
	c := &cronTask{Context: t, cronArgs: a}
	if err := c.checkArgs(); err != nil {
		return module.Result{}, err
	}
	if err := c.load(); err != nil {
		return module.Result{}, err
	}
	before := slices.Clone(c.lines)
	if !a.Env {
		c.setJob()
	} else if err := c.setVariable(); err != nil {
		return module.Result{}, err
	}
	changed := !slices.Equal(before, c.lines)
	text := strings.TrimRight(strings.Join(c.lines, "\n"), "\r\n")
	text += strs.If(len(c.lines) > 0, "\n")
	if changed && !a.Env && a.File != "" && strings.TrimSpace(text) == "" {
		if _, err := c.backUpLines(before); err != nil {
			return module.Result{}, err
		}
		return c.removeFile()
	}
	// cron passes over a last line that has no end.
	changed = changed || c.old != "" && !strings.HasSuffix(c.old, "\n") && !strings.HasSuffix(c.old, "\r")
	res := module.Result{Changed: changed, Data: c.names()}
	if a.File != "" {
		res.Data.Set("cron_file", value.Str(a.File))
	}
	if !changed {
		return res, nil
	}
	if t.Diff {
		res.Data.Set("diff", c.diff(text, c.heading()))
	}
	if backup, err := c.backUpLines(before); err != nil {
		return module.Result{}, err
	} else if backup != "" {
		res.Data.Set("backup_file", value.Str(backup))
	}
	return res, c.store(text)
}

// backUpLines returns the name of the backup, or "" if none is wanted.
func (c *cronTask) backUpLines(lines []string) (string, error) {
	if !c.Backup || c.Check {
		return "", nil
	}
	backup := "/tmp/crontab" + strings.ToLower(rand.Text()[:8])
	return backup, c.Write(system.Create{Path: backup, Content: strings.NewReader(strs.JoinLines(lines)), Private: true})
}

func (c *cronTask) schedule() string {
	return strings.Join([]string{c.Minute, c.Hour, c.Day, c.Month, c.Weekday}, " ")
}

var cronFileName = value.LazyRegexp(`^[\w-]+$`)

func (c *cronTask) checkArgs() error {
	if c.File == "/etc/crontab" {
		return module.Failf("Will not manage /etc/crontab via cron_file, see documentation.")
	}
	if name := ospath.Base(c.File); c.File != "" && !cronFileName().MatchString(name) {
		c.Warnf(`Filename portion of cron_file ("%s") should consist solely of upper- and lower-case letters, digits, underscores, and hyphens`, name)
	}
	switch present := c.State == "present"; {
	case c.Special != "" && c.schedule() != "* * * * *":
		return module.Failf("You cannot combine special_time with any of the time or day/date parameters.")
	case present && c.File != "" && c.User == "":
		return module.Failf("To use cron_file=... parameter you must specify user=... as well")
	case present && c.Job == nil:
		return module.Failf("You must specify 'job' to install a new cron job or variable")
	case present && !c.Env && c.After+c.Before != "":
		return module.Failf("Insertafter and insertbefore parameters are valid only with env=yes")
	case c.Env && strings.Contains(c.Name, " "):
		return module.Failf("Invalid name for environment variable")
	case present:
		return c.checkOneLine()
	}
	return nil
}

// checkOneLine refuses a line break, after which cron would read another job, and which
// the next run would not know as part of this one.
func (c *cronTask) checkOneLine() error {
	for _, part := range []struct{ option, text string }{{"name", c.Name}, {"job", c.command()}, {"user", c.User}, {"schedule", c.schedule()}} {
		if len(value.SplitLines(part.text+".")) > 1 {
			return module.Failf("The %s of a cron entry must be one line. Join commands with ';' or '&&', or put them in a script.", part.option)
		}
	}
	if !c.Env && len(strings.Fields(c.schedule())) != 5 {
		return module.Failf("The minute, hour, day, month and weekday of a cron entry must each be one word. Leave one out, or give '*', for any time.")
	}
	return nil
}

// command is the job, or a variable's value, without the line break that a YAML block ends in.
func (c *cronTask) command() string { return strings.Trim(*c.Job, "\r\n") }

func (c *cronTask) load() (err error) {
	q := system.Query{Programs: []string{"crontab"}}
	if c.File != "" {
		c.file, _, err = c.ReadText(ospath.Join("/etc/cron.d", c.File), q)
		if err == nil {
			c.old = c.file.Text()
			c.lines = value.SplitLines(c.file.Text())
			_, err = c.FindProgram("crontab")
		}
		return err
	}
	// Only root may name a user, even the one who asks.
	q.Host = true
	q.Commands = []system.Command{module.SbinCommand("crontab", "-l")}
	if c.User != "" {
		q.Commands = append(q.Commands, module.SbinCommand("crontab", "-u", c.User, "-l"))
	}
	a, err := c.Prefetch(q)
	if err != nil {
		return err
	}
	if _, err := c.FindProgram("crontab"); err != nil {
		return err
	}
	out := a.Commands[0]
	c.crontab = (module.Argv{"crontab"})
	if c.User != "" && c.User != a.Host.User.Name {
		out = a.Commands[1]
		c.crontab = append(c.crontab, "-u", c.User)
	}
	if out.Err != nil || out.Code != 0 && out.Code != 1 { // 1 is for no crontab
		return module.Failf("Unable to read crontab: %s", out.Stderr)
	}
	for i, line := range value.SplitLines(string(out.Stdout)) {
		if i > 2 || !isCronHeading(line) {
			c.lines = append(c.lines, line)
		}
	}
	c.old = strs.JoinLines(c.lines)
	return nil
}

// isCronHeading knows the lines that some crontabs put first, and would put again.
func isCronHeading(line string) bool {
	return strings.HasPrefix(line, "# DO NOT EDIT THIS FILE - edit the master and reinstall") || strings.HasPrefix(line, "# (") &&
		strings.HasSuffix(line, ")") && (strings.HasPrefix(line, "# (/tmp/") && strings.Contains(line, "installed on") || strings.Contains(line, "version"))
}

func (c *cronTask) jobLine() string {
	when := c.schedule()
	if c.Special != "" {
		when = "@" + c.Special
	}
	return strs.If(c.Disabled, "#") + when + " " + strs.If(c.File != "", c.User+" ") + c.command()
}

func (c *cronTask) setJob() {
	mark := cronMark + c.Name
	var entry []string
	if c.State == "present" {
		entry = []string{mark, c.jobLine()}
	}
	found := false
	for i := 0; i+1 < len(c.lines); i++ {
		if c.lines[i] == mark {
			c.lines = slices.Replace(c.lines, i, i+2, entry...)
			found = true
			i += len(entry) - 1
		}
	}
	if found || entry == nil {
		return
	}
	// The same job with no name is given this one.
	for i, line := range c.lines {
		if line == entry[1] && (i == 0 || !strings.HasPrefix(c.lines[i-1], cronMark)) {
			c.lines = slices.Insert(c.lines, i, mark)
			return
		}
	}
	c.lines = append(c.lines, entry...)
}

func (c *cronTask) setVariable() error {
	sets := func(name string) func(string) bool {
		return func(line string) bool { return strings.HasPrefix(line, name+"=") }
	}
	if c.State == "absent" {
		c.lines = slices.DeleteFunc(c.lines, sets(c.Name))
		return nil
	}
	setting := c.Name + `="` + c.command() + `"`
	if slices.ContainsFunc(c.lines, sets(c.Name)) {
		for i, line := range c.lines {
			if sets(c.Name)(line) {
				c.lines[i] = setting
			}
		}
		return nil
	}
	at := 0
	if other := cmp.Or(c.After, c.Before); other != "" {
		at = slices.IndexFunc(c.lines, sets(other))
		if at < 0 {
			return module.Failf("Variable named '%s' not found.", other)
		}
		if c.After != "" {
			at++
		}
	}
	c.lines = slices.Insert(c.lines, at, setting)
	return nil
}

func (c *cronTask) names() *value.Map {
	var jobs, variables []string
	for _, line := range c.lines {
		if name, ok := strings.CutPrefix(line, cronMark); ok {
			jobs = append(jobs, name)
		}
		if word, _, _ := strings.Cut(strings.ReplaceAll(line, "\t", " "), " "); strings.Index(word, "=") > 0 {
			variables = append(variables, word[:strings.Index(word, "=")])
		}
	}
	return module.Fields("jobs", jobs, "envs", variables)
}

func (c *cronTask) heading() string {
	if c.File != "" {
		return c.file.Path
	}
	return "crontab" + strs.If(c.User != "", ` for user "`+c.User+`"`)
}

func (c *cronTask) diff(text, heading string) *value.Map {
	return module.Fields("before", c.old, "before_header", c.heading(), "after", text, "after_header", heading)
}

func (c *cronTask) removeFile() (module.Result, error) {
	res := module.Result{Changed: true, Data: module.Fields("cron_file", c.File, "state", c.State, "diff", &value.Map{})}
	if c.Diff {
		res.Data.Set("diff", c.diff("", "/dev/null"))
	}
	if c.Check {
		return res, nil
	}
	return res, c.Write(system.Remove{Path: c.file.Path})
}

func (c *cronTask) store(text string) error {
	switch {
	case c.Check:
		return nil
	case c.File != "" && !c.file.Exists(): // cron refuses a file that others can write, whatever the umask
		return c.RewriteText(c.file, text, module.WithMode(0o644))
	case c.File != "":
		return c.RewriteText(c.file, text, module.FileAttrs{})
	}
	cmd := module.SbinCommand(append(c.crontab, "-")...)
	cmd.Stdin = []byte(text)
	out, err := c.RunProgram(cmd)
	if err == nil && !out.OK() {
		return module.Failf("Failed to install new cronfile: -").With("rc", out.Code, "stdout", out.Stdout, "stderr", out.Stderr)
	}
	return err
}
