package e2e

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"
)

// ownPage is a page of something built in, as shevek doc --json gives it.
type ownPage struct {
	Examples string
	Doc      struct {
		Name, Positional string
		Aliases          []string
		Options          map[string]ownOption
	}
}

type ownOption struct {
	Required bool
	Aliases  []string
	Default  json.RawMessage
	Choices  []json.RawMessage
}

func ownPages(t *testing.T, kind string) (pages map[string]ownPage) {
	var listing map[string]string
	dir := t.TempDir()
	check(t, json.Unmarshal([]byte(execute(t, dir, program("ansible-doc"), "-t", kind, "--json", "-l").Stdout), &listing))
	argv := []string{program("ansible-doc"), "-t", kind, "--json"}
	argv = append(argv, slices.Sorted(maps.Keys(listing))...)
	check(t, json.Unmarshal([]byte(execute(t, dir, argv...).Stdout), &pages))
	return pages
}

func TestModuleExamplesPassCheck(t *testing.T) {
	t.Parallel()
	files := []string{
		"web.yml", playHead, "users.yml", "- ping:", "roles/nginx/tasks/main.yml", "- ping:", "templates/site.conf.j2", "", "settings/app.yml", "a: 1",
	}
	argv := []string{program("shevek"), "check"}
	for name, page := range ownPages(t, "module") {
		checkUse(t, name, page)
		playbook := page.Examples
		if name != "ansible.builtin.import_playbook" {
			playbook = playHead + "  tasks:\n    " + strings.ReplaceAll(page.Examples, "\n", "\n    ")
		}
		files = append(files, name+".yml", playbook)
		argv = append(argv, name+".yml")
	}
	checkOutput(t, "shevek check", execute(t, project(t, files...), argv...), 0)
}

// checkUse looks for the module in its examples, and for the required options, which check leaves to the run.
func checkUse(t *testing.T, name string, page ownPage) {
	var tasks []map[string]any
	if err := yaml.Unmarshal([]byte(page.Examples), &tasks); err != nil {
		t.Errorf("%s: %v", name, err)
	}
	names := []string{name}
	for _, alias := range page.Doc.Aliases {
		names = append(names, "ansible.builtin."+alias)
	}
	used := false
	for _, task := range tasks {
		for key, arguments := range task {
			if !slices.Contains(names, key) {
				continue
			}
			used = true
			given, isMapping := arguments.(map[string]any)
			for option, spec := range page.Doc.Options {
				isGiven := slices.ContainsFunc(append(spec.Aliases, option), func(written string) bool { return given[written] != nil })
				if isMapping && spec.Required && !isGiven {
					t.Errorf("an example of %s lacks %s", name, option)
				}
			}
		}
	}
	if !used {
		t.Errorf("no example of %s uses it", name)
	}
}

// docTrial is an expression, and what is expected of its result as JSON, or of its error.
type docTrial struct {
	expression, wanted string
	holds              func(got docOutcome) bool
}

type docOutcome struct {
	Failed bool
	Msg    string
}

const givenTwice = "got multiple values"

// shownCall is the example of a filter, a test or a lookup, taken apart at the plugin's call.
type shownCall struct {
	before, name, after string
	arguments           []string // the text between the brackets, if there is any
	result              string
}

func parseExample(t *testing.T, kind, full string, page ownPage) shownCall {
	pattern := `(?m)^\{\{ (.*(?:\| | is ))([\w.]+)(?:\((.*)\))?() \}\}\n# => (.*)$`
	if kind == "lookup" {
		pattern = `(?m)^\{\{ ()(lookup|query)\((.*?)\)(.*) \}\}\n# => (.*)$`
	}
	parts := regexp.MustCompile(pattern).FindStringSubmatch(page.Examples)
	if parts == nil {
		t.Fatalf("%s has no example with a result:\n%s", full, page.Examples)
	}
	call := shownCall{before: parts[1], name: parts[2], after: parts[4], result: parts[5]}
	if parts[3] != "" {
		call.arguments = []string{parts[3]}
	}
	used := call.name
	if kind == "lookup" {
		used = strings.Split(parts[3], "'")[1]
	}
	if used != strings.TrimPrefix(full, "ansible.builtin.") && !slices.Contains(page.Doc.Aliases, used) {
		t.Errorf("the example of %s is one of %s", full, used)
	}
	return call
}

func (c shownCall) with(arguments ...string) string {
	return c.before + c.name + "(" + strings.Join(arguments, ", ") + ")" + c.after
}

// gives reports whether the outcome is the result that is shown, of which a long one ends in three dots.
func (c shownCall) gives(got docOutcome) bool {
	start, isCut := strings.CutSuffix(c.result, "...")
	return !got.Failed && (got.Msg == c.result || isCut && strings.HasPrefix(got.Msg, start))
}

