package accounts

import (
	"cmp"
	_ "embed"
	"encoding/asn1"
	"encoding/pem"
	"math/big"
	"strconv"

	"shevek/core/module"
	"shevek/core/python/ospath"
	"shevek/core/system"
	"shevek/core/value"
)

//go:embed openssl_dhparam.yml
var opensslDhparamDoc string

// OpenSSLDHParam is the openssl_dhparam module.
func OpenSSLDHParam() module.Definition { return module.Define(opensslDhparamDoc, runDHParam) }

type dhparamArgs struct {
	Path          string `arg:"path"`
	State         string `arg:"state"`
	Size          int    `arg:"size"`
	Force         bool   `arg:"force"`
	Backup        bool   `arg:"backup"`
	ReturnContent bool   `arg:"return_content"`
	module.FileAttrs
}

func runDHParam(t *module.Context, a dhparamArgs) (module.Result, error) {
	dir := cmp.Or(ospath.Dir(a.Path), ".")
	file, answer, err := t.ReadText(a.Path, system.Query{Paths: []system.PathQuery{{Path: dir}}})
	if err != nil {
		return module.Result{}, err
	}
	if !module.IsDir(&answer.Paths[0]) {
		return module.Result{}, missingDir(dir, "'")
	}
	present := a.State == "present"
	text := file.Text()
	res := module.Result{Changed: present && (a.Force || primeBits(file.Data) != a.Size) || !present && file.Exists(), Data: module.Fields("size", a.Size, "filename", a.Path)}
	switch {
	case present && !res.Changed:
		res.Changed, err = t.SetAttrs(a.Path, a.FileAttrs, nil)
	case res.Changed && !t.Check:
		text, err = a.replace(t, file, res.Data)
	}
	if a.ReturnContent && present {
		res.Data.Set("dhparams", value.Str(text))
	}
	return res, err
}

// primeBits returns the size of the parameters in a PEM file, or 0.
func primeBits(data []byte) int {
	var params struct {
		Prime, Generator *big.Int
		Length           int `asn1:"optional"`
	}
	if block, _ := pem.Decode(data); block == nil || block.Type != "DH PARAMETERS" {
		return 0
	} else if _, err := asn1.Unmarshal(block.Bytes, &params); err != nil {
		return 0
	}
	return params.Prime.BitLen()
}

// replace writes new parameters or removes the file, and returns what it now holds.
func (a dhparamArgs) replace(t *module.Context, file module.TextFile, data *value.Map) (text string, err error) {
	if a.State == "present" {
		out, err := t.RunProgram(module.CLocaleCommand("openssl", "dhparam", strconv.Itoa(a.Size)))
		if err != nil || !out.OK() {
			return "", cmp.Or(err, error(module.Failf("%s", out.Stderr)))
		}
		text = string(out.Stdout)
	}
	if a.Backup && file.Exists() {
		name, err := t.BackUp(a.Path, file.Followed())
		if err != nil {
			return "", err
		}
		data.Set("backup_file", value.Str(name))
	}
	if a.State == "absent" {
		return "", t.Write(system.Remove{Path: a.Path})
	}
	return text, t.SaveText(file, text, a.FileAttrs)
}
