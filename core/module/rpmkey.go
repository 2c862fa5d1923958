package module

import (
	"bytes"
	"slices"
	"strings"

	"shevek/core/python/ospath"
	"shevek/core/system"
)

type rpmKeyArgs struct {
	Key           string   `arg:"key"`
	State         string   `arg:"state"`
	Fingerprints  []string `arg:"fingerprint"`
	ValidateCerts bool     `arg:"validate_certs"`
}

func runRpmKey(t *task, a rpmKeyArgs) (Result, error) {
	keys, path, err := a.identify(t)
	if err != nil {
		return Result{}, err
	}
	if _, err := t.tool("rpm"); err != nil {
		return Result{}, err
	}
	out, err := t.probe(plain("rpm", "-q", "gpg-pubkey", "--qf", `%{VERSION}\n`))
	if err != nil {
		return Result{}, err
	}
	// rpm files a key under the end of its id or, from version 6, its fingerprint.
	versions := strings.Fields(string(out.Stdout))
	at := slices.IndexFunc(versions, func(version string) bool { return strings.EqualFold(lastDigits(version, 8), lastDigits(keys[0].id, 8)) })
	present := a.State == "present"
	if (at >= 0) == present {
		return Result{}, nil
	}
	var cmd system.Command
	if !present {
		cmd = plain("rpm", "--erase", "--allmatches", "gpg-pubkey-"+versions[at])
	} else if cmd = plain("rpm", "--import", ospath.Join(".", path)); path == "" {
		return Result{}, failf("When importing a key, a valid file must be given")
	} else if err := a.checkFingerprints(keys); err != nil {
		return Result{}, err
	}
	if !t.Check {
		if out, err = t.run(cmd); err == nil && !out.OK() {
			err = failf("%s", out.Stderr)
		}
	}
	return Result{Changed: true}, err
}

// identify returns the keys of a file on the node and its path, or the one key of an id.
func (a rpmKeyArgs) identify(t *task) (keys []pgpKey, path string, err error) {
	if id := keyID(strings.TrimSpace(a.Key)); id != "" {
		return []pgpKey{{id: id}}, "", nil
	}
	if path = a.Key; isURL(a.Key) {
		data, err := t.download(a.Key, a.ValidateCerts)
		if err != nil {
			return nil, "", failf("failed to fetch key at %s , error was: %v", a.Key, err)
		}
		if !bytes.Contains(data, []byte(armourStart)) {
			return nil, "", failf("Not a public key: %s", a.Key)
		}
		if path, err = t.stage("key", opener(data)); err != nil {
			return nil, "", err
		}
	} else if f, err := t.lstat(path); err != nil || f.Followed() == nil {
		return nil, "", failf("Not a valid key %s", a.Key)
	}
	keys, err = t.describeKeys(nil, path, a.Key)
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
	if len(except(wanted, found)) == 0 {
		return nil
	}
	return failf("The specified fingerprint, '{'%s'}', does not match any key fingerprints in '{'%s'}'", strings.Join(wanted, "', '"), strings.Join(found, "', '"))
}
