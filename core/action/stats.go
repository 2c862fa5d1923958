package action

import (
	"math/big"
	"slices"

	"shevek/core/value"
	"shevek/core/vars"
)

// Stats is what set_stats reports.
type Stats struct {
	Data               *value.Map
	PerHost, Aggregate bool
}

func runSetStats(_ *Call, o options) (Result, error) {
	data, ok := o.given("data").(*value.Map)
	if !ok && o.given("data") != nil {
		return failure(withMsg(value.Str("The 'data' option needs to be a dictionary/hash"))), nil
	}
	for _, e := range data.Entries() {
		if problem := vars.CheckName(e.Key); problem != nil {
			return Result{}, problem
		}
	}
	s := &Stats{Data: data.Clone(), PerHost: o.flag("per_host"), Aggregate: o.flag("aggregate")}
	return Result{Stats: s, Data: value.NewMap(1).Set("ansible_stats",
		value.NewMap(3).Set("data", s.Data).Set("per_host", value.Bool(s.PerHost)).Set("aggregate", value.Bool(s.Aggregate)))}, nil
}

// AddTo adds these to the statistics known so far. It changes the lists and maps in known, which are its own copies.
func (s *Stats) AddTo(known *value.Map) {
	for name, v := range s.Data.All() {
		if old, ok := known.Get(name); ok && s.Aggregate {
			known.Set(name, aggregate(old, v))
		} else {
			known.Set(name, ownCopy(v))
		}
	}
}

// aggregate adds or joins two values. One of another type than the old is dropped.
func aggregate(old, more value.Value) value.Value {
	if old.Type() != more.Type() {
		return old
	}
	switch old := old.(type) {
	case value.Int:
		return value.NewBigInt(new(big.Int).Add(old.Big(), more.(value.Int).Big()))
	case value.Float:
		return old + more.(value.Float)
	case value.String:
		return value.Str(old.Text + value.Text(more))
	case *value.List:
		old.Items = append(old.Items, more.(*value.List).Items...)
		return old
	case *value.Map:
		return mergeInto(old, more.(*value.Map))
	}
	return more
}

// ownCopy returns v with new lists and maps, as deep as aggregate changes them.
func ownCopy(v value.Value) value.Value {
	switch v := v.(type) {
	case *value.List:
		return value.NewList(slices.Clone(v.Items)...)
	case *value.Map:
		return mergeInto(&value.Map{}, v)
	}
	return v
}

// mergeInto merges more into own at every depth, and returns own.
func mergeInto(own, more *value.Map) *value.Map {
	for _, e := range more.Entries() {
		old, _ := own.Lookup(e.Key)
		below, hadMap := old.(*value.Map)
		if above, ok := e.Value.(*value.Map); ok && hadMap {
			mergeInto(below, above)
		} else {
			own.Put(e.Key, ownCopy(e.Value))
		}
	}
	return own
}
