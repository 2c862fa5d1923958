package doc

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"shevek/core/value"
)

// What a user's plugin looks like is compared with Ansible by e2e/cases/doc.

func TestEveryBuiltInHasAWholePage(t *testing.T) {
	shelf := Shelf{Type: "module"}
	for name := range shelf.Index() {
		page, err := shelf.Find(name)
		if err != nil || page.Summary() == "" {
			t.Errorf("%s has no page: %v", name, err)
			continue
		}
		text := page.Text("module")
		for option, fields := range mapAt(page.Doc, "options").All() {
			if at(mapAt(mapAt(page.Doc, "options"), option), "description") == nil || !strings.Contains(strings.ToLower(text), "\n   "+option+" ") {
				t.Errorf("%s does not describe %s: %v", name, option, fields)
			}
		}
	}
}

func TestFragmentsAndOldNames(t *testing.T) {
	for name, option := range map[string]string{"blockinfile": "seuser", "template": "validate", "ansible.legacy.get_url": "use_proxy", "ini_file": "section"} {
		if page, err := (Shelf{Type: "module"}).Find(name); err != nil || page == nil || !mapAt(page.Doc, "options").Has(option) {
			t.Errorf("%s lacks %s: %v", name, option, err)
		}
	}
}

// The examples are run by e2e/doc_test.go.

func TestEveryPluginHasAWrittenPage(t *testing.T) {
	// These return only what any task does.
	silent := strings.Fields("import_playbook import_role import_tasks include_role include_tasks meta rpm_key sysctl")
	for kind, read := range writtenPages() {
		entries, err := read()
		if err != nil {
			t.Fatal(err)
		}
		shelf := Shelf{Type: kind}
		names := slices.Sorted(maps.Keys(shelf.Index()))
		if written := slices.Sorted(slices.Values(entries.Names())); !slices.Equal(written, names) {
			t.Errorf("the %s pages are for\n%v\nand Shevek has\n%v", kind, written, names)
		}
		for _, name := range names {
			page, err := shelf.Open(name, "")
			if err != nil || !strings.Contains(page.Text(kind), "\nEXAMPLES:\n") {
				t.Errorf("the %s %s has no examples: %v", kind, name, err)
				continue
			}
			if kind != "module" {
				checkFields(t, name, mapAt(page.Doc, "options"), "type")
				continue
			}
			returns, _ := page.Returns.(*value.Map)
			checkFields(t, name, returns, "type", "returned")
			if slices.Contains(silent, shortName(name)) != (returns.Len() == 0) {
				t.Errorf("%s has %d return values", name, returns.Len())
			}
		}
	}
}

func checkFields(t *testing.T, owner string, fields *value.Map, keys ...string) {
	for name := range fields.All() {
		field := mapAt(fields, name)
		if !strings.HasSuffix(value.Field[value.String](field, "description").Text, ".") {
			t.Errorf("%s has no sentence on %s", owner, name)
		}
		for _, key := range keys {
			if at(field, key) == nil {
				t.Errorf("%s of %s lacks the key %s", name, owner, key)
			}
		}
		checkFields(t, owner+" "+name, mapAt(field, "contains"), keys...)
	}
}
