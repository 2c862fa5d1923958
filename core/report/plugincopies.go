package report

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"shevek/core/bridge"
	"shevek/core/engine/event"
	"shevek/core/inventory"
	"shevek/core/module/all"
	"shevek/core/playbook"
	"shevek/core/secret"
	"shevek/core/template"
	"shevek/core/value"
)

// This file describes a run to a callback plugin. bridge/python/copies.py makes Ansible's objects of that.

func hiddenValue() value.Value { return value.Str(secret.Placeholder) }

// hidden returns v without its secrets, even those that the run has not used yet.
func (p *Plugin) hidden(v value.Value) value.Value {
	if p.Secrets == nil || v == nil {
		return v
	}
	return value.Masked(p.Secrets, rebuild(v, func(scalar value.Value) value.Value {
		if text, ok := scalar.(value.String); ok && text.Is(value.Secret) {
			return hiddenValue()
		}
		return scalar
	}))
}

// setGiven sets the keywords that are not nil.
func setGiven(into *value.Map, keywords map[string]value.Value) *value.Map {
	for name, v := range keywords {
		if v != nil {
			into.Set(name, v)
		}
	}
	return into
}

// idOf numbers things from 1, in the order in which they are met.
func idOf[T comparable](ids *map[T]int, thing T) value.Value {
	if *ids == nil {
		*ids = map[T]int{}
	}
	if (*ids)[thing] == 0 {
		(*ids)[thing] = len(*ids) + 1
	}
	return value.NewInt((*ids)[thing])
}

func (p *Plugin) playbook(book *playbook.Playbook) bridge.Argument {
	plays := &value.List{}
	for _, play := range book.Plays {
		plays.Items = append(plays.Items, p.play(play, &value.Map{}))
	}
	dir, _ := filepath.Abs(filepath.Dir(book.Path)) // it has been read from there
	description := value.NewMap(3).Set("path", value.Str(cmp.Or(book.Path, "__adhoc_playbook__"))).Set("basedir", value.Str(dir)).Set("plays", plays)
	return bridge.Argument{Kind: "playbook", Description: description}
}

// playVariables adds to the variables of a play those that name it and its hosts.
type playVariables struct {
	template.Vars
	started *event.PlayStarted
}

func (v playVariables) Names() []string {
	return append(v.Vars.Names(), "ansible_play_name", "ansible_play_hosts_all", "ansible_play_hosts", "ansible_play_batch")
}

func (v playVariables) Lookup(name string) (value.Value, bool) {
	switch name {
	case "ansible_play_name":
		return value.Str(v.started.Name), true
	case "ansible_play_hosts_all", "ansible_play_hosts":
		return inventory.HostNames(v.started.Matched), true
	case "ansible_play_batch":
		return inventory.HostNames(v.started.Batch), true
	}
	return v.Vars.Lookup(name)
}

func (p *Plugin) startPlay(started *event.PlayStarted) bridge.Argument {
	p.playVars = playVariables{started.Vars, started}
	p.task = nil
	p.hosts = map[string]bool{}
	p.hostVars = map[string]template.Vars{}
	evaluated := value.NewMap(4).Set("name", value.Str(started.Name)).Set("hosts", value.Strs(started.Hosts)).
		Set("check_mode", value.Bool(started.Check)).Set("strategy", value.Str(started.Strategy))
	description := p.play(started.Loaded, evaluated).Set("files", value.Strs(p.Files())).Set("basedir", value.Str(started.Loaded.Dir))
	return bridge.Argument{Kind: "play", Description: description}
}

