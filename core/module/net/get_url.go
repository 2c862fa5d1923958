package net

import (
	"cmp"
	"crypto/md5"
	"crypto/sha1"
	_ "embed"
	"io"
	"net/http"
	"path"
	"strings"
	"time"
	"unicode"

	"shevek/core/module"
	"shevek/core/module/internal/strs"
	"shevek/core/python/ospath"
	"shevek/core/system"
	"shevek/core/value"
	"shevek/core/value/digest"
	"shevek/core/web"
)

//go:embed get_url.yml
var getURLDoc string

// GetURL is the get_url module.
func GetURL() module.Definition { return module.Define(getURLDoc, runGetURL) }

type getURLArgs struct {
	Dest     string `arg:"dest"`
	TmpDest  string `arg:"tmp_dest"`
	Checksum string `arg:"checksum"`
	Backup   bool   `arg:"backup"`
	module.URLArgs
	module.FileAttrs
}

// getter is one run of the get_url module.
type getter struct {
	*module.Context
	getURLArgs
	algorithm, wanted string // of checksum
	data              *value.Map
}

func runGetURL(t *module.Context, a getURLArgs) (module.Result, error) {
	g := &getter{Context: t, getURLArgs: a, data: module.Fields("checksum_dest", nil, "checksum_src", nil, "dest", a.Dest, "elapsed", 0, "url", a.URL)}
	if err := g.readChecksum(); err != nil {
		return module.Result{}, err
	}
	old, err := t.Inspect(system.PathQuery{Path: a.Dest, Sum: g.algorithm})
	if err != nil {
		return module.Result{}, err
	}
	request := module.WebRequest{Method: http.MethodGet}
	if t.Check {
		request.Method = http.MethodHead
	}
	if old.Followed() != nil && !module.IsDir(old) {
		if !a.Force && g.wanted != "" && old.Sum == g.wanted {
			changed, err := t.SetAttrs(a.Dest, a.FileAttrs, nil)
			return module.Result{Changed: changed, Data: g.data.Update(module.Fields("msg", "file already exists"+strs.If(changed, " but file attributes changed")))}, err
		}
		g.Force = a.Force || g.wanted != ""
		request.UnlessSince = old.Followed().Mtime
	}
	start := time.Now()
	reply, err := t.Request(g.URLArgs, request)
	if err != nil {
		return module.Result{}, err
	}
	defer reply.Body.Close()
	about := module.Fields("url", a.URL, "dest", a.Dest, "elapsed", int(time.Since(start).Seconds()))
	if reply.Status == http.StatusNotModified {
		res := module.Result{Data: about.Update(module.Fields("msg", reply.Msg, "status_code", reply.Status))}
		if !request.UnlessSince.IsZero() {
			res.Changed, err = t.SetAttrs(a.Dest, a.FileAttrs, nil)
		}
		return res, err
	}
	if err := refuseReply(reply, about); err != nil {
		return module.Result{}, err
	}
	if module.IsDir(old) {
		g.Dest = ospath.Join(a.Dest, reply.FileName())
	}
	g.data.Update(about).Set("dest", value.Str(g.Dest))
	return g.keep(reply)
}

func refuseReply(reply *web.Reply, about *value.Map) error {
	switch reply.Status {
	case 0, http.StatusOK:
		return nil
	case -1:
		return module.Failf("%s", reply.Msg).WithAll(about)
	}
	return module.Failf("Request failed").With("status_code", reply.Status, "response", reply.Msg).WithAll(about)
}

