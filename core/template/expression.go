package template

import (
	"slices"
	"strings"

	"shevek/core/template/internal/filter"
	"shevek/core/template/internal/py"
	"shevek/core/template/internal/syntax"
	"shevek/core/value"
)

// expression computes a value, which may be a marker.
type expression = func(*frame) value.Value

func (c *compiler) expression(e syntax.Expr) expression {
	switch e := e.(type) {
	case nil:
		return func(*frame) value.Value { return nil }
	case *syntax.Const:
		return constant(e)
	case *syntax.Name:
		c.uses[e.Name]++
		return func(f *frame) value.Value {
			if v := f.resolve(e.Name); v != nil {
				return v
			}
			return &py.Marker{Undefined: true, Name: e.Name, Source: f.unit, Offset: e.Offset()}
		}
	case *syntax.List:
		items := py.Map(e.Items, c.expression)
		return func(f *frame) value.Value { return &value.List{Items: f.all(items), Tuple: e.Tuple} }
	case *syntax.Dict:
		return c.dict(e)
	case *syntax.Attr:
		return c.attribute(e)
	case *syntax.Index:
		return c.index(e)
	case *syntax.Slice:
		return c.slice(e)
	case *syntax.Unary:
		return c.unary(e)
	case *syntax.Binary:
		return c.binary(e)
	case *syntax.Concat:
		return c.concat(e)
	case *syntax.Compare:
		return c.compare(e)
	case *syntax.Cond:
		return c.cond(e)
	case *syntax.Call:
		c.mentionLookup(e)
		callee := c.expression(e.Of)
		args := c.arguments(e.Args)
		return func(f *frame) value.Value { return f.call(e.Offset(), callee(f), args(f)) }
	}
	return c.filter(e.(*syntax.Filter))
}

func (f *frame) all(expressions []expression) []value.Value {
	if len(expressions) == 0 {
		return nil
	}
	values := make([]value.Value, len(expressions))
	for i, e := range expressions {
		values[i] = e(f)
	}
	return values
}

const embeddedWarning = "Jinja constant strings should not contain embedded templates. " +
	"This feature will be disabled by default in ansible-core 2.23."

// constant compiles a literal. One with a template in it is evaluated in a
// conditional, and as the term of a lookup.
func constant(e *syntax.Const) expression {
	text, ok := e.Value.(value.String)
	if !ok || !IsTemplate(text.Text) {
		return func(*frame) value.Value { return e.Value }
	}
	return func(f *frame) value.Value {
		embedded := value.String{Text: text.Text, Marks: py.Embedded, Pos: f.unit.origin}
		if f.conditional {
			f.at(e.Offset())
			return f.scope.embedded(embedded)
		}
		return embedded
	}
}

func (s *Scope) embedded(literal value.String) value.Value {
	s.run.Warn(embeddedWarning)
	literal.Marks = value.Trusted
	return s.evaluate(literal)
}

func (c *compiler) dict(e *syntax.Dict) expression {
	keys := py.Map(e.Keys, c.expression)
	values := py.Map(e.Values, c.expression)
	return func(f *frame) value.Value {
		m := value.NewMap(len(keys))
		for i := range keys {
			key := keys[i](f)
			v := values[i](f)
			f.at(e.Offset())
			m.Put(py.Key(key), v)
		}
		return m
	}
}

// mutator returns a method that changes v. The compiler has seen its name, so the
// template works on copies.
func mutator(v value.Value, name string) value.Value {
	switch v.(type) {
	case *lazyList, *lazyMap:
		v = privateCopy(v) // in case another template handed it over
	case *value.List, *value.Map:
	default:
		return nil
	}
	method, _ := py.Mutator(v, name)
	return method
}

func (c *compiler) attribute(e *syntax.Attr) expression {
	of := c.expression(e.Of)
	key := py.Str(e.Name)
	mutates := py.Mutates(e.Name)
	c.mutates = c.mutates || mutates
	return func(f *frame) value.Value {
		v := of(f)
		if mutates {
			if method := mutator(v, e.Name); method != nil {
				return method
			}
		}
		if _, isDate := v.(value.Date); isDate && (e.Name == "now" || e.Name == "utcnow") {
			f.run.Volatile()
		}
		return f.placed(py.GetAttr(v, e.Name, key), e.Offset())
	}
}

func (c *compiler) index(e *syntax.Index) expression {
	of := c.expression(e.Of)
	key := c.expression(e.Key)
	method := ""
	if literal, ok := e.Key.(*syntax.Const); ok && py.Mutates(value.Text(literal.Value)) {
		method = value.Text(literal.Value)
		c.mutates = true
	}
	return func(f *frame) value.Value {
		v := of(f)
		item := f.run.indexer.GetItem(v, key(f))
		if _, isMethod := item.(*py.Func); isMethod && method != "" {
			return py.Or(mutator(v, method), item)
		}
		return f.placed(item, e.Offset())
	}
}

