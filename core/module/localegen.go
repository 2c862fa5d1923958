package module

import (
	"slices"
	"strings"

	"shevek/core/system"
	"shevek/core/value"
)

type localeArgs struct {
	Names []string `arg:"name"`
	State string   `arg:"state"`
}

const localeList = "/etc/locale.gen"

func runLocaleGen(t *task, a localeArgs) (Result, error) {
	list, answer, err := t.readText(localeList, system.Query{
		Paths: []system.PathQuery{contentOf("/usr/share/i18n/SUPPORTED")}, Commands: []system.Command{plain("locale", "-a")},
	})
	if err != nil {
		return Result{}, err
	}
	if !list.exists() {
		return Result{}, failf(`%s is missing. Is the package "locales" installed?`, localeList)
	}
	present := strings.Fields(plainLocale(string(answer.Commands[0].Stdout)))
	isPresent := func(name string) bool { return slices.Contains(present, plainLocale(name)) }
	supported := linesOf(string(answer.Paths[0].Data))
	unknown := slices.DeleteFunc(slices.Clone(a.Names), func(name string) bool {
		return isPresent(name) || slices.ContainsFunc(supported, func(line string) bool { return firstOf(strings.Fields(line)) == name })
	})
	data := fields("ubuntu_mode", false, "mechanism", "glibc", "name", a.Names)
	if len(unknown) > 0 {
		return Result{}, failf("The following locales you have entered are not available on your system: %s", strings.Join(unknown, ", ")).
			withAll(data).with("output", data.Clone().Set("diff", &value.Map{}), "vars", data)
	}
	// As in Ansible, the names count as present only if all are, and check mode foresees no change.
	wanted := a.State == "present"
	if t.Check || wanted != slices.ContainsFunc(a.Names, func(name string) bool { return !isPresent(name) }) {
		return Result{Data: data}, nil
	}
	lines := linesOf(list.text())
	for i, line := range lines {
		if name, charset, ok := strings.Cut(strings.TrimLeft(strings.TrimPrefix(line, "#"), " \t"), " "); ok && slices.Contains(a.Names, name) {
			lines[i] = flagIf(!wanted, "# ") + name + " " + charset
		}
	}
	if err := t.rewrite(list, unlines(lines), fileAttrs{}); err != nil {
		return Result{}, err
	}
	_, err = t.mustRun(plain("locale-gen"))
	return Result{Changed: true, Data: data}, err
}

// plainLocale spells the character sets in locale names as locale -a does.
func plainLocale(names string) string {
	return strings.NewReplacer(".UTF-8", ".utf8", ".EUC-JP", ".eucjp", ".EUC-KR", ".euckr", ".EUC-TW", ".euctw", ".ISO-8859-", ".iso8859",
		".CP1251", ".cp1251", ".KOI8-R", ".koi8r", ".ARMSCII-8", ".armscii8", ".GBK", ".gbk", ".GB18030", ".gb18030").Replace(names)
}