// argumentTrials add each argument to the example: with its default, with each choice, and as None.
func (c shownCall) argumentTrials(options map[string]ownOption) (trials []docTrial) {
	for name, option := range options {
		if strings.HasPrefix(name, "_") || regexp.MustCompile(`\b`+name+`=`).MatchString(strings.Join(c.arguments, "")) {
			continue
		}
		add := func(given, wanted string, holds func(docOutcome) bool) {
			trials = append(trials, docTrial{c.with(slices.Concat(c.arguments, []string{name + "=" + given})...), wanted, func(got docOutcome) bool {
				return holds(got) || strings.Contains(got.Msg, givenTwice) // the example has it by position
			}})
		}
		add("none", "no refusal of the name", func(got docOutcome) bool { return !strings.Contains(got.Msg, "keyword argument") })
		if option.Default != nil { // it may have backslashes or braces, which a task would not pass on as they are
			add(fmt.Sprintf("('%s' | b64decode | from_json)", base64.StdEncoding.EncodeToString(option.Default)), c.result, c.gives)
		}
		for _, choice := range option.Choices {
			add(string(choice), "no failure", func(got docOutcome) bool { return !got.Failed })
		}
	}
	return trials
}

// positionTrials give an argument by name after some by position. It is given twice only if they reach its place.
func (c shownCall) positionTrials(positional string) (trials []docTrial) {
	for place, name := range strings.Fields(strings.ReplaceAll(positional, ",", "")) {
		if strings.HasPrefix(name, "_") {
			break
		}
		for _, count := range []int{place, place + 1} {
			twice := count > place
			expression := c.with(append(slices.Repeat([]string{"none"}, count), name+"=none")...)
			trials = append(trials, docTrial{expression, fmt.Sprintf("%s to be %t", givenTwice, twice), func(got docOutcome) bool {
				return strings.Contains(got.Msg, givenTwice) == twice
			}})
		}
	}
	return trials
}

func TestPluginExamplesGiveWhatTheyShow(t *testing.T) {
	t.Parallel()
	// These take an argument by name and by position at once, and so do not show its place.
	lenient := []string{"comment", "regex_search", "to_nice_json", "to_nice_yaml", "to_time_unit"}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "1.4.2\n") }))
	defer server.Close()
	var trials []docTrial
	for _, kind := range []string{"filter", "test", "lookup"} {
		for full, page := range ownPages(t, kind) {
			if kind == "lookup" {
				page.Examples = strings.ReplaceAll(page.Examples, "https://example.com", server.URL)
			}
			call := parseExample(t, kind, full, page)
			if kind != "lookup" && regexp.MustCompile(`^\w+$`).MatchString(page.Doc.Name) {
				call.name = full // an alias must do the same
			}
			trials = append(trials, docTrial{call.with(call.arguments...), call.result, call.gives})
			trials = append(trials, call.argumentTrials(page.Doc.Options)...)
			if !slices.Contains(lenient, page.Doc.Name) {
				trials = append(trials, call.positionTrials(page.Doc.Positional)...)
			}
		}
	}
	for i, got := range evaluateTrials(t, trials) {
		if !trials[i].holds(got) {
			t.Errorf("%s gave %s, want %s", trials[i].expression, got.Msg, trials[i].wanted)
		}
	}
}

// evaluateTrials runs a task for each trial, in a project that has what the examples' comments describe.
func evaluateTrials(t *testing.T, trials []docTrial) (outcomes []docOutcome) {
	playbook := "- hosts: localhost\n  gather_facts: false\n  ignore_errors: true\n  vars: {web_ports: [80, 443]}\n  tasks:\n"
	var registered []string
	for i, trial := range trials {
		registered = append(registered, fmt.Sprint("trial", i))
		playbook += fmt.Sprintf("  - {debug: {msg: %q}, register: %s}\n", "{{ ("+trial.expression+") | to_json }}", registered[i])
	}
	playbook += fmt.Sprintf("  - copy: {dest: outcomes.json, content: '{{ [%s] | to_json }}'}\n", strings.Join(registered, ", "))
	dir := project(t, "p.yml", playbook, "hosts", "[web]\nweb1\nweb2\n", "templates/listen.j2", "listen {{ port }};\n", "files/motd", "Welcome\n",
		"files/ports.csv", "https,443\n", "files/app.properties", "port=5432\n", "files/site/index.html", "Hello\n")
	expect(t, dir, `ANSIBLE_LOCAL_TEMP="$HOME" HOME=/home/deploy ansible-playbook -i hosts -e ansible_remote_tmp="$HOME" p.yml | tail`, 0)
	check(t, json.Unmarshal(must(os.ReadFile(filepath.Join(dir, "outcomes.json")))(t), &outcomes))
	if len(outcomes) != len(trials) {
		t.Fatalf("%d trials had %d outcomes", len(trials), len(outcomes))
	}
	return outcomes
}