func (c *compiler) slice(e *syntax.Slice) expression {
	parts := py.Map([]syntax.Expr{e.Of, e.Start, e.Stop, e.Step}, c.expression)
	return func(f *frame) value.Value {
		p := f.all(parts)
		f.at(e.Offset())
		return f.derived(f.run.indexer.Slice(p[0], p[1], p[2], p[3]), p[0], nil)
	}
}

// derived keeps a list lazy that was made from a lazy one.
func (f *frame) derived(result, a, b value.Value) value.Value {
	_, aIsLazy := a.(*lazyList)
	_, bIsLazy := b.(*lazyList)
	if aIsLazy || bIsLazy {
		return f.run.own(result)
	}
	return result
}

func (c *compiler) unary(e *syntax.Unary) expression {
	of := c.expression(e.Of)
	if e.Op == "not" {
		return func(f *frame) value.Value { return value.Bool(!py.Truth(of(f))) }
	}
	return func(f *frame) value.Value {
		v := of(f)
		f.at(e.Offset())
		return py.Unary(e.Op, v)
	}
}

func (c *compiler) binary(e *syntax.Binary) expression {
	left := c.expression(e.Left)
	right := c.expression(e.Right)
	if decisive := e.Op == "or"; decisive || e.Op == "and" {
		return func(f *frame) value.Value {
			if v := left(f); py.Truth(v) == decisive {
				return v
			}
			return right(f)
		}
	}
	if formatsInTurn(e) {
		items := py.Map(e.Right.(*syntax.List).Items, c.expression)
		right = func(f *frame) value.Value {
			return py.Tuple(py.Map(items, func(item expression) value.Value { return py.Deep(item(f)) })...)
		}
	}
	onLazyList := (e.Op == "+" || e.Op == "*") && !written(e.Left)
	isResult := slices.Contains(c.results, syntax.Expr(e))
	return func(f *frame) value.Value {
		a := left(f)
		b := right(f)
		f.at(e.Offset())
		if m, ok := b.(*py.Marker); ok && onLazyList && a.Type() == "list" { // in Ansible this is not an undefined value
			panic(m.Hardened("can only concatenate list (not \"%s\") to list", m.Type()))
		}
		if e.Op == "+" {
			if sum := f.sum(a, b, isResult); sum != nil {
				return sum
			}
			return f.derived(f.run.appender.Add(a, b), a, b)
		}
		return f.derived(py.Binary(e.Op, a, b), a, b)
	}
}

// written reports whether e is made of list displays, which Ansible does not make lazy.
func written(e syntax.Expr) bool {
	if sum, ok := e.(*syntax.Binary); ok {
		return written(sum.Left) && (sum.Op == "*" || written(sum.Right))
	}
	if slice, ok := e.(*syntax.Slice); ok {
		return written(slice.Of)
	}
	_, ok := e.(*syntax.List)
	return ok
}

// formatsInTurn reports whether e is like '%s-%s' % (a, b), where Python turns each
// item into text before it evaluates the next.
func formatsInTurn(e *syntax.Binary) bool {
	format, isConst := e.Left.(*syntax.Const)
	items, isList := e.Right.(*syntax.List)
	if e.Op != "%" || !isConst || !isList || !items.Tuple {
		return false
	}
	return !slices.ContainsFunc(strings.Split(value.Text(format.Value), "%")[1:], func(directive string) bool {
		return strings.IndexAny(strings.TrimLeft(directive, "-.0123456789"), "sra") != 0
	})
}

func (c *compiler) concat(e *syntax.Concat) expression {
	parts := py.Map(e.Parts, c.expression)
	return func(f *frame) value.Value { return value.Str(f.run.appender.Join(py.Map(f.all(parts), py.Text))) }
}

func (c *compiler) compare(e *syntax.Compare) expression {
	if owner := keysOwner(e); owner != nil {
		return c.inKeys(e, owner)
	}
	operands := py.Map(e.Operands, c.expression)
	return func(f *frame) value.Value {
		left := operands[0](f)
		for i, op := range e.Ops {
			right := operands[i+1](f)
			f.at(e.Offset())
			if !f.holds(op, left, right) {
				return value.Bool(false)
			}
			left = right
		}
		return value.Bool(true)
	}
}

// holds is py.Compare, for which a list that is searched often becomes a set.
func (f *frame) holds(op string, left, right value.Value) bool {
	if op == "in" || op == "not in" {
		return f.run.searcher.Contains(right, left) == (op == "in")
	}
	return py.Compare(op, left, right)
}

