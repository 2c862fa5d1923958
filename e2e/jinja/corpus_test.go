//go:build containers

package jinja

import (
	"flag"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"shevek/core/template"
	"shevek/core/value"
)

var corpus = flag.String("corpus", "", "a folder of Ansible projects whose templates must compile")

// sample is a text that Ansible may evaluate.
type sample struct {
	text  string
	form  template.Form
	where string
}

// TestCorpusCompiles compiles every template of other people's projects, and asks
// Jinja about those that fail. Nothing of them is evaluated.
func TestCorpusCompiles(t *testing.T) {
	if *corpus == "" {
		t.Skip("name a folder with -corpus")
	}
	samples := findSamples(t, *corpus)
	engine := template.New(template.Options{})
	missingPlugin := regexp.MustCompile(`No (filter|test) named '[^']*'`)
	missing, forms := map[string]int{}, map[template.Form]int{}
	var refused []sample
	var texts []string
	for _, s := range samples {
		forms[s.form]++
		err := engine.Check(s.text, s.form)
		if err == nil {
			continue
		}
		if name := missingPlugin.FindString(err.Error()); name != "" {
			missing[name]++
			continue
		}
		if s.form == template.Expression {
			s.text = "{{ " + s.text + " }}"
		}
		s.where += ": " + err.Error()
		refused, texts = append(refused, s), append(texts, s.text)
	}
	t.Logf("%d files, %d strings and %d conditionals; %d are not Jinja", forms[template.File], forms[template.Inline], forms[template.Expression], len(refused))
	for _, name := range slices.Sorted(maps.Keys(missing)) {
		t.Logf("%s in %d", name, missing[name])
	}
	parses, err := startAnsible(t).Parses(t.Context(), texts)
	if err != nil {
		t.Fatal(err)
	}
	for i, s := range refused {
		if parses[i] {
			t.Errorf("Jinja parses %s", s.where)
		}
	}
}

func findSamples(t *testing.T, root string) (samples []sample) {
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		data, err := os.ReadFile(path)
		switch ext := filepath.Ext(path); {
		case ext == ".j2" || strings.Contains(path, "/templates/"):
			samples = append(samples, sample{string(data), template.File, path})
		case ext == ".yml" || ext == ".yaml" || strings.Contains(path, "_vars/"):
			document, err := value.Reader{}.YAML(&value.Source{Name: path, Text: string(data)})
			if err != nil {
				t.Logf("not read: %v", err)
			}
			samples = appendStrings(samples, document, false)
		}
		return err
	})
	if err != nil || len(samples) == 0 {
		t.Fatal("no templates found:", err)
	}
	return samples
}

func appendStrings(samples []sample, v value.Value, conditional bool) []sample {
	switch v := v.(type) {
	case value.String:
		if template.IsTemplate(v.Text) {
			return append(samples, sample{v.Text, template.Inline, v.Pos.String()})
		} else if conditional {
			return append(samples, sample{v.Text, template.Expression, v.Pos.String()})
		}
	case *value.List:
		for _, item := range v.Items {
			samples = appendStrings(samples, item, conditional)
		}
	case *value.Map:
		for key, item := range v.All() {
			samples = appendStrings(samples, item, slices.Contains([]string{"when", "changed_when", "failed_when", "until", "that"}, key))
		}
	}
	return samples
}
