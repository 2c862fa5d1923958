package accounts

import (
	"cmp"
	"crypto/ecdsa"
	"crypto/rsa"
	_ "embed"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/crypto/ssh"

	"shevek/core/module"
	"shevek/core/module/internal/opt"
	"shevek/core/module/internal/strs"
	"shevek/core/python/ospath"
	"shevek/core/system"
	"shevek/core/value"
)

//go:embed openssh_keypair.yml
var opensshKeypairDoc string

// OpenSSHKeypair is the openssh_keypair module.
func OpenSSHKeypair() module.Definition { return module.Define(opensshKeypairDoc, runKeypair) }

type keypairArgs struct {
	Path       string  `arg:"path"`
	State      string  `arg:"state"`
	Type       string  `arg:"type"`
	Size       int     `arg:"size"`
	Comment    *string `arg:"comment"`
	Passphrase string  `arg:"passphrase"`
	Format     string  `arg:"private_key_format"`
	Backend    string  `arg:"backend"`
	Regenerate string  `arg:"regenerate"`
	Force      bool    `arg:"force"`
	module.FileAttrs
}

// keypair is what is known of a pair. The private key never leaves the node.
type keypair struct {
	private, public *system.File

	derived           keyLine // the public key that the private one has, if that can be read
	written           keyLine // the one in the .pub file
	kind, fingerprint string
	size              int
	format            string
}

// keypairTask is one run of the openssh_keypair module.
type keypairTask struct {
	*module.Context
	keypairArgs
}

func runKeypair(t *module.Context, a keypairArgs) (module.Result, error) {
	k := &keypairTask{t, a}
	if err := k.checkArgs(); err != nil {
		return module.Result{}, err
	}
	before, err := k.readState()
	if err != nil {
		return module.Result{}, err
	}
	after := before
	changed := before.private.Err == nil || before.public.Err == nil
	if a.State == "present" {
		after, changed, err = k.ensure(before)
	} else if changed && !t.Check {
		err = t.Write(system.Remove{Path: a.Path}, system.Remove{Path: a.Path + ".pub"})
	}
	data := module.Fields("size", k.Size, "type", a.Type, "filename", a.Path, "fingerprint", after.fingerprint,
		"public_key", strings.TrimSpace(after.written.kind+" "+after.written.key), "comment", after.written.comment)
	if t.Diff {
		if a.State == "absent" {
			after = keypair{}
		}
		data.Set("diff", module.Fields("before", before.describe(), "after", after.describe()))
	}
	return module.Result{Changed: changed, Data: data}, err
}

func (k *keypairTask) checkArgs() error {
	if k.Force {
		k.Regenerate = "always"
	}
	if k.Backend == "auto" && k.Passphrase != "" {
		k.Backend = "cryptography"
	}
	k.Size = cmp.Or(k.Size, map[string]int{"rsa": 4096, "rsa1": 4096, "dsa": 1024}[k.Type], 256)
	switch {
	case k.Type == "ed25519":
		k.Size = 256
	case strings.HasPrefix(k.Type, "rsa") && k.Size < 1024:
		return module.Failf("For RSA keys, the minimum size is 1024 bits and the default is 4096 bits. Attempting to use bit lengths under 1024 will cause the module to fail.")
	case k.Type == "dsa" && k.Size != 1024:
		return module.Failf("DSA keys must be exactly 1024 bits as specified by FIPS 186-2.")
	case k.Type == "ecdsa" && !slices.Contains([]int{256, 384, 521}, k.Size):
		return module.Failf("For ECDSA keys, size determines the key length by selecting from one of three elliptic curve sizes: 256, 384 or 521 bits. " +
			"Attempting to use bit lengths other than these three values for ECDSA keys will cause this module to fail.")
	}
	switch {
	case k.Format != "auto" && k.Backend != "cryptography":
		return module.Failf("'auto' is the only valid option for 'private_key_format' when 'backend' is not 'cryptography'")
	case k.Type == "ed25519" && strings.HasPrefix(k.Format, "pkcs"):
		return module.Failf("An ed25519 key cannot have the private_key_format %s.", k.Format)
	}
	return nil
}

