package action

import (
	"testing"

	"shevek/core/value"
)

func TestAddingStatsLeavesTheTasksDataAlone(t *testing.T) {
	parse := func(text string) *value.Map {
		parsed, err := value.ParseJSON(text)
		if err != nil {
			t.Fatal(err)
		}
		return parsed.(*value.Map)
	}
	const given = `{"list": [1], "map": {"inner": {"a": 1}, "list": [1]}}`
	first := &Stats{Data: parse(given), Aggregate: true}
	known := &value.Map{}
	first.AddTo(known)
	(&Stats{Data: parse(`{"list": [2], "map": {"inner": {"b": 2}, "list": [2]}}`), Aggregate: true}).AddTo(known)
	if want := parse(`{"list": [1, 2], "map": {"inner": {"a": 1, "b": 2}, "list": [2]}}`); !value.Equal(known, want) {
		t.Errorf("the sum is %s", value.Repr(known))
	}
	if !value.Equal(first.Data, parse(given)) {
		t.Errorf("the first task's data became %s", value.Repr(first.Data))
	}
}
