package transport

import (
	"bytes"
	"io"
	"strings"
	"testing"
)

func TestForwardedAgentLoadsNoLibrary(t *testing.T) {
	const list, addCard, answer, failure = "\x00\x00\x00\x01\x0b", "\x00\x00\x00\x02\x14x", "\x00\x00\x00\x01\x0c", "\x00\x00\x00\x01\x05"
	type stream struct {
		io.Reader
		io.Writer
	}
	var toNode, toAgent bytes.Buffer
	relayAgent(stream{strings.NewReader(addCard + list + "\xff\xff\xff\xff"), &toNode}, stream{strings.NewReader(answer), &toAgent})
	if toAgent.String() != list || toNode.String() != failure+answer {
		t.Errorf("the agent got %q, and the node %q", &toAgent, &toNode)
	}
}
