package doc

import (
	"strings"
	"testing"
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