// missingDir is how the modules of community.crypto refuse a path. quote goes around it.
func missingDir(dir, quote string) error {
	return module.Failf("The directory %s does not exist or the file is not a directory", quote+dir+quote).With("name", dir)
}

func (k *keypairTask) readState() (pair keypair, err error) {
	dir := cmp.Or(ospath.Dir(k.Path), ".")
	derive := module.Argv{"-y", "-f", k.Path}
	q := system.Query{
		Paths: []system.PathQuery{{Path: k.Path}, module.ContentOf(k.Path + ".pub"), {Path: dir}}, Programs: []string{"ssh-keygen"},
		Commands: []system.Command{module.CLocaleCommand("head", "-n", "1", "--", k.Path), keygen(derive, "")},
	}
	encrypted := k.Passphrase != "" && k.Backend == "cryptography"
	if encrypted {
		q.Commands = append(q.Commands, keygen(derive, k.Passphrase))
	}
	a, err := k.Prefetch(q)
	switch {
	case err != nil:
		return pair, err
	case !module.IsDir(&a.Paths[2]):
		return pair, missingDir(dir, "")
	case module.IsDir(&a.Paths[0]):
		return pair, module.Failf("%s is a directory. Please specify a path to a file.", k.Path)
	case module.IsDir(&a.Paths[1]):
		return pair, module.Failf("%s.pub is a directory. Please specify a path to a file.", k.Path)
	}
	if _, err := k.FindProgram("ssh-keygen"); err != nil {
		return pair, err
	}
	pair = keypair{private: &a.Paths[0], public: &a.Paths[1], written: parseKeyLine(strings.TrimSpace(string(a.Paths[1].Data)))}
	if !encrypted || !a.Commands[1].OK() { // a passphrase does not fit a key that has none
		pair.setDerived(string(a.Commands[len(a.Commands)-1].Stdout))
	}
	heading := string(a.Commands[0].Stdout)
	if k.Backend == "cryptography" {
		pair.format = cmp.Or(strs.If(strings.Contains(heading, "OPENSSH"), "SSH"), strs.If(strs.ContainsAny(heading, "BEGIN PRIVATE", "ENCRYPTED"), "PKCS8"), "PKCS1")
	}
	return pair, nil
}

func (p *keypair) setDerived(text string) {
	key, _, _, _, err := ssh.ParseAuthorizedKey([]byte(text))
	if err != nil {
		return
	}
	p.derived = parseKeyLine(strings.TrimSpace(text))
	p.fingerprint = ssh.FingerprintSHA256(key)
	p.kind = "ed25519"
	p.size = 256
	if key.Type() == "ssh-dss" {
		p.kind = "dsa"
		p.size = 1024
	}
	if wrapper, ok := key.(ssh.CryptoPublicKey); ok {
		switch key := wrapper.CryptoPublicKey().(type) {
		case *rsa.PublicKey:
			p.kind = "rsa"
			p.size = key.N.BitLen()
		case *ecdsa.PublicKey:
			p.kind = "ecdsa"
			p.size = key.Params().BitSize
		}
	}
}

func (p keypair) describe() *value.Map {
	m := &value.Map{}
	if p.kind != "" {
		m.Update(module.Fields("size", p.size, "type", p.kind, "fingerprint", p.fingerprint, "format", p.format))
	}
	if p.written.key != "" {
		m.Update(module.Fields("comment", p.written.comment, "public_key", p.written.key))
	}
	return m
}

func (k *keypairTask) mustGenerate(pair keypair) (bool, error) {
	const advice = " Will not proceed. To force regeneration, call the module with `generate` set to %s`full_idempotence` or `always`, or with `force=true`."
	fits := pair.kind == k.Type && pair.size == k.Size && (k.Format == "auto" || strings.EqualFold(k.Format, pair.format))
	switch {
	case pair.private.Followed() == nil || k.Regenerate == "always":
		return true, nil
	case pair.kind == "" && k.Regenerate != "full_idempotence":
		return false, module.Failf("Unable to read the key. The key is protected with a passphrase or broken."+advice, "")
	case !fits && k.Regenerate == "fail":
		return false, module.Failf("Key has wrong type and/or size."+advice, "`partial_idempotence`, ")
	}
	return !fits && k.Regenerate != "never", nil
}

