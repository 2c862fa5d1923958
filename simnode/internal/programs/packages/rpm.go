package packages

import (
	"cmp"
	"context"
	"strings"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
)

// versionParts returns a version's epoch, upstream version and release.
func versionParts(r machine.Record) (epoch, version, release string) {
	version = r.Version
	if before, after, ok := strings.Cut(version, ":"); ok {
		epoch = before
		version = after
	}
	version, release, _ = strings.Cut(version, "-")
	return epoch, version, cmp.Or(release, "1")
}

func rpmFormat(r machine.Record, format string) string {
	epoch, version, release := versionParts(r)
	pairs := []string{`\n`, "\n", `\t`, "\t"}
	for tag, text := range map[string]string{
		"NAME": r.Name, "EPOCHNUM": cmp.Or(epoch, "0"), "EPOCH": cmp.Or(epoch, "(none)"), "VERSION": version, "RELEASE": release, "ARCH": machine.Architecture(),
	} {
		pairs = append(pairs, "%{"+tag+"}", text, "%{"+strings.ToLower(tag)+"}", text)
	}
	return strings.NewReplacer(pairs...).Replace(format)
}

const rpmKeys = "/var/lib/rpm/Pubkeys"

func runRpm(_ context.Context, p machine.Process, o progutil.Options) int {
	first, _ := o.Verb()
	keys := simutil.SplitLines(p.Machine.FileText(rpmKeys))
	switch id, isKey := strings.CutPrefix(first, "gpg-pubkey-"); {
	case o.Flag("import"):
		text, _ := p.Input(first)
		prints := progutil.Fingerprints(text)
		if prints == nil {
			return p.Complain(1, "error: %s: key 1 not an armored public key.", first)
		}
		id = strings.ToLower(prints[0][32:])
		return p.Save(rpmKeys, simutil.JoinLines(append(simutil.Without(keys, id), id)))
	case o.Has('e') && isKey:
		return p.Save(rpmKeys, simutil.JoinLines(simutil.Without(keys, id)))
	case !o.Has('q') || cmp.Or(o.Setting("root"), "/") != "/":
		return p.NotModelled()
	}
	status := 0
	for _, name := range simutil.Pick(len(o.Operands) == 0, []string{"*"}, o.Operands) {
		found := p.Machine.Matching([]string{name})
		if name == "gpg-pubkey" {
			found = simutil.Collect(keys, func(id string) machine.Record { return machine.Record{Name: name, Version: id} })
		}
		for _, r := range found {
			p.Print(rpmFormat(r, cmp.Or(o.Setting("qf"), o.Setting("queryformat"), `%{NAME}-%{VERSION}-%{RELEASE}.%{ARCH}\n`)))
		}
		if len(found) == 0 && !o.Has('a') {
			p.Printf(simutil.Pick(o.Flag("whatprovides"), "no package provides %s\n", "package %s is not installed\n"), name)
			status++
		}
	}
	return status
}
