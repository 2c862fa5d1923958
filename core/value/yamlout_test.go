package value

import (
	"encoding/json"
	"os"
	"strings"
	"testing"
)

type recordedDump struct {
	Source, Output string
	Options        struct {
		Indent, Width int
		Canonical     bool
		Flow          *bool  `json:"default_flow_style"`
		Style         string `json:"default_style"`
		SortKeys      bool   `json:"sort_keys"`
		Unicode       bool   `json:"allow_unicode"`
		Start         bool   `json:"explicit_start"`
		End           bool   `json:"explicit_end"`
		LineBreak     string `json:"line_break"`
	}
}

func (r recordedDump) format() YAML {
	o := r.Options
	y := YAML{
		Indent: o.Indent, Width: o.Width, Canonical: o.Canonical, SortKeys: o.SortKeys, ASCII: !o.Unicode,
		ExplicitStart: o.Start, ExplicitEnd: o.End, LineBreak: o.LineBreak, Style: (o.Style + "\x00")[0],
	}
	if o.Flow == nil {
		y.Flow = FlowLeaves
	} else if *o.Flow {
		y.Flow = FlowAlways
	}
	return y
}

// TestYAMLFormat reads what PyYAML wrote, and must write it again as PyYAML does
// under other options. testdata/record_yaml.py makes the recordings.
func TestYAMLFormat(t *testing.T) {
	data, err := os.ReadFile("testdata/yaml_output.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		var r recordedDump
		if err := json.Unmarshal([]byte(line), &r); err != nil {
			t.Fatal(err)
		}
		v, err := Reader{}.YAML(&Source{Text: r.Source})
		if err != nil {
			t.Errorf("reading %q: %v", r.Source, err)
			continue
		}
		if got, err := r.format().Format(v); got != r.Output || err != nil {
			t.Errorf("%+v\n got %q, %v\nwant %q", r.format(), got, err, r.Output)
		}
	}
}