func (p *Plugin) play(play *playbook.Play, evaluated *value.Map) *value.Map {
	keywords := setGiven(inherited(&play.Context), map[string]value.Value{
		"name": play.Name, "hosts": value.NewList(value.Items(play.Hosts)...), "order": play.Order, "serial": value.NewList(value.Items(play.Serial)...),
		"max_fail_percentage": play.MaxFailPercentage, "force_handlers": play.ForceHandlers, "strategy": play.Strategy,
		"gather_facts": play.GatherFacts, "gather_subset": play.GatherSubset, "gather_timeout": play.GatherTimeout, "fact_path": play.FactPath,
		"vars": play.Vars.Clone(), "vars_files": value.NewList(play.VarsFiles...),
	})
	roles := &value.List{}
	for _, role := range play.Roles {
		if role.Parent == nil {
			roles.Items = append(roles.Items, describeRole(role))
		}
	}
	var handlers []playbook.Step
	for _, handler := range play.Handlers {
		if handler.Role == nil {
			handlers = append(handlers, handler)
		}
	}
	sections := value.NewMap(4).Set("pre_tasks", p.blocks(play.Sections[0])).Set("tasks", p.blocks(play.Sections[1])).
		Set("post_tasks", p.blocks(play.Sections[2])).Set("handlers", p.blocks(handlers))
	return value.NewMap(7).Set("id", idOf(&p.playIDs, play.Pos)).Set("path", value.Str(pathOf(play.Pos))).
		Set("keywords", p.hidden(keywords.Update(evaluated))).Set("roles", roles).Set("sections", sections)
}

// blocks puts each run of tasks that are in no block into one, as Ansible does. Roles are left out.
func (p *Plugin) blocks(steps []playbook.Step) *value.List {
	blocks := &value.List{}
	var loose *value.List
	for _, step := range p.steps(steps).Items {
		if step.(*value.Map).Has("block") {
			blocks.Items = append(blocks.Items, step)
			loose = nil
			continue
		}
		if loose == nil {
			loose = &value.List{}
			blocks.Items = append(blocks.Items, value.NewMap(1).Set("block", loose))
		}
		loose.Items = append(loose.Items, step)
	}
	return blocks
}

func (p *Plugin) steps(steps []playbook.Step) *value.List {
	described := &value.List{}
	for _, step := range steps {
		if task, ok := step.(*playbook.Task); ok {
			described.Items = append(described.Items, p.writtenTask(task))
		} else if block, ok := step.(*playbook.Block); ok && block.Role == nil {
			parts := value.NewMap(3).Set("block", p.steps(block.Tasks)).Set("rescue", p.steps(block.Rescue)).Set("always", p.steps(block.Always))
			described.Items = append(described.Items, parts)
		}
	}
	return described
}

func describeRole(role *playbook.Role) *value.Map {
	if role == nil {
		return &value.Map{}
	}
	return value.NewMap(3).Set("name", value.Str(role.Name)).Set("path", value.Str(role.Path)).Set("collection", value.Str(role.Collection))
}

// inherited returns the keywords that plays and tasks share.
func inherited(c *playbook.Context) *value.Map {
	keywords := &value.Map{}
	for k, v := range c.Keywords {
		if v != nil {
			keywords.Set(playbook.Keyword(k).String(), v)
		}
	}
	var tags []value.Value
	for _, tag := range c.Tags {
		if !slices.ContainsFunc(tags, func(known value.Value) bool { return value.Equal(known, tag) }) {
			tags = append(tags, tag)
		}
	}
	return keywords.Set("tags", value.NewList(tags...)).Set("environment", value.NewList(c.Environment...)).Set("collections", value.Strs(c.Collections))
}

// writtenTask describes a task whose turn has not come, so that its no_log may be anything but a plain no.
func (p *Plugin) writtenTask(task *playbook.Task) *value.Map {
	noLog := task.Keywords[playbook.NoLog]
	delete(p.described, task)
	return p.describeTask(&event.TaskInfo{Name: task.FullTitle(), Loaded: task, NoLog: noLog == nil && p.NoLog || value.Truth(noLog)})
}

// taskArgument describes a task in full only if the plugin has not heard of it as it is now.
func (p *Plugin) taskArgument(task *event.TaskInfo) bridge.Argument {
	if p.described[task.Loaded] == task {
		return bridge.Argument{Kind: "task", Description: value.NewMap(1).Set("id", idOf(&p.taskIDs, task.Loaded))}
	}
	if p.described == nil {
		p.described = map[*playbook.Task]*event.TaskInfo{}
	}
	p.described[task.Loaded] = task
	return bridge.Argument{Kind: "task", Description: p.describeTask(task)}
}

