package argspec

import (
	"embed"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"shevek/core/module/internal/strs"
	"shevek/core/secret"
	"shevek/core/value"
)

// Spec is a parsed DOCUMENTATION. Beyond Ansible's schema it reads mutually_exclusive,
// required_together, required_one_of, required_if and required_by, an option's no_log,
// and the flag passes_other_options, of a module that hands its work to another.
type Spec struct {
	Module  string
	Summary string
	Options []Option

	rules
	open   bool
	within string // the option that these are the suboptions of
}

// Option is one argument of a module.
type Option struct {
	Name        string
	Description []string
	Type        string // str, path, bool, int, float, list, dict or raw
	Elements    string // the Type of a list's items, if it has one
	Aliases     []string
	Choices     []string
	Default     value.Value // nil when there is none
	Required    bool
	NoLog       bool  // its value is a secret
	Suboptions  *Spec // of a dict, or of each dict in a list
}

// Parse reads DOCUMENTATION YAML. It may extend the fragment "files", which
// has the options for owner, mode and the like.
func Parse(doc string) (*Spec, error) {
	parsed, err := value.Reader{}.YAML(&value.Source{Name: "DOCUMENTATION", Text: doc})
	if err != nil {
		return nil, err
	}
	root, _ := parsed.(*value.Map)
	spec := &Spec{Module: Text(root, "module"), Summary: Text(root, "short_description")}
	spec.open = Get(root, "passes_other_options") != nil
	if err := spec.addOptions(Get(root, "options")); err != nil {
		return nil, err
	}
	if spec.rules, err = parseRules(root); err != nil {
		return nil, err
	}
	for _, name := range value.Texts(Get(root, "extends_documentation_fragment")) {
		if err := spec.extend(name); err != nil {
			return nil, err
		}
	}
	return spec, nil
}

func (s *Spec) addOptions(doc value.Value) error {
	options, _ := doc.(*value.Map)
	for name, v := range options.All() {
		o, _ := v.(*value.Map)
		option := Option{
			Name: name, Description: value.Texts(Get(o, "description")), Type: Text(o, "type"), Elements: Text(o, "elements"),
			Aliases: value.Texts(Get(o, "aliases")), Choices: value.Texts(Get(o, "choices")),
			Default: Get(o, "default"), Required: Get(o, "required") == value.Bool(true), NoLog: Get(o, "no_log") == value.Bool(true),
		}
		if option.Type == "" {
			option.Type = "str"
		}
		if converter(option.Type) == nil || option.Elements != "" && converter(option.Elements) == nil {
			return fmt.Errorf("option %s of %s has an unknown type", name, s.Module)
		}
		if inner := Get(o, "suboptions"); inner != nil {
			option.Suboptions = &Spec{Module: s.Module, within: name}
			if err := option.Suboptions.addOptions(inner); err != nil {
				return err
			}
		}
		s.Options = append(s.Options, option)
	}
	return nil
}

//go:embed fragments/*.yml
var fragments embed.FS

// Fragment returns the text of one of the documentation fragments, or "".
func Fragment(name string) string {
	text, _ := fragments.ReadFile("fragments/" + name + ".yml")
	return string(text)
}

func (s *Spec) extend(name string) error {
	text, err := fragments.ReadFile("fragments/" + name + ".yml")
	if err != nil {
		return err
	}
	fragment, err := Parse(string(text))
	if err == nil {
		s.Options = append(s.Options, fragment.Options...)
	}
	return err
}

// Get returns the value of a key, or nil if it is absent or None.
func Get(m *value.Map, name string) value.Value {
	if v, _ := m.Get(name); !value.IsNull(v) {
		return v
	}
	return nil
}

// Text returns an argument as text, or "".
func Text(m *value.Map, name string) string {
	if v := Get(m, name); v != nil {
		return value.Text(v)
	}
	return ""
}

// Validate resolves aliases, converts types and applies defaults. The result
// has every option, with None for one that is unset, and keeps the aliases that
// were used. An error is a *value.Problem in Ansible's words, whose remedy may
// name the nearest option.
func (s *Spec) Validate(args *value.Map) (*value.Map, error) {
	return s.ValidateAs(s.Module, args, func(string, ...any) {})
}

// ValidateAs is Validate for a module that was called by another name, and gives its warnings to warnf.
func (s *Spec) ValidateAs(calledAs string, given *value.Map, warnf func(string, ...any)) (*value.Map, error) {
	args := value.NewMap(len(s.Options) + 1).Update(given)
	for _, o := range s.Options {
		for _, alias := range o.Aliases {
			if v, ok := given.Get(alias); ok {
				if args.Has(o.Name) {
					warnf("Both option %s and its alias %s are set.", o.Name, alias)
				}
				args.Set(o.Name, v)
			}
		}
	}
	if err := s.checkPresence(args); err != nil {
		return nil, err
	}
	for _, o := range s.Options {
		v, present := args.Get(o.Name)
		if !present {
			v = o.Default
		}
		if value.IsNull(v) && !o.Required && o.Default == nil {
			continue
		}
		v, err := o.convert(v)
		if err != nil {
			return nil, &value.Problem{Summary: err.Error(), Pos: given.KeyPos(o.Name)}
		}
		if v, err = o.Suboptions.validateEach(calledAs, v, warnf); err != nil {
			return nil, err
		}
		args.Set(o.Name, v)
	}
	if err := s.checkRequired(args); err != nil {
		return nil, err
	}
	for _, o := range s.Options {
		if !args.Has(o.Name) {
			args.Set(o.Name, value.Null{})
		}
	}
	if err := s.CheckNames(calledAs, given); err != nil {
		return nil, err
	}
	return args, nil
}

