package action

import (
	"context"
	"os"
	"strings"
	"testing"

	"shevek/core/module"
	"shevek/core/value"
)

// echoNode runs nothing, and gives a module's arguments back as its invocation.
type echoNode struct {
	Node
	sent string
}

func (n *echoNode) Module(_ context.Context, call module.Call) (module.Result, error) {
	n.sent = value.Repr(call.Args)
	return module.Result{Invocation: call.Args.Clone()}, nil
}

func TestFileOfAFormStaysOutOfTheResult(t *testing.T) {
	path := t.TempDir() + "/key"
	if err := os.WriteFile(path, []byte("hunter2"), 0o600); err != nil {
		t.Fatal(err)
	}
	body := value.NewMap(1).Set("part", value.NewMap(1).Set("filename", value.Str(path)))
	node := &echoNode{}
	res, err := runURI(t.Context(), &Call{Node: node, Args: value.NewMap(2).Set("body_format", value.Str("form-multipart")).Set("body", body)})
	if err != nil || !strings.Contains(node.sent, "hunter2") {
		t.Fatalf("got %v, and sent %s", err, node.sent)
	}
	if shown := value.Repr(res.ItemFields()); strings.Contains(shown, "hunter2") || !strings.Contains(shown, path) {
		t.Errorf("got %s", shown)
	}
}