func (p *Plugin) describeTask(info *event.TaskInfo) *value.Map {
	task := info.Loaded
	name := ""
	includedRole := ""
	if value.Truth(task.Name) {
		name = strings.TrimPrefix(info.Name, task.WithRole(""))
	} else if task.Action == playbook.IncludeRole {
		_, includedRole, _ = strings.Cut(info.Name, " : ")
	}
	keywords := setGiven(inherited(&task.Context), map[string]value.Value{
		"name": value.Str(name), "action": value.Str(task.Written), "check_mode": value.Bool(info.Check), "no_log": value.Bool(info.NoLog),
		"when": value.NewList(task.When...), "changed_when": value.NewList(task.ChangedWhen...), "failed_when": value.NewList(task.FailedWhen...),
		"until": value.NewList(task.Until...), "retries": task.Retries, "delay": task.Delay, "async_val": task.Async, "poll": task.Poll,
		"listen": value.Strs(task.Listen), "args": p.writtenArguments(task), "vars": inventory.Merge(task.Vars, false).Clone(),
	})
	if task.Register != "" {
		keywords.Set("register", value.Str(task.Register))
	}
	if notify := task.Keywords[playbook.Notify]; !value.IsNull(notify) {
		keywords.Set("notify", value.NewList(value.Items(notify)...))
	}
	if task.Loop != nil {
		keywords.Set("loop", task.Loop.Items)
		if task.Loop.Lookup != "" {
			keywords.Set("loop_with", value.Str(task.Loop.Lookup))
		}
	}
	if info.NoLog {
		censorKeywords(keywords)
	}
	return value.NewMap(7).Set("id", idOf(&p.taskIDs, task)).Set("kind", value.Str(kindOf(task))).Set("path", value.Str(pathOf(task.Pos))).
		Set("resolved", value.Str(resolvedAction(task))).Set("keywords", p.hidden(keywords)).Set("role", describeRole(task.Role)).
		Set("included_role", value.Str(p.Secrets.Mask(includedRole)))
}

// censorKeywords hides those that may hold what a task is given.
func censorKeywords(keywords *value.Map) {
	keywords.Set("args", &value.Map{}).Set("vars", &value.Map{})
	for _, name := range []string{"environment", "when", "changed_when", "failed_when", "until"} {
		keywords.Set(name, &value.List{})
	}
	if keywords.Has("loop") {
		keywords.Set("loop", value.Str(censoredItem))
	}
}

func kindOf(task *playbook.Task) string {
	switch {
	case task.Handler && task.Action == playbook.IncludeTasks:
		return "handler " + task.Action
	case task.Handler:
		return "handler"
	case task.Action == playbook.IncludeTasks || task.Action == playbook.IncludeRole:
		return task.Action
	}
	return "task"
}

func resolvedAction(task *playbook.Task) string {
	if task.Templated != nil || task.External != nil {
		return cmp.Or(task.Action, task.Written)
	}
	return all.Modules().Collection(task.Action) + "." + task.Action
}

var secretName = value.LazyRegexp(`(?i)` + secret.Words)

// writtenArguments hides the options that a module marks no_log. Which those are in a module that
// is not Shevek's shows only when it has run, so its options are judged by their names.
func (p *Plugin) writtenArguments(task *playbook.Task) *value.Map {
	args := mergedArgs(task)
	if p.Secrets == nil {
		return args
	}
	if m, native := all.Modules().Lookup(task.Action); native && task.External == nil {
		return m.Spec().WithoutSecrets(args)
	}
	for _, name := range args.Names() {
		if secretName().MatchString(name) {
			args.Set(name, hiddenValue())
		}
	}
	return args
}

// host describes a host in full once in a play.
func (p *Plugin) host(name string) *value.Map {
	description := value.NewMap(3).Set("name", value.Str(name))
	if p.hosts[name] {
		return description
	}
	if p.hosts != nil {
		p.hosts[name] = true
	}
	h := cmp.Or(p.Inventory.Host(name), &inventory.Host{Name: name})
	return description.Set("own", p.hidden(p.Inventory.OwnVars(h))).Set("groups", value.Strs(append(p.Inventory.GroupNames(h), "all")))
}