func (k *keypairTask) ensure(pair keypair) (after keypair, changed bool, err error) {
	generate, err := k.mustGenerate(pair)
	changed = generate || pair.written.key != pair.derived.key || opt.Differs(k.Comment, pair.written.comment)
	if err != nil || changed && k.Check {
		return pair, changed, err
	}
	if generate {
		err = k.generate(&pair)
	} else if changed {
		err = k.restorePublic(&pair)
	}
	for _, path := range []string{k.Path, k.Path + ".pub"} {
		if err == nil {
			var relabelled bool
			relabelled, err = k.SetAttrs(path, k.FileAttrs, nil)
			changed = changed || relabelled
		}
	}
	return pair, changed, err
}

// publicText is the .pub file for the key that is to be written.
func (p *keypair) publicText() string { return strings.TrimSpace(p.written.String()) + "\n" }

// install moves a private key from the scratch folder, and writes the text of its public key.
func (k *keypairTask) install(pair *keypair, private, public string) error {
	for _, file := range []struct {
		r    module.Replacement
		perm system.Perm
	}{
		{module.Replacement{Dest: k.Path, Old: pair.private.Followed(), From: private}, 0o600},
		{module.Replacement{Dest: k.Path + ".pub", Old: pair.public.Followed(), Open: module.TextOpener(public)}, 0o644},
	} {
		if file.r.Old == nil {
			file.r.Attrs = module.WithMode(file.perm)
		}
		if file.r.From == "" && file.r.Open == nil {
			continue
		}
		if err := k.ReplaceFile(&file.r); err != nil {
			return err
		}
	}
	return nil
}

func (k *keypairTask) generate(pair *keypair) error {
	if k.Passphrase != "" && k.Backend == "opensshbin" {
		return module.Failf("A passphrase cannot be used with the backend opensshbin.")
	}
	dir, err := k.Scratch()
	if err != nil {
		return err
	}
	argv := module.Argv{"-q", "-t", k.Type, "-b", strconv.Itoa(k.Size), "-C", opt.OrZero(k.Comment), "-f", dir + "/key"}
	argv.AddIf(k.Format == "pkcs1", "-m", "PEM")
	argv.AddIf(k.Format == "pkcs8", "-m", "PKCS8")
	if _, err := k.MustRun(keygen(argv, k.Passphrase, k.Passphrase)); err != nil {
		return err
	}
	public, _, err := k.ReadText(dir+"/key.pub", system.Query{})
	if err != nil {
		return err
	}
	pair.setDerived(public.Text())
	pair.written = pair.derived
	pair.format = strs.If(k.Backend == "cryptography", strings.ToUpper(strings.Replace(k.Format, "auto", "ssh", 1)))
	if k.Backend == "cryptography" {
		return k.install(pair, dir+"/key", strings.TrimSpace(public.Text()))
	}
	return k.install(pair, dir+"/key", public.Text()) // ssh-keygen puts a space before an empty comment too
}

// restorePublic writes the public key again. A new comment also goes into the private
// key, as far as its format has room for one.
func (k *keypairTask) restorePublic(pair *keypair) error {
	old := pair.derived.comment
	pair.written = pair.derived
	pair.written.comment = opt.Or(k.Comment, old)
	if pair.written.comment == old || strings.HasPrefix(pair.format, "PKCS") {
		return k.install(pair, "", pair.publicText())
	}
	dir, err := k.Scratch()
	if err == nil {
		err = k.Write(system.Create{Path: dir + "/key", From: k.Path, Private: true})
	}
	if err == nil {
		_, err = k.MustRun(keygen(module.Argv{"-q", "-c", "-C", pair.written.comment, "-f", dir + "/key"}, k.Passphrase))
	}
	if err != nil {
		return err
	}
	return k.install(pair, dir+"/key", pair.publicText())
}
