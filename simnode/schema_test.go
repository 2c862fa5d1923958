package simnode

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"shevek/core/value"
	"shevek/simnode/internal/machine"
)

func TestSchemaHasTheReadersWords(t *testing.T) {
	type definition struct {
		Pattern    string
		Properties map[string]struct{ Pattern string }
	}
	var schema struct {
		Definitions map[string]definition `json:"$defs"`
	}
	if err := json.Unmarshal([]byte(FleetSchema), &schema); err != nil {
		t.Fatal(err)
	}
	for kind, keys := range fleetKeys() {
		if got := slices.Sorted(maps.Keys(schema.Definitions[kind].Properties)); !slices.Equal(got, slices.Sorted(slices.Values(keys))) {
			t.Errorf("%s has %q in the schema, and %q in the reader", kind, got, keys)
		}
	}
	for pattern, names := range map[string][]string{
		schema.Definitions["fault"].Pattern: faultNames(), schema.Definitions["node"].Properties["distribution"].Pattern: machine.DistributionIDs(),
	} {
		if !strings.HasPrefix(pattern, "^("+strings.Join(names, "|")+")") {
			t.Errorf("%s does not list %q", pattern, names)
		}
	}
}

func readFile(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestSchemaAgreesWithTheReader(t *testing.T) {
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(FleetSchema))
	compiler := jsonschema.NewCompiler()
	if err != nil || compiler.AddResource("fleet.json", document) != nil {
		t.Fatal(err)
	}
	schema := compiler.MustCompile("fleet.json")
	const head = "version: 1\nnodes:\n- hosts: a\n  "
	valid := map[string]bool{
		regexp.MustCompile("(?s)```yaml\n(.*?)```").FindStringSubmatch(readFile(t, "../docs/simulator.md"))[1]: true,
		"version: 1\nnodes: {hosts: a, faults: hang, replies: {command: x}}":                                   true,
		"version: 1": false, "version: 2\nnodes: [{hosts: a}]": false, "version: 1\nnodes: [{groups: a}]": false,
	}
	for _, line := range []string{
		"user: {}", "faults: [hung]", "python: 3.9", "python: '2.7'", "distribution: debian", "systemd: 1", "mounts: {tmp: }", "mounts: {/tmp: {free: -1}}",
		"mounts: {/tmp: {free: 1KB}}", "files: {/a: 1}", "files: {/a: {mode: '9'}}", "files: {/a: {mode: 0644}}", "users: {a: {sudo: always}}",
		"users: {a: {home: a}}", "replies: [{rc: 1}]", "replies: [{command: a, rc: 256}]", "services: {a: {running: up}}", "repository: {a: {version: 1}}",
		"image: --privileged", "network: none", "image: a\n  engine: lxc", "image: a\n  replies: []", "image: a\n  systemd: true", "image: a\n  env: {A: 1}",
	} {
		valid[head+line] = false
	}
	files, _ := filepath.Glob("../examples/*/fleet.yml")
	for _, file := range append(files, "testdata/everything.yml") {
		valid[readFile(t, file)] = true
	}
	for text, want := range valid {
		parsed, _ := value.Reader{}.YAML(&value.Source{Text: text})
		asJSON, _ := value.JSON{}.Format(parsed)
		instance, _ := jsonschema.UnmarshalJSON(strings.NewReader(asJSON))
		_, readerSays := load(t, text)
		if schemaSays := schema.Validate(instance); (schemaSays == nil) != want || (readerSays == nil) != want {
			t.Errorf("%s\nthe schema says %v, and the reader %v", text, schemaSays, readerSays)
		}
	}
}

func TestManualHasEveryWord(t *testing.T) {
	manual := readFile(t, "../docs/simulator.md") + readFile(t, "../docs/containers.md")
	for _, word := range slices.Concat(append(slices.Collect(maps.Values(fleetKeys())), faultNames(), machine.DistributionIDs())...) {
		if !strings.Contains(manual, "`"+word+"`") && !strings.Contains(manual, "\n"+word+":") {
			t.Errorf("the manual lacks %s", word)
		}
	}
}
