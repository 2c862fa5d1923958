package action

import (
	"context"
	"strings"
	"testing"

	"shevek/core/delivery"
	"shevek/core/value"
)

// printingNode answers every raw command with the same output.
type printingNode struct {
	Node
	stdout string
}

func (n printingNode) Raw(context.Context, string, string) (delivery.RawOutput, error) {
	return delivery.RawOutput{Stdout: n.stdout}, nil
}

func TestRebootTakesItsCommandFromTheLastLineOfTheSearch(t *testing.T) {
	search := func(stdout string) (string, error) {
		args := value.NewMap(2).Set("reboot_command", value.Str("halt -p")).Set("search_paths", value.NewList(value.Str("/sbin")))
		return rebooter{Call: &Call{Node: printingNode{stdout: stdout}}, options: options{args}}.commandLine(t.Context())
	}
	if line, err := search("Welcome\r\n/sbin/halt\r\n"); err != nil || line != "/sbin/halt -p" {
		t.Errorf("after a noisy login: %q, %v", line, err)
	}
	if line, err := search(""); err == nil || !strings.Contains(err.Error(), `Unable to find command "halt"`) {
		t.Errorf("with no output: %q, %v", line, err)
	}
}
