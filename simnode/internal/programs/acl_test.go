package programs

import (
	"slices"
	"testing"

	"shevek/core/system"
)

func TestChmodLikeGivesExactlyTheACL(t *testing.T) {
	p := logIn(t, "ops")
	sys := p.System(system.Context{Dir: "/home/ops"})
	for _, want := range [][]string{{"user:guest:r--"}, nil} {
		if err := sys.Write(t.Context(), system.Create{Path: "old", Append: true}, system.Create{Path: "new", Append: true}); err != nil {
			t.Fatal(err)
		}
		if err := p.StoreACL("/home/ops/old", want); err != nil {
			t.Fatal(err)
		}
		err := sys.Write(t.Context(), system.Chmod{Path: "new", Perm: 0o640, Like: "old"})
		if got := p.ACLOf("/home/ops/new"); err != nil || !slices.Equal(got, want) {
			t.Errorf("got %q and %v, want %q", got, err, want)
		}
	}
}