func (g *getter) readChecksum() (err error) {
	if g.Checksum == "" {
		return nil
	}
	var ok bool
	if g.algorithm, g.wanted, ok = strings.Cut(g.Checksum, ":"); !ok {
		return module.Failf("The checksum parameter has to be in format <algorithm>:<checksum>").WithAll(g.data)
	}
	g.algorithm = strings.ToLower(g.algorithm)
	if digest.New(g.algorithm) == nil {
		return module.Failf("Could not hash file '%s' with algorithm '%s'. Available algorithms: md5, sha1, sha224, sha256, sha384, sha512", g.Dest, g.algorithm)
	}
	if strings.Contains(g.wanted, "://") {
		if g.wanted, err = g.lookUpChecksum(g.wanted); err != nil {
			return err
		}
	}
	g.wanted = strings.Map(func(r rune) rune {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, g.wanted)
	if g.wanted == "" || strings.Trim(g.wanted, "0123456789abcdef") != "" {
		return module.Failf("The checksum format is invalid").WithAll(g.data)
	}
	return nil
}

// lookUpChecksum reads a list such as sha256sum writes, or a lone checksum.
func (g *getter) lookUpChecksum(address string) (string, error) {
	options := g.URLArgs
	options.URL = address
	reply, err := g.Request(options, module.WebRequest{Method: http.MethodGet})
	if err != nil {
		return "", err
	}
	defer reply.Body.Close()
	if err := refuseReply(reply, module.Fields("url", address, "dest", g.Dest, "elapsed", 0)); err != nil {
		return "", err
	}
	list, err := value.ReadAll(reply.Body)
	if err != nil {
		return "", module.Failf("Cannot read the checksums at %s: %v", address, err)
	}
	if all := strings.Fields(string(list)); len(all) == 1 {
		return all[0], nil
	}
	name := cmp.Or(web.URLFileName(g.URL), "index.html")
	for _, line := range value.SplitLines(string(list)) {
		if label, sum, tagged := strings.Cut(line, ") = "); tagged && strings.HasSuffix(label, " ("+name) {
			return sum, nil
		}
		if sum, listed, _ := strings.Cut(line, " "); strings.TrimLeft(listed, " *./") == strings.TrimLeft(name, ".") {
			return sum, nil
		}
	}
	return "", module.Failf("Unable to find a checksum for file '%s' in '%s'", name, address)
}

func (g *getter) useTmpDest() error {
	dir, err := g.Lstat(g.TmpDest)
	switch {
	case err != nil:
		return err
	case dir.Followed() == nil:
		return module.Failf("%s directory does not exist.", g.TmpDest).With("elapsed", 0)
	case !module.IsDir(dir):
		return module.Failf("%s is a file but should be a directory.", g.TmpDest).With("elapsed", 0)
	}
	g.RemoteTmp = g.TmpDest
	return nil
}

// keep downloads, and installs the file if it is new and has the wanted checksum.
func (g *getter) keep(reply *web.Reply) (module.Result, error) {
	if g.TmpDest != "" {
		if err := g.useTmpDest(); err != nil {
			return module.Result{}, err
		}
	}
	sha1sum := sha1.New()
	md5sum := md5.New()
	asked := digest.New(cmp.Or(g.algorithm, "sha1"))
	staged, err := g.SaveReply(reply, "download"+path.Ext(g.Dest), io.MultiWriter(sha1sum, md5sum, asked))
	if err != nil {
		return module.Result{}, err
	}
	folder := cmp.Or(ospath.Dir(g.Dest), ".")
	a, err := g.Read(system.Query{Paths: []system.PathQuery{module.ChecksumOf(g.Dest), {Path: folder}}})
	if err != nil {
		return module.Result{}, err
	}
	old := &a.Paths[0]
	sum := module.HexSum(sha1sum, nil)
	g.data.Update(module.Fields("src", staged, "checksum_src", sum))
	if old.Sum != "" {
		g.data.Set("checksum_dest", value.Str(old.Sum))
	}
	res := module.Result{Changed: old.Sum != sum, Data: g.data}
	switch got := module.HexSum(asked, nil); {
	case old.ReadErr != nil:
		return module.Result{}, module.Failf("Destination %s is not readable", g.Dest).WithAll(g.data)
	case a.Paths[1].Followed() == nil:
		return module.Result{}, module.Failf("Destination %s does not exist", folder).WithAll(g.data)
	case g.Check:
		g.data.Set("msg", value.Str(reply.Msg))
		return res, nil
	case g.wanted != "" && got != g.wanted:
		return module.Result{}, module.Failf("The checksum for %s did not match %s; it was %s.", staged, g.wanted, got).WithAll(g.data)
	}
	g.data.Update(module.Fields("md5sum", module.HexSum(md5sum, nil), "msg", reply.Msg, "status_code", nil))
	if reply.Status != 0 {
		g.data.Set("status_code", value.NewInt(reply.Status))
	}
	if !res.Changed {
		res.Changed, err = g.SetAttrs(g.Dest, g.FileAttrs, nil)
		return res, err
	}
	if g.Backup && old.Followed() != nil {
		backup, err := g.BackUp(g.Dest, old.Followed())
		module.NoteBackup(g.data, backup)
		if err != nil {
			return module.Result{}, err
		}
	}
	return res, g.ReplaceFile(&module.Replacement{Dest: g.Dest, Old: old.Followed(), From: staged, Attrs: g.FileAttrs})
}
