package packages

import (
	"bytes"
	_ "embed"
	"slices"
	"strings"

	"shevek/core/module"
	"shevek/core/module/internal/strs"
	"shevek/core/python/ospath"
)

//go:embed rpm_key.yml
var rpmKeyDoc string

// RPMKey is the rpm_key module.
func RPMKey() module.Definition { return module.Define(rpmKeyDoc, runRpmKey) }

type rpmKeyArgs struct {
	Key           string   `arg:"key"`
	State         string   `arg:"state"`
	Fingerprints  []string `arg:"fingerprint"`
	ValidateCerts bool     `arg:"validate_certs"`
}

func runRpmKey(t *module.Context, a rpmKeyArgs) (module.Result, error) {
	keys, path, err := a.identify(t)
	if err != nil {
		return module.Result{}, err
	}
	if _, err := t.FindProgram("rpm"); err != nil {
		return module.Result{}, err
	}
	out, err := t.Probe(module.CLocaleCommand("rpm", "-q", "gpg-pubkey", "--qf", `%{VERSION}\n`))
	if err != nil {
		return module.Result{}, err
	}
	// rpm files a key under the end of its id or, from version 6, its fingerprint.
	versions := strings.Fields(string(out.Stdout))
	at := slices.IndexFunc(versions, func(version string) bool { return strings.EqualFold(lastDigits(version, 8), lastDigits(keys[0].id, 8)) })
	present := a.State == "present"
	if (at >= 0) == present {
		return module.Result{}, nil
	}
	cmd := module.CLocaleCommand("rpm", "--import", ospath.Join(".", path))
	if !present {
		cmd = module.CLocaleCommand("rpm", "--erase", "--allmatches", "gpg-pubkey-"+versions[at])
	} else if path == "" {
		return module.Result{}, module.Failf("When importing a key, a valid file must be given")
	} else if err := a.checkFingerprints(keys); err != nil {
		return module.Result{}, err
	}
	if !t.Check {
		if out, err = t.Run(cmd); err == nil && !out.OK() {
			err = module.Failf("%s", out.Stderr)
		}
	}
	return module.Result{Changed: true}, err
}

// identify returns the keys of a file on the node and its path, or the one key of an id.
func (a rpmKeyArgs) identify(t *module.Context) (keys []pgpKey, path string, err error) {
	if id := keyID(strings.TrimSpace(a.Key)); id != "" {
		return []pgpKey{{id: id}}, "", nil
	}
	path = a.Key
	if module.IsURL(a.Key) {
		data, err := t.ReadURL(a.Key, a.ValidateCerts)
		if err != nil {
			return nil, "", module.Failf("failed to fetch key at %s , error was: %v", a.Key, err)
		}
		if !bytes.Contains(data, []byte(armourStart)) {
			return nil, "", module.Failf("Not a public key: %s", a.Key)
		}
		if path, err = t.SaveScratch("key", module.Opener(data)); err != nil {
			return nil, "", err
		}
	} else if f, err := t.Lstat(path); err != nil || f.Followed() == nil {
		return nil, "", module.Failf("Not a valid key %s", a.Key)
	}
	keys, err = describeKeys(t, nil, path, a.Key)
	return keys, path, err
}

func (a rpmKeyArgs) checkFingerprints(keys []pgpKey) error {
	var wanted, found []string
	for _, text := range a.Fingerprints {
		wanted = append(wanted, strings.ToUpper(strings.ReplaceAll(text, " ", "")))
	}
	for _, key := range keys {
		found = append(append(found, key.fingerprint), key.subkeys...)
	}
	if len(strs.Except(wanted, found)) == 0 {
		return nil
	}
	return module.Failf("The specified fingerprint, '{'%s'}', does not match any key fingerprints in '{'%s'}'", strings.Join(wanted, "', '"), strings.Join(found, "', '"))
}
