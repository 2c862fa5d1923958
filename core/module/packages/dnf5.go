package packages

import (
	_ "embed"
	"slices"
	"strings"

	"shevek/core/module"
	"shevek/core/module/internal/strs"
	"shevek/core/system"
)

//go:embed dnf5.yml
var dnf5Doc string

// Dnf5 is the dnf5 module.
func Dnf5() module.Definition { return module.Define(dnf5Doc, runDnf5) }

func runDnf5(t *module.Context, a dnfArgs) (module.Result, error) {
	a.Backend = "dnf5"
	return runDnf(t, a)
}

// dropUnknownRepos forgets the repositories that dnf5 has refused a command line for, since
// the module passes them over. It reports whether there were any.
func (d *dnfTask) dropUnknownRepos(out system.Output) bool {
	_, rest, _ := strings.Cut(string(out.Stderr), "No matching repositories for ")
	list, _, found := strings.Cut(rest, ". Add ")
	if out.OK() || !found {
		return false
	}
	before := len(d.EnableRepos) + len(d.DisableRepos)
	d.EnableRepos = strs.Except(d.EnableRepos, strings.Split(list, ", "))
	d.DisableRepos = strs.Except(d.DisableRepos, strings.Split(list, ", "))
	return len(d.EnableRepos)+len(d.DisableRepos) < before
}

// findDnf5Groups fills d.bundles, and puts ids in the place of titles, which dnf5 does not take.
func (d *dnfTask) findDnf5Groups() error {
	groups, err := d.mustAsk("group", "list", "--hidden")
	if err != nil {
		return err
	}
	environments, err := d.mustAsk("environment", "list")
	if err != nil {
		return err
	}
	for i, spec := range d.Names {
		for _, line := range strs.Lines(groups + environments) {
			words := strings.Fields(line) // the id, the title, and whether it is installed
			if len(words) < 3 || words[len(words)-1] != "yes" && words[len(words)-1] != "no" {
				continue
			}
			title := strings.Join(words[1:len(words)-1], " ")
			if spec == "@"+words[0] || strings.EqualFold(spec, "@"+title) {
				d.Names[i] = "@" + words[0]
				d.bundles[d.Names[i]] = dnfBundle{"Group", words[0], words[len(words)-1] == "yes"}
				break
			}
		}
	}
	return nil
}

// dnf5Failure words dnf5's complaint as Ansible does.
func dnf5Failure(out system.Output) error {
	fail := func(msg string, failures ...string) error {
		return module.Failf("%s", msg).With("failures", failures, "rc", 1)
	}
	said := strings.TrimSpace(string(out.Stderr))
	if _, rest, found := strings.Cut(said, "Signature verification failed.\n"); found {
		return fail("Failed to validate GPG signatures: " + strings.Join(strs.Lines(rest), ","))
	}
	if _, rest, found := strings.Cut(said, "Repositories loaded.\n"); found {
		said = rest
	}
	_, report, unresolved := strings.Cut(said, "Failed to resolve the transaction:\n")
	if !unresolved {
		return fail(strings.Split(said, "\n cannot open file")[0])
	}
	report, _, _ = strings.Cut(report, "You can try to add to command line:")
	var failures []string
	for _, line := range strs.Lines(report) {
		if spec, missing := strings.CutPrefix(line, "No match for argument: "); missing {
			failures = append(failures, "No package "+spec+" available.")
		} else if strings.HasPrefix(line, " ") && failures != nil {
			failures[len(failures)-1] += "\n" + line
		} else if line != "" {
			failures = append(failures, line)
		}
	}
	if slices.ContainsFunc(failures, func(failure string) bool { return strings.HasPrefix(failure, "Problem") }) && !strings.Contains(report, "No match for") {
		return fail("Depsolve Error occurred", failures...)
	}
	return fail(someUnavailable, failures...)
}
