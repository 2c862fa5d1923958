package host

import (
	"cmp"
	_ "embed"
	"slices"
	"strconv"
	"strings"

	"shevek/core/module"
	"shevek/core/module/argspec"
	"shevek/core/module/internal/opt"
	"shevek/core/module/internal/strs"
	"shevek/core/system"
	"shevek/core/value"
)

//go:embed alternatives.yml
var alternativesDoc string

// Alternatives is the alternatives module.
func Alternatives() module.Definition { return module.Define(alternativesDoc, runAlternatives) }

type alternativesArgs struct {
	Name      string      `arg:"name"`
	Path      string      `arg:"path"`
	Link      string      `arg:"link"`
	Family    *string     `arg:"family"`
	Priority  *int        `arg:"priority"`
	State     string      `arg:"state"`
	Followers value.Value `arg:"subcommands"`
}

// follower is a link that changes with the main one of its group.
type follower struct {
	Name string `arg:"name"`
	Path string `arg:"path"`
	Link string `arg:"link"`
}

type alternative struct {
	priority  int
	family    string
	followers []follower
}

// linkGroup is what update-alternatives --display tells, in Debian's form or Red Hat's.
type linkGroup struct {
	mode, link, chosen string
	choices            map[string]*alternative
}

func parseLinkGroup(text string) linkGroup {
	g := linkGroup{choices: map[string]*alternative{}}
	links := map[string]string{}
	var last *alternative
	for _, line := range strs.Lines(text) {
		parts := append(strings.Fields(line), "", "", "")
		isFollower := parts[0] == "slave" || parts[0] == "follower"
		head, tail, _ := strings.Cut(strings.TrimSpace(line), " - ")
		switch details := strings.Fields(tail); {
		case strings.HasPrefix(line, "/") && len(details) > 1:
			last = &alternative{priority: strs.Number(details[len(details)-1]), family: strs.If(details[0] == "family", details[1])}
			g.choices[head] = last
		case g.mode == "" && tail != "":
			g.mode = cmp.Or(strs.If(strings.Contains(tail, "auto"), "auto"), "manual")
		case parts[0] == "link" && parts[1] == "currently":
			_, g.chosen, _ = strings.Cut(line, " points to ")
		case parts[0] == "link":
			_, g.link, _ = strings.Cut(line, " is ")
		case isFollower && parts[2] == "is":
			_, links[parts[1]], _ = strings.Cut(line, " is ")
		case isFollower && last != nil:
			name := strings.TrimSuffix(parts[1], ":")
			if _, path, _ := strings.Cut(line, ": "); path != "(null)" {
				last.followers = append(last.followers, follower{name, path, links[name]})
			}
		}
	}
	return g
}

// alternativesTask is one run of the alternatives module.
type alternativesTask struct {
	*module.Context
	alternativesArgs
	group    linkGroup
	after    *value.Map
	messages []string
}

func runAlternatives(t *module.Context, a alternativesArgs) (module.Result, error) {
	out, err := t.Probe(module.CLocaleCommand("update-alternatives", "--display", a.Name))
	if err != nil {
		return module.Result{}, err
	}
	at := &alternativesTask{Context: t, alternativesArgs: a, group: parseLinkGroup(string(out.Stdout)), after: &value.Map{}}
	before := at.describe()
	switch known := at.group.choices[a.Path]; {
	case a.State != "absent":
		err = at.ensure(known)
	case known != nil:
		at.after = module.Fields("state", "absent")
		err = at.change("Remove alternative '"+a.Path+"' from '"+a.Name+"'.", "--remove", a.Name, a.Path)
	}
	res := module.Result{Changed: at.messages != nil, Data: module.Fields("msg", strings.Join(at.messages, " "), "diff", module.Fields("before", &value.Map{}, "after", &value.Map{}))}
	if t.Diff {
		if at.messages == nil {
			at.after = before
		}
		res.Data.Set("diff", module.Fields("before", before, "after", at.after))
	}
	return res, err
}

func (at *alternativesTask) describe() *value.Map {
	known := at.group.choices[at.Path]
	if at.group.mode == "" {
		return &value.Map{}
	}
	if known == nil {
		return module.Fields("state", "absent")
	}
	m := module.Fields("state", "present", "path", at.Path, "priority", known.priority, "link", nil)
	if at.group.link != "" { // Red Hat's does not tell
		m.Set("link", value.Str(at.group.link))
	}
	addFollowers(m, known.followers)
	if at.group.mode == "manual" && at.group.chosen != at.Path {
		m.Set("state", value.Str("selected"))
	}
	return m
}

func addFollowers(description *value.Map, followers []follower) {
	list := value.NewList()
	for _, f := range followers {
		list.Items = append(list.Items, module.Fields("name", f.Name, "path", f.Path, "link", f.Link))
		description.Set("subcommands", list)
	}
}

func (at *alternativesTask) ensure(known *alternative) error {
	var followers []follower
	for _, item := range value.Items(at.Followers) {
		followers = append(followers, argspec.Bind[follower](item.(*value.Map)))
	}
	sameFollowers := func() bool {
		return len(followers) == len(known.followers) && !slices.ContainsFunc(followers, func(f follower) bool { return !slices.Contains(known.followers, f) })
	}
	if at.Path != "" && (known == nil || opt.Differs(at.Priority, known.priority) || at.Followers != nil && !sameFollowers()) {
		if err := at.install(opt.OrZero(known), followers); err != nil {
			return err
		}
	}
	chosen := at.group.chosen == at.Path || at.Family != nil && opt.OrZero(at.group.choices[at.group.chosen]).family == *at.Family
	switch target := cmp.Or(at.Path, opt.OrZero(at.Family)); {
	case at.State == "selected" && !chosen:
		at.after.Set("state", value.Str("selected"))
		return at.change("Set alternative '"+target+"' for '"+at.Name+"'.", "--set", at.Name, target)
	case at.State == "auto" && at.group.mode == "manual":
		at.after.Set("state", value.Str("present"))
		return at.change("Set alternative to auto for '"+at.Name+"'.", "--auto", at.Name)
	}
	return nil
}

func (at *alternativesTask) install(known alternative, followers []follower) error {
	link := cmp.Or(at.Link, at.group.link)
	priority := 50
	if at.group.choices[at.Path] != nil {
		priority = known.priority
	}
	if f, err := at.Inspect(system.PathQuery{Path: at.Path}); err != nil || f.Followed() == nil {
		return cmp.Or(err, error(module.Failf("Specified path %s does not exist", at.Path)))
	}
	if link == "" {
		return module.Failf("Needed to install the alternative, but unable to do so as we are missing the link")
	}
	priority = opt.Or(at.Priority, priority)
	argv := module.Argv{"--install", link, at.Name, at.Path, strconv.Itoa(priority)}
	argv.AddOption("--family", at.Family)
	at.after = module.Fields("state", "present", "path", at.Path, "family", at.Family, "priority", priority, "link", link)
	for _, f := range followers {
		argv.Add("--slave", f.Link, f.Name, f.Path)
	}
	if followers == nil {
		followers = known.followers // shown in the diff as Ansible does, though they are dropped
	}
	addFollowers(at.after, followers)
	return at.change("Install alternative '"+at.Path+"' for '"+at.Name+"'.", argv...)
}

func (at *alternativesTask) change(message string, arguments ...string) error {
	at.messages = append(at.messages, message)
	if at.Check {
		return nil
	}
	program, err := at.FindProgram("update-alternatives")
	if err == nil {
		_, err = at.MustRun(module.CLocaleCommand(append([]string{program}, arguments...)...))
	}
	return err
}
