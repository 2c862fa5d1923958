package py

import (
	"cmp"
	"math"
	"math/big"
	"slices"
	"strings"

	"shevek/core/value"
)

// Equal is Python's ==.
func Equal(a, b Value) bool { return equal(a, b, 0) }

func equal(a, b Value, depth int) bool {
	if x, ok := a.(value.String); ok {
		if y, ok := b.(value.String); ok {
			return x.Text == y.Text
		}
	}
	Trip(a)
	Trip(b)
	CheckDepth(depth)
	switch {
	case IsNumber(a) && IsNumber(b):
		order, ordered := compareNumbers(a, b)
		return ordered && order == 0
	case IsList(a) && IsList(b):
		x := Open(a).(*value.List)
		y := Open(b).(*value.List)
		return x.Tuple == y.Tuple && slices.EqualFunc(x.Items, y.Items, func(p, q Value) bool { return equal(p, q, depth+1) })
	case IsMap(a) && IsMap(b):
		return Len(a) == Len(b) && !slices.ContainsFunc(AsMap(a).Entries(), func(e value.Entry) bool {
			other, found := Get(b, e.Key)
			return !found || !equal(e.Value, other, depth+1)
		})
	case a.Type() != b.Type():
		return false
	}
	if x, ok := a.(Range); ok {
		y := b.(Range)
		n := x.Len()
		return n == y.Len() && (n == 0 || x.Start == y.Start && (n == 1 || x.Step == y.Step))
	}
	return value.Equal(a, b)
}

// compareNumbers is exact. Nothing is ordered with NaN.
func compareNumbers(a, b Value) (order int, ordered bool) {
	x, xInteger := Integer(a)
	y, yInteger := Integer(b)
	if xInteger && yInteger {
		m, mFits := x.Int64()
		n, nFits := y.Int64()
		if mFits && nFits {
			return cmp.Compare(m, n), true
		}
		return x.Big().Cmp(y.Big()), true
	}
	p := exactFloat(a)
	q := exactFloat(b)
	if p == nil || q == nil {
		return 0, false
	}
	return p.Cmp(q), true
}

func exactFloat(v Value) *big.Float {
	if i, ok := Integer(v); ok {
		return new(big.Float).SetInt(i.Big())
	}
	if f := AsFloat(v); !math.IsNaN(f) {
		return big.NewFloat(f)
	}
	return nil
}

// Compare applies one of Python's comparison operators.
func Compare(op string, a, b Value) bool {
	switch op {
	case "==":
		return Equal(a, b)
	case "!=":
		return !Equal(a, b)
	case "in":
		return Contains(b, a)
	case "not in":
		return !Contains(b, a)
	}
	order, ordered := order(op, Trip(a), Trip(b))
	return ordered && Holds(op, order)
}

// Holds reports whether op is true of two things in the given order.
func Holds(op string, order int) bool {
	switch op {
	case "<":
		return order < 0
	case "<=":
		return order <= 0
	case ">":
		return order > 0
	case ">=":
		return order >= 0
	case "!=":
		return order != 0
	}
	return order == 0
}

func order(op string, a, b Value) (int, bool) {
	if IsNumber(a) && IsNumber(b) {
		return compareNumbers(a, b)
	}
	if a.Type() == b.Type() {
		switch x := a.(type) {
		case value.String:
			return strings.Compare(x.Text, b.(value.String).Text), true
		case value.Bytes:
			return cmp.Compare(x, b.(value.Bytes)), true
		case TimeDelta:
			return cmp.Compare(x, b.(TimeDelta)), true
		case value.Date:
			if x.HasZone != b.(value.Date).HasZone {
				Fail("can't compare offset-naive and offset-aware datetimes")
			}
			return x.Time.Compare(b.(value.Date).Time), true
		}
	}
	if IsList(a) && IsList(b) && (a.Type() == "list") == (b.Type() == "list") {
		x := Elements(a)
		y := Elements(b)
		for i := range min(len(x), len(y)) {
			if !Equal(x[i], y[i]) {
				return order(op, x[i], y[i])
			}
		}
		return cmp.Compare(len(x), len(y)), true
	}
	Fail("'%s' not supported between instances of '%s' and '%s'", op, a.Type(), b.Type())
	return 0, false
}

// Sorted is Python's sorted. key may be nil.
func Sorted(items []Value, key func(Value) Value, reverse bool) []Value {
	type keyed struct{ key, item Value }
	pairs := Map(items, func(item Value) keyed {
		if key == nil {
			return keyed{item, item}
		}
		return keyed{key(item), item}
	})
	slices.SortStableFunc(pairs, func(a, b keyed) int {
		n, _ := order("<", Trip(a.key), Trip(b.key))
		if reverse {
			return -n
		}
		return n
	})
	return Map(pairs, func(p keyed) Value { return p.item })
}
