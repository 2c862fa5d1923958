package module

import (
	"cmp"
	"crypto/md5"
	"crypto/sha1"
	"errors"
	"io"
	"net/http"
	"path"
	"strings"
	"time"
	"unicode"

	"shevek/core/python/ospath"
	"shevek/core/system"
	"shevek/core/value"
	"shevek/core/value/digest"
	"shevek/core/web"
)

type getURLArgs struct {
	Dest     string `arg:"dest"`
	TmpDest  string `arg:"tmp_dest"`
	Checksum string `arg:"checksum"`
	Backup   bool   `arg:"backup"`
	urlArgs
	fileAttrs
}

// getter is one run of the get_url module.
type getter struct {
	*task
	getURLArgs
	algorithm, wanted string // of checksum
	data              *value.Map
}

func runGetURL(t *task, a getURLArgs) (Result, error) {
	g := &getter{task: t, getURLArgs: a, data: fields("checksum_dest", nil, "checksum_src", nil, "dest", a.Dest, "elapsed", 0, "url", a.URL)}
	if err := g.readChecksum(); err != nil {
		return Result{}, err
	}
	old, err := t.inspect(system.PathQuery{Path: a.Dest, Sum: g.algorithm})
	if err != nil {
		return Result{}, err
	}
	request := webRequest{method: http.MethodGet}
	if t.Check {
		request.method = http.MethodHead
	}
	if old.Followed() != nil && !isDir(old) {
		if !a.Force && g.wanted != "" && old.Sum == g.wanted {
			changed, err := t.setAttrs(a.Dest, a.fileAttrs, nil)
			return Result{Changed: changed, Data: g.data.Update(fields("msg", "file already exists"+flagIf(changed, " but file attributes changed")))}, err
		}
		g.Force, request.unlessSince = a.Force || g.wanted != "", old.Followed().Mtime
	}
	start := time.Now()
	reply, err := t.request(g.urlArgs, request)
	if err != nil {
		return Result{}, err
	}
	defer reply.Body.Close()
	about := fields("url", a.URL, "dest", a.Dest, "elapsed", int(time.Since(start).Seconds()))
	if reply.Status == http.StatusNotModified {
		res := Result{Data: about.Update(fields("msg", reply.Msg, "status_code", reply.Status))}
		if !request.unlessSince.IsZero() {
			res.Changed, err = t.setAttrs(a.Dest, a.fileAttrs, nil)
		}
		return res, err
	}
	if err := refuseReply(reply, about); err != nil {
		return Result{}, err
	}
	if isDir(old) {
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
		return failf("%s", reply.Msg).withAll(about)
	}
	return failf("Request failed").with("status_code", reply.Status, "response", reply.Msg).withAll(about)
}

func (g *getter) readChecksum() (err error) {
	if g.Checksum == "" {
		return nil
	}
	var ok bool
	if g.algorithm, g.wanted, ok = strings.Cut(g.Checksum, ":"); !ok {
		return failf("The checksum parameter has to be in format <algorithm>:<checksum>").withAll(g.data)
	}
	if g.algorithm = strings.ToLower(g.algorithm); digest.New(g.algorithm) == nil {
		return failf("Could not hash file '%s' with algorithm '%s'. Available algorithms: md5, sha1, sha224, sha256, sha384, sha512", g.Dest, g.algorithm)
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
		return failf("The checksum format is invalid").withAll(g.data)
	}
	return nil
}