// validateEach validates a dict, or each of a list. A nil Spec takes anything.
func (s *Spec) validateEach(calledAs string, v value.Value, warnf func(string, ...any)) (value.Value, error) {
	if s == nil {
		return v, nil
	}
	if dict, ok := v.(*value.Map); ok {
		return s.ValidateAs(calledAs, dict, warnf)
	}
	list := value.NewList()
	for _, item := range value.Items(v) {
		valid, err := s.validateEach(calledAs, item, warnf)
		if err != nil {
			return nil, err
		}
		list.Items = append(list.Items, valid)
	}
	return list, nil
}

func (s *Spec) checkPresence(args *value.Map) error {
	var clashes, missing []string
	for _, group := range s.exclusive {
		if first := slices.IndexFunc(group, args.Has); first >= 0 && slices.ContainsFunc(group[first+1:], args.Has) {
			clashes = append(clashes, strings.Join(group, "|"))
		}
	}
	if clashes != nil {
		return value.Problemf(nil, "parameters are mutually exclusive: %s", strings.Join(clashes, ", "))
	}
	for _, o := range s.Options {
		if o.Required && !args.Has(o.Name) {
			missing = append(missing, o.Name)
		}
	}
	if missing != nil {
		slices.Sort(missing)
		return value.Problemf(nil, "missing required arguments: %s%s", strings.Join(missing, ", "), strs.If(s.within != "", " found in "+s.within))
	}
	return nil
}

// Option returns the option that has a name or alias, or nil.
func (s *Spec) Option(name string) *Option {
	if i := slices.IndexFunc(s.Options, func(o Option) bool { return o.Name == name || slices.Contains(o.Aliases, name) }); i >= 0 {
		return &s.Options[i]
	}
	return nil
}

// CheckNames fails for an argument that no option takes.
func (s *Spec) CheckNames(calledAs string, given *value.Map) error {
	unknown := slices.DeleteFunc(given.Names(), func(name string) bool {
		return s.Option(name) != nil
	})
	if len(unknown) == 0 || s.open {
		return nil
	}
	slices.Sort(unknown)
	supported, spellings := s.supported()
	prefix := strs.If(s.within != "", s.within+".")
	return value.Problemf(given.KeyPos(unknown[0]), "Unsupported parameters for (%s) module: %s. Supported parameters include: %s.",
		calledAs, prefix+strings.Join(unknown, ", "+prefix), supported).WithRemedy(value.DidYouMean(unknown[0], spellings))
}

// supported returns the options as a refusal lists them, and all their names and aliases.
func (s *Spec) supported() (listed string, spellings []string) {
	var names, aliases []string
	for _, o := range s.Options {
		names = append(names, o.Name)
		aliases = append(aliases, o.Aliases...)
	}
	slices.Sort(names)
	slices.Sort(aliases)
	return strings.Join(names, ", ") + strs.If(aliases != nil, " ("+strings.Join(aliases, ", ")+")"), slices.Concat(names, aliases)
}

// Bind fills the fields of an A that have an arg tag from validated arguments.
// A field of a pointer type, a slice or a value.Value stays nil for None.
func Bind[A any](args *value.Map) (a A) {
	bindStruct(reflect.ValueOf(&a).Elem(), args)
	return a
}

func bindStruct(target reflect.Value, args *value.Map) {
	for i := range target.NumField() {
		field := target.Field(i)
		info := target.Type().Field(i)
		if info.Anonymous {
			bindStruct(field, args)
			continue
		}
		v := Get(args, info.Tag.Get("arg"))
		if v == nil {
			continue
		}
		if field.Kind() == reflect.Pointer {
			field.Set(reflect.New(field.Type().Elem()))
			field = field.Elem()
		}
		switch p := field.Addr().Interface().(type) {
		case *string:
			*p = value.Text(v)
		case *bool:
			*p = value.Truth(v)
		case *int:
			n, _ := v.(value.Int).Int64()
			*p = int(n)
		case *float64:
			*p = float64(v.(value.Float))
		case *[]string:
			*p = append([]string{}, value.Texts(v)...)
		case *value.Value:
			*p = v
		}
	}
}

// WithoutSecrets returns args with a placeholder for each option marked no_log, however short its value.
func (s *Spec) WithoutSecrets(args *value.Map) *value.Map {
	shown := args
	for _, o := range s.Options {
		if !o.NoLog {
			continue
		}
		for _, name := range append([]string{o.Name}, o.Aliases...) {
			if !value.IsNull(Get(args, name)) {
				shown = shown.Clone().Set(name, value.Str(secret.Placeholder))
			}
		}
	}
	return shown
}

// Without returns a copy of args that lacks some.
func Without(args *value.Map, names ...string) *value.Map {
	rest := value.NewMap(args.Len()).Update(args)
	for _, name := range names {
		rest.Delete(name)
	}
	return rest
}
