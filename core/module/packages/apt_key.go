package packages

import (
	"cmp"
	_ "embed"
	"slices"
	"strings"

	"shevek/core/module"
	"shevek/core/module/internal/strs"
	"shevek/core/python"
	"shevek/core/python/ospath"
	"shevek/core/python/shlex"
	"shevek/core/system"
	"shevek/core/value"
)

//go:embed apt_key.yml
var aptKeyDoc string

// AptKey is the apt_key module.
func AptKey() module.Definition { return module.Define(aptKeyDoc, runAptKey) }

const armourStart = "-----BEGIN PGP PUBLIC KEY BLOCK-----"

// pgpKey is a primary key as gpg describes it.
type pgpKey struct {
	id, fingerprint string
	subkeys         []string // their fingerprints
}

// describeKeys lists the keys in a file or, without one, in data. It imports nothing.
func describeKeys(t *module.Context, data []byte, path, what string) (keys []pgpKey, err error) {
	if _, err := t.FindProgram("gpg"); err != nil {
		return nil, err
	}
	cmd := module.CLocaleCommand("gpg", "--no-tty", "--batch", "--with-colons", "--with-fingerprint", "--with-fingerprint", "--", cmp.Or(path, "-"))
	cmd.Stdin = data
	a, err := t.Read(system.Query{Commands: []system.Command{cmd}})
	if err != nil {
		return nil, err
	}
	out := a.Commands[0]
	for _, line := range strs.Lines(string(out.Stdout)) {
		switch parts := strings.Split(line, ":"); {
		case len(parts) > 9 && parts[0] == "pub":
			keys = append(keys, pgpKey{id: parts[4]})
		case len(parts) > 9 && parts[0] == "fpr" && keys != nil && keys[len(keys)-1].fingerprint == "":
			keys[len(keys)-1].fingerprint = parts[9]
		case len(parts) > 9 && parts[0] == "fpr" && keys != nil:
			keys[len(keys)-1].subkeys = append(keys[len(keys)-1].subkeys, parts[9])
		}
	}
	if !out.OK() || keys == nil {
		return nil, module.Failf("Unable to extract key from '%s'", what).With("stdout", out.Stdout, "stderr", out.Stderr)
	}
	return keys, nil
}

// keyID returns an id or fingerprint in capitals and without 0x, or "" if it is none.
func keyID(text string) string {
	id := strings.TrimPrefix(strings.ToUpper(text), "0X")
	return strs.If((len(id) == 8 || len(id) >= 16) && strings.Trim(id, "0123456789ABCDEF") == "", id)
}

func lastDigits(id string, n int) string { return id[max(len(id)-n, 0):] }

type aptKeyArgs struct {
	ID            string `arg:"id"`
	State         string `arg:"state"`
	URL           string `arg:"url"`
	File          string `arg:"file"`
	Data          string `arg:"data"`
	Server        string `arg:"keyserver"`
	Keyring       string `arg:"keyring"`
	ValidateCerts bool   `arg:"validate_certs"`
}

// aptKeyTask is one run of the apt_key module.
type aptKeyTask struct {
	*module.Context
	aptKeyArgs
}

func runAptKey(t *module.Context, a aptKeyArgs) (module.Result, error) {
	k := &aptKeyTask{t, a}
	if err := k.identify(); err != nil {
		return module.Result{}, err
	}
	id := keyID(k.ID)
	if id == "" {
		return module.Result{}, module.Failf("Invalid key_id").With("id", k.ID)
	}
	listed := lastDigits(id, 16)
	before, err := k.list(len(listed))
	present := a.State == "present"
	res := module.Result{
		Changed: slices.Contains(before, listed) != present,
		Data:    module.Fields("id", k.ID, "short_id", lastDigits(id, 8), "fp", listed, "key_id", id, "before", before),
	}
	if err != nil || !res.Changed || t.Check {
		return res, err
	}
	complaint := "apt-key did not return an error, but the key was not removed (check that the id is correct and *not* a subkey)"
	if present {
		complaint = "apt-key did not return an error, but failed to add the key (check that the id is correct and *not* a subkey)"
		err = k.add(id, res.Data)
	} else {
		_, err = t.MustRun(k.command("del", lastDigits(id, 8)))
	}
	if err != nil {
		return module.Result{}, err
	}
	after, err := k.list(len(listed))
	res.Data.Set("after", value.Strs(after))
	if err == nil && slices.Contains(after, listed) != present {
		err = failedChange(complaint, res.Data)
	}
	return res, err
}