// keysOwner returns the x.keys of `item in x.keys()`, or nil for any other comparison.
func keysOwner(e *syntax.Compare) *syntax.Attr {
	call, isCall := e.Operands[1].(*syntax.Call)
	if !isCall || len(e.Ops) > 1 || e.Ops[0] != "in" && e.Ops[0] != "not in" {
		return nil
	}
	method, isMethod := call.Of.(*syntax.Attr)
	if !isMethod || method.Name != "keys" || len(call.Args.Positional)+len(call.Args.Named) > 0 || call.Args.Star != nil || call.Args.StarStar != nil {
		return nil
	}
	return method
}

// inKeys compiles `item in x.keys()`, which makes no list of the keys to look for a string.
func (c *compiler) inKeys(e *syntax.Compare, method *syntax.Attr) expression {
	item := c.expression(e.Operands[0])
	owner := c.expression(method.Of)
	return func(f *frame) value.Value {
		wanted := item(f)
		keys := owner(f)
		_, isPlain := keys.(*value.Map)
		_, isLazy := keys.(*lazyMap)
		if !isPlain && !isLazy || !py.IsString(wanted) {
			callee := f.placed(py.GetAttr(keys, method.Name, py.Str(method.Name)), method.Offset())
			keys = f.call(e.Operands[1].Offset(), callee, py.Args{})
		}
		f.at(e.Offset())
		return value.Bool(py.Compare(e.Ops[0], wanted, keys))
	}
}

func (c *compiler) cond(e *syntax.Cond) expression {
	guarded := c.guarded
	c.guarded = true
	test := c.expression(e.Test)
	then := c.expression(e.Then)
	otherwise := c.expression(e.Else)
	c.guarded = guarded
	return func(f *frame) value.Value {
		if py.Truth(test(f)) {
			return then(f)
		}
		return py.Or(otherwise(f), py.Blank{})
	}
}

func (c *compiler) arguments(a syntax.Args) func(*frame) py.Args {
	positional := py.Map(a.Positional, c.expression)
	named := py.Map(a.Named, c.expression)
	star := c.expression(a.Star)
	starStar := c.expression(a.StarStar)
	return func(f *frame) py.Args {
		args := py.Args{Positional: f.all(positional), Names: slices.Clip(a.Names), Named: f.all(named)}
		if a.Star != nil {
			args.Positional = append(args.Positional, py.Elements(star(f))...)
		}
		if a.StarStar != nil {
			for _, e := range py.AsMap(starStar(f)).Entries() {
				if slices.Contains(args.Names, py.AsString(e.Key)) {
					py.Fail("got multiple values for keyword argument %s", e.Key)
				}
				args.Names = append(args.Names, py.AsString(e.Key))
				args.Named = append(args.Named, e.Value)
			}
		}
		if f.run.private {
			args.Positional = py.Map(args.Positional, privateCopy)
			args.Named = py.Map(args.Named, privateCopy)
		}
		return args
	}
}

func (f *frame) call(offset int, callee value.Value, args py.Args) value.Value {
	f.at(offset)
	return f.run.own(f.placed(py.Call(callee, args), offset))
}

func (c *compiler) filter(e *syntax.Filter) expression {
	of := func(f *frame) value.Value { return f.input }
	if c.isUniqueOfSum(e) {
		c.results = append(c.results, e.Of) // so it may give a py.Extension
	}
	if e.Of != nil {
		of = c.expression(e.Of)
	}
	args := c.arguments(e.Args)
	kind := filter.Filters
	if e.Test {
		kind = filter.Tests
	}
	if strings.HasSuffix(e.Name, "_yaml") && strings.Contains(e.Name, "to_") {
		c.mutates = true // its anchors show which containers are copies
	}
	c.mentionFilter(kind, e)
	plugin := c.plugins.Find(kind, e.Name)
	if plugin == nil {
		if !c.guarded && c.fault == nil {
			c.refuse(e.Offset(), "No %s named '%s'.", string(kind), e.Name)
			c.fault.Remedy = c.plugins.Suggest(kind, e.Name)
		}
		return func(f *frame) value.Value {
			of(f)
			f.at(e.Offset())
			panic(f.run.Plugins().Unknown(kind, e.Name))
		}
	}
	mayExtend := slices.Contains([]string{"combine", "union"}, value.PluginName(e.Name)) && slices.Contains(c.results, syntax.Expr(e))
	return func(f *frame) value.Value {
		in := f.run.own(of(f))
		if sum, ok := in.(py.Extension); ok {
			if unique := uniqueExtension(sum); unique != nil {
				return unique
			}
			in = updated(sum.Base, sum.More)
		}
		call := filter.Call{Args: args(f), Env: f.run}
		if mayExtend {
			call.Result = f
		}
		f.at(e.Offset())
		return f.run.own(f.placed(plugin.Apply(call, in), e.Offset()))
	}
}
