//go:build containers

package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"shevek/e2e/lab"
)

// documented is a plugin, an option or a setting, as ansible-doc and ansible-config give it in JSON.
type documented struct {
	Doc                 *documented
	Options, Suboptions map[string]documented
	Aliases             []string
	Choices             any
	Env, Ini, Vars      []struct{ Name, Section, Key string }
}

// words lists all that a user can write because of d.
func (d documented) words(name string) []string {
	if d.Doc != nil {
		d = *d.Doc
	}
	words := []string{name}
	for _, alias := range d.Aliases {
		words = append(words, name[:strings.LastIndex(name, " ")+1]+alias)
	}
	choices, _ := d.Choices.([]any)
	described, _ := d.Choices.(map[string]any)
	for choice := range described {
		choices = append(choices, choice)
	}
	for _, choice := range choices {
		if text, isText := choice.(string); isText {
			words = append(words, name+"="+text)
		}
	}
	for _, source := range slices.Concat(d.Env, d.Ini, d.Vars) {
		words = append(words, name+" from "+source.Name+source.Section+" "+source.Key)
	}
	for _, options := range []map[string]documented{d.Options, d.Suboptions} {
		for option, inner := range options {
			words = append(words, inner.words(name+" "+option)...)
		}
	}
	return words
}

// vocabulary returns the words of the commands in a folder of a container.
func vocabulary(t *testing.T, box sandbox, folder string) map[string]bool {
	words := map[string]bool{}
	read := func(kind, script string) {
		var all map[string]json.RawMessage
		if err := json.Unmarshal([]byte(must(box.Sh(t.Context(), "PATH="+folder+":$PATH; "+script+" 2>/dev/null"))(t)), &all); err != nil {
			t.Fatalf("%s: %v", script, err)
		}
		for name, text := range all {
			var d documented
			_ = json.Unmarshal(text, &d) // a summary, or a section that is no setting, is just a name
			for _, word := range d.words(kind + " " + strings.TrimPrefix(name, "ansible.builtin.")) {
				words[word] = true
			}
		}
	}
	for _, kind := range []string{"module", "filter", "test", "lookup"} {
		read(kind, fmt.Sprintf("ansible-doc -t %[1]s --json $(ansible-doc -t %[1]s -l ansible.builtin 2>/dev/null | cut -d' ' -f1 | grep builtin)", kind))
	}
	read("keyword", "ansible-doc -t keyword -l --json")
	read("setting", "ansible-config list -t base --format json")
	for kind, plugin := range map[string]string{"callback": "default", "connection": "ssh", "become": "sudo", "shell": "sh", "inventory": "generator", "cache": "jsonfile"} {
		script := fmt.Sprintf("ansible-config dump -t %s %s | sed -nE 's/^([a-z_]+)\\(.*/\"\\1\": {},/p'", kind, plugin)
		read(plugin, "{ echo {; "+script+`; echo '"": {}}'; }`)
	}
	return words
}

// TestWhatTheNewestCoreAdds looks for each name that the newest ansible-core documents, and 2.19 does not.
func TestWhatTheNewestCoreAdds(t *testing.T) {
	t.Parallel()
	newest := startBridged(t, lab.NewReferenceRecipe())
	old := vocabulary(t, startBridged(t, lab.ReferenceRecipe()), "/usr/bin")
	ours := vocabulary(t, newest, "/usr/local/bin")
	added := vocabulary(t, newest, "/usr/bin")
	maps.DeleteFunc(added, func(word string, _ bool) bool { return old[word] })
	if !added["module slurp armor"] || !added["setting INJECT_INVOCATION"] {
		t.Fatalf("the additions were not found: %v", slices.Sorted(maps.Keys(added)))
	}
	for _, word := range slices.Sorted(maps.Keys(added)) {
		switch parts := strings.Fields(word); {
		case ours[word], word == "setting PLUGINS", strings.HasPrefix(word, "setting _"): // a heading, and Ansible's internals
		case parts[0] == "filter" && len(parts) == 3, parts[0] == "test" && len(parts) == 3:
			checkArgument(t, newest, parts[0], parts[1], parts[2])
		default:
			t.Errorf("Shevek lacks the %s", word)
		}
	}
}

// checkArgument tries an argument of a filter or a test that its page lacks, perhaps because it has no effect.
func checkArgument(t *testing.T, box sandbox, kind, name, argument string) {
	argument, choice, hasChoice := strings.Cut(argument, "=")
	if argument == "_input" {
		return
	}
	given := "none"
	if hasChoice {
		given = fmt.Sprintf("%q", choice)
	}
	expression := fmt.Sprintf("{{ 'some text' %s %s(%s=%s) }}", map[string]string{"filter": "|", "test": "is"}[kind], name, argument, given)
	arguments := must(json.Marshal(map[string]string{"msg": expression}))(t)
	out := must(box.Run(t.Context(), "/", "ansible", "localhost", "-m", "debug", "-a", string(arguments)))(t)
	if isOfType := strings.Contains(out.Stdout, "not NoneType"); out.Status != 0 && !isOfType { // none is then a wrong value for an argument that exists
		t.Errorf("%s: %s%s", expression, out.Stdout, out.Stderr)
	}
}
