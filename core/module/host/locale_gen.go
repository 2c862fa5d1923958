package host

import (
	_ "embed"
	"slices"
	"strings"

	"shevek/core/module"
	"shevek/core/module/internal/strs"
	"shevek/core/system"
	"shevek/core/value"
)

//go:embed locale_gen.yml
var localeGenDoc string

// LocaleGen is the locale_gen module.
func LocaleGen() module.Definition { return module.Define(localeGenDoc, runLocaleGen) }

type localeArgs struct {
	Names []string `arg:"name"`
	State string   `arg:"state"`
}

const localeList = "/etc/locale.gen"

func runLocaleGen(t *module.Context, a localeArgs) (module.Result, error) {
	list, answer, err := t.ReadText(localeList, system.Query{
		Paths: []system.PathQuery{module.ContentOf("/usr/share/i18n/SUPPORTED")}, Commands: []system.Command{module.CLocaleCommand("locale", "-a")},
	})
	if err != nil {
		return module.Result{}, err
	}
	if !list.Exists() {
		return module.Result{}, module.Failf(`%s is missing. Is the package "locales" installed?`, localeList)
	}
	present := strings.Fields(plainLocale(string(answer.Commands[0].Stdout)))
	isPresent := func(name string) bool { return slices.Contains(present, plainLocale(name)) }
	supported := strs.Lines(string(answer.Paths[0].Data))
	unknown := slices.DeleteFunc(slices.Clone(a.Names), func(name string) bool {
		return isPresent(name) || slices.ContainsFunc(supported, func(line string) bool { return strs.First(strings.Fields(line)) == name })
	})
	data := module.Fields("ubuntu_mode", false, "mechanism", "glibc", "name", a.Names)
	if len(unknown) > 0 {
		return module.Result{}, module.Failf("The following locales you have entered are not available on your system: %s", strings.Join(unknown, ", ")).
			WithAll(data).With("output", data.Clone().Set("diff", &value.Map{}), "vars", data)
	}
	// As in Ansible, the names count as present only if all are, and check mode foresees no change.
	wanted := a.State == "present"
	if t.Check || wanted != slices.ContainsFunc(a.Names, func(name string) bool { return !isPresent(name) }) {
		return module.Result{Data: data}, nil
	}
	lines := strs.Lines(list.Text())
	for i, line := range lines {
		if name, charset, ok := strings.Cut(strings.TrimLeft(strings.TrimPrefix(line, "#"), " \t"), " "); ok && slices.Contains(a.Names, name) {
			lines[i] = strs.If(!wanted, "# ") + name + " " + charset
		}
	}
	if err := t.RewriteText(list, strs.JoinLines(lines), module.FileAttrs{}); err != nil {
		return module.Result{}, err
	}
	_, err = t.MustRun(module.CLocaleCommand("locale-gen"))
	return module.Result{Changed: true, Data: data}, err
}

// plainLocale spells the character sets in locale names as locale -a does.
func plainLocale(names string) string {
	return strings.NewReplacer(".UTF-8", ".utf8", ".EUC-JP", ".eucjp", ".EUC-KR", ".euckr", ".EUC-TW", ".euctw", ".ISO-8859-", ".iso8859",
		".CP1251", ".cp1251", ".KOI8-R", ".koi8r", ".ARMSCII-8", ".armscii8", ".GBK", ".gbk", ".GB18030", ".gb18030").Replace(names)
}
