package playbook

import (
	"slices"
	"strings"

	"shevek/core/module/all"
	"shevek/core/template"
	"shevek/core/value"
)

// Keyword is a keyword that a play, role or block passes down to its tasks. The
// innermost value wins.
type Keyword int

// The inherited keywords.
const (
	AnyErrorsFatal Keyword = iota
	Become
	BecomeExe
	BecomeFlags
	BecomeMethod
	BecomeUser
	CheckMode
	Connection
	Debugger
	DelegateFacts
	DelegateTo
	Diff
	IgnoreErrors
	IgnoreUnreachable
	NoLog
	Notify
	Port
	RemoteUser
	RunOnce
	Throttle
	Timeout
	keywordCount
)

var keywordNames = [keywordCount]string{
	"any_errors_fatal", "become", "become_exe", "become_flags", "become_method", "become_user", "check_mode",
	"connection", "debugger", "delegate_facts", "delegate_to", "diff", "ignore_errors", "ignore_unreachable", "no_log", "notify",
	"port", "remote_user", "run_once", "throttle", "timeout",
}

func (k Keyword) String() string { return keywordNames[k] }

// Keywords holds a value for each inherited keyword, or nil. A keyword that was
// written with no value is Null, and inherits nothing.
type Keywords [keywordCount]value.Value

// Shadowed is an outer value of a keyword, which holds if the inner ones give omit.
type Shadowed struct {
	Keyword Keyword
	Value   value.Value
}

// Context is all that the enclosing play, roles, blocks and imports say of a task.
// Its lists run from the outermost to the innermost.
type Context struct {
	Keywords       Keywords
	Shadowed       []Shadowed
	When           []value.Value
	Tags           []value.Value
	Environment    []value.Value
	ModuleDefaults []ModuleDefaults
	Collections    []string     // where short names of roles and actions are looked for
	Vars           []*value.Map // of blocks, imports and the task
	Params         []*value.Map // of dynamic includes
	Role           *Role
	// DefaultCollection is the one that holds the playbook, or "". Roles outside any search it too.
	DefaultCollection string

	// Files are the task files that led here, the current one last.
	Files []string
	// Via are the folders in the names that they were included by, since the role began.
	Via []string
}

// extend never writes to the array of list, which sibling tasks share.
func extend[T any](list []T, more ...T) []T { return append(slices.Clip(list), more...) }

// inherit returns c with the inherited keywords among f's.
func (l *Loader) inherit(c Context, f *fields) Context {
	for k := range keywordCount {
		if (f.kind == playKind || f.kind == importKind) && (k == DelegateTo || k == DelegateFacts || k == Notify) {
			continue
		}
		f.take(k.String())
		v, written := f.m.Get(k.String())
		if !written {
			continue
		}
		if _, mayOmit := v.(value.String); mayOmit && c.Keywords[k] != nil {
			c.Shadowed = extend(c.Shadowed, Shadowed{k, c.Keywords[k]})
		}
		if k == Debugger && !value.IsNull(v) && !template.IsTemplate(value.Text(v)) && !slices.Contains(debuggerModes(), value.Text(v)) {
			f.fail(f.m.KeyPos("debugger"), "'%s' is not a valid value for debugger. Must be one of %s", value.Text(v), strings.Join(debuggerModes(), ", "))
		}
		c.Keywords[k] = v
	}
	if f.kind != playKind {
		c.When = extend(c.When, asList(f.take("when"))...)
	}
	tags := splitTags(f.take("tags"))
	written := value.Texts(value.NewList(tags...))
	if l.SawTags != nil {
		l.SawTags(written)
	}
	for _, tag := range written {
		if tag == "all" || tag == "tagged" || tag == "untagged" {
			l.Warn(value.Problemf(f.m.KeyPos("tags"), "The tag '%s' is reserved for --tags and --skip-tags, where it does not mean the tasks that have it.", tag).WithRemedy("Use another name."))
		}
	}
	c.Tags = extend(c.Tags, tags...)
	c.Environment = extend(c.Environment, asList(f.take("environment"))...)
	for _, v := range asList(f.take("module_defaults")) {
		c.ModuleDefaults = extend(c.ModuleDefaults, l.moduleDefaults(f, v))
	}
	if own := f.collections(); own != nil {
		c.Collections = slices.Concat(own, c.Collections)
	}
	return c
}

func debuggerModes() []string {
	return []string{"always", "on_failed", "on_unreachable", "on_skipped", "never"}
}

// withVars returns c with f's vars keyword as block or task variables.
func (c Context) withVars(f *fields) Context {
	if vars := f.vars(); vars.Len() > 0 {
		c.Vars = extend(c.Vars, vars)
	}
	return c
}

// ShortName is module.Table.ShortName.
func ShortName(name string) string { return all.Modules().ShortName(name) }

// asList returns the items of a list, nothing for nil, and any other value alone.
func asList(v value.Value) []value.Value {
	if list, ok := v.(*value.List); ok {
		return list.Items
	}
	if value.IsNull(v) {
		return nil
	}
	return []value.Value{v}
}

func splitTags(v value.Value) []value.Value {
	text, ok := v.(value.String)
	if !ok || strings.Contains(text.Text, "{{") {
		return asList(v)
	}
	var tags []value.Value
	for tag := range strings.SplitSeq(text.Text, ",") {
		tags = append(tags, value.Str(strings.TrimSpace(tag)))
	}
	return tags
}
