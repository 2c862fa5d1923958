package value

import (
	"math"
	"math/big"
	"slices"
	"strings"
)

// Truth is Python's bool(v).
func Truth(v Value) bool {
	switch v := v.(type) {
	case nil, Null:
		return false
	case Bool:
		return bool(v)
	case Int:
		return v.big != nil || v.small != 0
	case Float:
		return v != 0
	case String:
		return v.Text != ""
	case Bytes:
		return v != ""
	case *List:
		return len(v.Items) > 0
	case *Map:
		return v.Len() > 0
	}
	return true
}

// ParseBool reads v as Ansible reads a boolean option: yes, on, true, t, y, 1
// and their opposites, in any case. ok is false for anything else.
func ParseBool(v Value) (b, ok bool) {
	switch v := v.(type) {
	case Bool:
		return bool(v), true
	case Int:
		return v.small == 1, v.big == nil && (v.small == 0 || v.small == 1)
	case Float:
		return v == 1, v == 0 || v == 1
	case String:
		switch strings.ToLower(strings.TrimSpace(v.Text)) {
		case "y", "yes", "on", "1", "true", "t":
			return true, true
		case "n", "no", "off", "0", "false", "f":
			return false, true
		}
	}
	return false, false
}

// Equal is Python's ==. Marks and positions do not count.
func Equal(a, b Value) bool {
	switch a := a.(type) {
	case String:
		b, ok := b.(String)
		return ok && a.Text == b.Text
	case Int:
		if b, ok := b.(Int); ok && a.big == nil && b.big == nil {
			return a.small == b.small
		}
	case Date:
		b, ok := b.(Date)
		return ok && a.HasTime == b.HasTime && a.HasZone == b.HasZone && a.Time.Equal(b.Time)
	case *List:
		b, ok := b.(*List)
		return ok && a.Tuple == b.Tuple && slices.EqualFunc(a.Items, b.Items, Equal)
	case *Map:
		b, ok := b.(*Map)
		return ok && equalMaps(a, b)
	}
	if x, ok := number(a); ok {
		y, ok := number(b)
		return ok && x.Cmp(y) == 0
	}
	return a == b
}

func equalMaps(a, b *Map) bool {
	if a.Len() != b.Len() {
		return false
	}
	for _, e := range a.Entries() {
		if other, ok := b.Lookup(e.Key); !ok || !Equal(e.Value, other) {
			return false
		}
	}
	return true
}

// number returns a bool, int or float exactly. NaN is not a number.
func number(v Value) (*big.Float, bool) {
	switch v := v.(type) {
	case Bool:
		if v {
			return big.NewFloat(1), true
		}
		return new(big.Float), true
	case Int:
		return new(big.Float).SetInt(v.Big()), true
	case Float:
		if !math.IsNaN(float64(v)) {
			return big.NewFloat(float64(v)), true
		}
	}
	return nil, false
}
