package e2e

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"shevek/core/delivery/agent"
)

func TestVersionSaysWhetherThereIsAnAgent(t *testing.T) {
	t.Parallel()
	expect(t, t.TempDir(), "shevek --version", 0, "agents: Linux on ")
	if said := agent.DescribeAgents("/bin/bash"); !strings.Contains(said, "CGO_ENABLED=0") {
		t.Errorf("of a program that is dynamically linked: %s", said)
	}
}

func TestDockerfileHasTheGoOfTheModule(t *testing.T) {
	t.Parallel()
	version := regexp.MustCompile(`(?m)^go (\d+\.\d+)`).FindStringSubmatch(string(must(os.ReadFile("../go.mod"))(t)))[1]
	if !strings.Contains(string(must(os.ReadFile("../Dockerfile"))(t)), "GO_IMAGE=golang:"+version+"\n") {
		t.Errorf("GO_IMAGE is not golang:%s", version)
	}
}