// lookUpChecksum reads a list such as sha256sum writes, or a lone checksum.
func (g *getter) lookUpChecksum(address string) (string, error) {
	options := g.urlArgs
	options.URL = address
	reply, err := g.request(options, webRequest{method: http.MethodGet})
	if err != nil {
		return "", err
	}
	defer reply.Body.Close()
	if err := refuseReply(reply, fields("url", address, "dest", g.Dest, "elapsed", 0)); err != nil {
		return "", err
	}
	list, err := io.ReadAll(reply.Body)
	if all := strings.Fields(string(list)); len(all) == 1 || err != nil {
		return firstOf(all), err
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
	return "", failf("Unable to find a checksum for file '%s' in '%s'", name, address)
}

// downloadFile puts what is at a URL in the scratch folder, and returns its path.
func (t *task) downloadFile(address string, validateCerts bool) (string, error) {
	reply, err := t.request(plainURL(address, validateCerts), webRequest{method: http.MethodGet})
	if err != nil {
		return "", err
	}
	defer reply.Body.Close()
	if !reply.Succeeded() {
		return "", failf("Failure downloading %s, %s", address, reply.Msg)
	}
	return t.receive(reply, reply.FileName(), io.Discard)
}

// receive puts the body of a reply in the scratch folder, and feeds it to sink.
func (t *task) receive(reply *web.Reply, name string, sink io.Writer) (string, error) {
	if reply.Path != "" { // a shell cannot be read from while it is written to
		dir, err := t.scratch()
		if err == nil {
			_, err = io.Copy(sink, reply.Body)
		}
		if err != nil {
			return "", err
		}
		return ospath.Join(dir, name), t.writeScratch(system.Create{Path: ospath.Join(dir, name), From: reply.Path, Private: true, Unsynced: true})
	}
	staged, err := t.stage(name, func() (io.ReadCloser, error) { return io.NopCloser(io.TeeReader(reply.Body, sink)), nil })
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("the server hung up before it had sent the whole file")
	}
	if _, refused := errors.AsType[*failure](err); err != nil && !refused {
		return "", failf("Failed to download %s: %s", reply.URL, osErrorText(err))
	}
	return staged, err
}

func (g *getter) useTmpDest() error {
	dir, err := g.lstat(g.TmpDest)
	switch {
	case err != nil:
		return err
	case dir.Followed() == nil:
		return failf("%s directory does not exist.", g.TmpDest).with("elapsed", 0)
	case !isDir(dir):
		return failf("%s is a file but should be a directory.", g.TmpDest).with("elapsed", 0)
	}
	g.RemoteTmp = g.TmpDest
	return nil
}

// keep downloads, and installs the file if it is new and has the wanted checksum.
func (g *getter) keep(reply *web.Reply) (Result, error) {
	if g.TmpDest != "" {
		if err := g.useTmpDest(); err != nil {
			return Result{}, err
		}
	}
	sha1sum, md5sum, asked := sha1.New(), md5.New(), digest.New(cmp.Or(g.algorithm, "sha1"))
	staged, err := g.receive(reply, "download"+path.Ext(g.Dest), io.MultiWriter(sha1sum, md5sum, asked))
	if err != nil {
		return Result{}, err
	}
	folder := cmp.Or(ospath.Dir(g.Dest), ".")
	a, err := g.read(system.Query{Paths: []system.PathQuery{examine(g.Dest), {Path: folder}}})
	if err != nil {
		return Result{}, err
	}
	old, sum := &a.Paths[0], hexSum(sha1sum, nil)
	if g.data.Update(fields("src", staged, "checksum_src", sum)); old.Sum != "" {
		g.data.Set("checksum_dest", value.Str(old.Sum))
	}
	res := Result{Changed: old.Sum != sum, Data: g.data}
	switch got := hexSum(asked, nil); {
	case old.ReadErr != nil:
		return Result{}, failf("Destination %s is not readable", g.Dest).withAll(g.data)
	case a.Paths[1].Followed() == nil:
		return Result{}, failf("Destination %s does not exist", folder).withAll(g.data)
	case g.Check:
		g.data.Set("msg", value.Str(reply.Msg))
		return res, nil
	case g.wanted != "" && got != g.wanted:
		return Result{}, failf("The checksum for %s did not match %s; it was %s.", staged, g.wanted, got).withAll(g.data)
	}
	if g.data.Update(fields("md5sum", hexSum(md5sum, nil), "msg", reply.Msg, "status_code", nil)); reply.Status != 0 {
		g.data.Set("status_code", value.NewInt(reply.Status))
	}
	if !res.Changed {
		res.Changed, err = g.setAttrs(g.Dest, g.fileAttrs, nil)
		return res, err
	}
	if g.Backup && old.Followed() != nil {
		backup, err := g.backUp(g.Dest, old.Followed())
		if noteBackup(g.data, backup); err != nil {
			return Result{}, err
		}
	}
	return res, g.replace(&replacement{dest: g.Dest, old: old.Followed(), from: staged, attrs: g.fileAttrs})
}
