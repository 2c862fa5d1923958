package e2e

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"shevek/core/config"
	"shevek/core/value"
)

var updateManual = flag.Bool("update-manual", false, "write the manual's generated tables again")

func TestManualListsOwnSettings(t *testing.T) {
	table := "| Key in `[shevek]` | Environment | Default | Meaning |\n|---|---|---|---|\n"
	code := func(words ...string) string {
		if text := strings.Join(words, " "); text != "" {
			return "`" + strings.TrimPrefix(text, "shevek.") + "`"
		}
		return ""
	}
	for _, s := range config.Settings() {
		if s.Plugin != "shevek" {
			continue
		}
		usual := strings.NewReplacer("{{ ANSIBLE_HOME }}", "~/.ansible", "True", "true", "False", "false").Replace(code(value.Texts(s.Default)...))
		table += fmt.Sprintf("| %s | %s | %s | %s |\n", code(s.IniKeys()...), code(s.EnvNames()...), usual, strings.ReplaceAll(s.Doc, "*", "`*`"))
	}
	const path, marker = "../docs/configuration.md", "<!-- Generated from core/config. -->\n\n"
	page := string(must(os.ReadFile(path))(t))
	if *updateManual {
		page = regexp.MustCompile(regexp.QuoteMeta(marker)+`(\|.*\n)+`).ReplaceAllLiteralString(page, marker+table)
		check(t, os.WriteFile(path, []byte(page), 0o644))
	}
	if !strings.Contains(page, marker+table+"\n") {
		t.Errorf("%s is out of date. Run this test with -update-manual.", path)
	}
}
