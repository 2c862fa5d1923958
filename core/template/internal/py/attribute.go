package py

import (
	"math"
	"math/big"
	"strings"

	"shevek/core/value"
)

// GetAttr is Jinja's v.name: an attribute, or else an item. key is name as a value.
func GetAttr(v Value, name string, key Value) Value {
	if found, ok := Attribute(v, name); ok {
		return found
	}
	if found, ok := Subscript(v, key); ok {
		return found
	}
	m := missing(v, key)
	if m != v && m.format == noAttribute {
		m.format = "object of type '%s' has no attribute '%s'"
		m.args = []any{TypeName(v), name} // the name is not data
	}
	return m
}

// GetItem is Jinja's v[key]: an item, or else an attribute.
func GetItem(v, key Value) Value {
	if m, ok := v.(*Marker); ok {
		return m
	}
	Trip(key)
	if found, ok := Subscript(v, key); ok {
		return found
	}
	if name, ok := key.(value.String); ok {
		if found, ok := Attribute(v, name.Text); ok {
			return found
		}
	}
	return missing(v, key)
}

const noAttribute = "object of type '%s' has no attribute %s"

func missing(v, key Value) *Marker {
	switch v := v.(type) {
	case *Marker:
		return v
	case Blank:
		v.trip()
	case interface{ Missing(key Value) *Marker }:
		return v.Missing(key)
	}
	if !Truth(key) && !IsString(key) {
		return Undefined("%s object has no element %s", TypeName(v), key)
	}
	m := Undefined(noAttribute, TypeName(v), key)
	if name, ok := key.(value.String); ok {
		m.Owner = v
		m.Name = name.Text
	}
	return m
}

// Attribute is Python's getattr.
func Attribute(v Value, name string) (Value, bool) {
	var method func(Args) Value
	switch self := v.(type) {
	case *value.Map, LazyMap:
		method = mapMethod(v, name)
	case value.String:
		method = stringMethod(self, name)
	case value.Bytes:
		method = bytesMethod(self, name)
	case value.Date:
		return dateAttribute(self, name)
	case value.Int, value.Bool, value.Float:
		return numberAttribute(v, name)
	case Object:
		return self.Attr(name)
	case *value.List, LazyList:
		method = listMethod(v, name)
	case Range:
		if n, ok := map[string]int{"start": self.Start, "stop": self.Stop, "step": self.Step}[name]; ok {
			return Int(n), true
		}
		method = listMethod(v, name)
	}
	return bound(name, method)
}

func bound(name string, method func(Args) Value) (Value, bool) {
	if method == nil {
		return nil, false
	}
	return &Func{Name: name, Run: method}, true
}

// constant makes a method that takes no arguments.
func constant(result func() Value) func(Args) Value {
	return func(a Args) Value {
		a.Bind()
		return result()
	}
}

func numberAttribute(v Value, name string) (Value, bool) {
	i, isInteger := Integer(v)
	switch {
	case name == "real" || name == "numerator" && isInteger:
		return Unary("+", v), true
	case name == "imag" && isInteger:
		return Int(0), true
	case name == "imag":
		return value.Float(0), true
	case name == "denominator" && isInteger:
		return Int(1), true
	case name == "is_integer":
		return bound(name, constant(func() Value { return Bool(isInteger || math.Mod(AsFloat(v), 1) == 0) }))
	case name == "bit_length" && isInteger:
		return bound(name, constant(func() Value { return Int(i.Big().BitLen()) }))
	case name == "bit_count" && isInteger:
		return bound(name, constant(func() Value { return Int(strings.Count(new(big.Int).Abs(i.Big()).Text(2), "1")) }))
	}
	return nil, false
}

// Call is Python's f(args).
func Call(f Value, args Args) Value {
	switch f := f.(type) {
	case Callable:
		return f.Call(args)
	case *Marker:
		return f
	case Blank:
		f.trip()
	}
	if m := args.Marker(); m != nil {
		return m
	}
	return Failure("'%s' object is not callable", f.Type())
}