func failedChange(msg string, data *value.Map) error {
	return &module.Failure{Msg: msg, Data: data, Changed: true}
}

// identify finds the id of a key that came without one.
func (k *aptKeyTask) identify() error {
	if _, err := k.Prefetch(system.Query{Programs: []string{"apt-key", "gpg"}, Commands: []system.Command{k.listCommand()}}); err != nil {
		return err
	}
	if _, err := k.FindProgram("apt-key"); err != nil || k.ID != "" {
		return err
	}
	if k.Server != "" {
		return module.Failf("Missing key_id, required with keyserver.")
	}
	if err := k.fetch(); err != nil {
		return err
	}
	keys, err := describeKeys(k.Context, []byte(k.Data), k.File, cmp.Or(k.File, "inline data"))
	k.ID = strs.First(keys).id
	return err
}

func (k *aptKeyTask) fetch() error {
	if k.URL == "" || k.Data != "" {
		return nil
	}
	key, err := k.ReadURL(k.URL, k.ValidateCerts)
	k.Data = string(key)
	if err != nil {
		return module.Failf("Failed to download key at %s: %v", k.URL, err)
	}
	return nil
}

func (k *aptKeyTask) command(arguments ...string) system.Command {
	argv := module.Argv{"apt-key"}
	argv.AddIf(k.Keyring != "", "--keyring", k.Keyring)
	return module.CLocaleCommand(append(argv, arguments...)...)
}

func (k *aptKeyTask) listCommand() system.Command {
	return k.command("adv", "--list-public-keys", "--keyid-format=long")
}

// list returns the last digits of the ids of the keys and subkeys that have not expired.
func (k *aptKeyTask) list(digits int) (ids []string, err error) {
	out, err := k.Probe(k.listCommand())
	if err == nil && !out.OK() {
		return nil, module.Failf("Unable to list public keys").With("cmd", shlex.Join(k.listCommand().Argv), "rc", out.Code, "stdout", out.Stdout, "stderr", out.Stderr)
	}
	for _, line := range strs.Lines(string(out.Stdout)) {
		if parts := strings.Fields(line); len(parts) > 1 && (parts[0] == "pub" || parts[0] == "sub") && !strings.Contains(line, "expired") {
			ids = append(ids, lastDigits(ospath.Base(parts[1]), digits))
		}
	}
	return ids, err
}

func (k *aptKeyTask) add(id string, known *value.Map) error {
	if err := k.fetch(); err != nil {
		return err
	}
	cmd := k.command("add", cmp.Or(k.File, "-"))
	cmd.Stdin = []byte(k.Data)
	switch {
	case k.Server != "":
		return k.receive(id)
	case k.File == "" && k.Data == "":
		return failedChange("No key to add ... how did i get here?!?!", known)
	}
	_, err := k.MustRun(cmd)
	return err
}

func (k *aptKeyTask) receive(id string) error {
	a, err := k.Read(system.Query{Process: true})
	argv := module.Argv{"adv", "--no-tty", "--keyserver", k.Server}
	for _, name := range []string{"HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"} {
		if proxy, _ := python.LookupEnv(a.Process.Env, name); proxy != "" {
			argv.Add("--keyserver-options", "http-proxy="+proxy)
			break
		}
	}
	cmd := k.command(append(argv, "--recv", id)...)
	var out system.Output
	for try := 0; try < 5 && err == nil; try++ { // key servers often fail
		if out, err = k.Run(cmd); err == nil && out.OK() {
			return nil
		}
	}
	msg := "Error fetching key " + id + " from keyserver: " + k.Server
	if strings.Contains(string(out.Stdout), "not found on keyserver") {
		msg = "Key " + id + " not found on keyserver " + k.Server
	}
	return cmp.Or(err, error(module.Failf("%s", msg).With("cmd", shlex.Join(cmd.Argv), "rc", out.Code, "stdout", out.Stdout, "stderr", out.Stderr)))
}