// result describes an outcome with some more fields. ignored says that the host goes on though it has failed.
func (p *Plugin) result(o *event.Outcome, more *value.Map, ignored bool) bridge.Argument {
	res := &o.Result
	evaluated := value.NewMap(4).Set("no_log", value.Bool(o.NoLog)).Set("delegate_to", value.Null{})
	if o.Delegate != "" {
		evaluated.Set("delegate_to", value.Str(o.Delegate))
	}
	if res.Unreachable {
		evaluated.Set("ignore_unreachable", value.Bool(ignored))
	} else if ignored {
		evaluated.Set("ignore_errors", value.Bool(true))
	}
	if o.NoLog {
		evaluated.Set("args", &value.Map{})
	} else if o.Args != nil {
		evaluated.Set("args", o.Args)
	}
	notices := value.NewMap(3).Set("error", value.Str("")).Set("warnings", &value.List{})
	if problem := publicProblem(o); problem != nil {
		notices.Set("error", value.Str(p.describe(problem)))
	}
	if !o.NoLog {
		notices.Set("warnings", value.Strs(res.Warnings))
	}
	deprecations := &value.List{}
	for _, d := range res.Deprecations {
		if !d.Shown {
			deprecations.Items = append(deprecations.Items, value.NewMap(4).Set("msg", value.Str(d.Msg)).Set("version", value.Str(d.Version)).
				Set("module", value.Str(d.Module)).Set("collection", value.Str(cmp.Or(d.Collection, "ansible.builtin"))))
		}
	}
	status := value.NewMap(4).Set("changed", value.Bool(res.Changed)).Set("failed", value.Bool(res.Failed)).
		Set("skipped", value.Bool(res.Skipped)).Set("unreachable", value.Bool(res.Unreachable))
	description := value.NewMap(6).Set("host", p.host(o.Host)).Set("task", p.taskArgument(o.Task).Description).Set("evaluated", p.hidden(evaluated)).
		Set("data", value.Masked(p.Secrets, publicFields(o).Update(privateFields(o)).Update(more))).Set("status", status).
		Set("notices", value.Masked(p.Secrets, notices.Set("deprecations", deprecations)))
	return bridge.Argument{Kind: "result", Description: description}
}

func (p *Plugin) included(in *event.Included) bridge.Argument {
	hosts := &value.List{}
	for _, name := range in.Hosts {
		hosts.Items = append(hosts.Items, p.host(name))
	}
	variables := &value.Map{}
	if !in.NoLog {
		variables = setGiven(in.LoopVars.Clone(), map[string]value.Value{"_ansible_item_label": in.Label})
	} else if in.Label != nil {
		variables.Set("_ansible_no_log", value.Bool(true))
	}
	description := value.NewMap(4).Set("path", value.Str(p.Secrets.Mask(in.Name))).Set("hosts", hosts).Set("task", p.taskArgument(in.Task).Description).
		Set("variables", value.Masked(p.Secrets, variables))
	return bridge.Argument{Kind: "included", Description: description}
}

func (p *Plugin) stats(recap *event.Recap) bridge.Argument {
	tallies := &value.Map{}
	for _, t := range recap.Tallies {
		tallies.Set(t.Host, value.NewMap(7).Set("ok", value.NewInt(t.OK)).Set("changed", value.NewInt(t.Changed)).Set("dark", value.NewInt(t.Unreachable)).
			Set("failures", value.NewInt(t.Failed)).Set("skipped", value.NewInt(t.Skipped)).Set("rescued", value.NewInt(t.Rescued)).Set("ignored", value.NewInt(t.Ignored)))
	}
	return bridge.Argument{Kind: "stats", Description: value.NewMap(2).Set("tallies", tallies).Set("custom", value.Masked(p.Secrets, recap.Custom.Clone()))}
}
