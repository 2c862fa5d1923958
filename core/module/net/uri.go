package net

import (
	"cmp"
	_ "embed"
	"fmt"
	"io"
	"maps"
	"mime"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"shevek/core/module"
	"shevek/core/module/argspec"
	"shevek/core/python/codecs"
	"shevek/core/python/ospath"
	"shevek/core/system"
	"shevek/core/value"
	"shevek/core/value/digest"
	"shevek/core/web"
)

//go:embed uri.yml
var uriDoc string

// URI is the uri module.
func URI() module.Definition { return module.Define(uriDoc, runURI) }

type uriArgs struct {
	Method        string      `arg:"method"`
	Body          value.Value `arg:"body"`
	Format        string      `arg:"body_format"`
	Src           string      `arg:"src"`
	Dest          string      `arg:"dest"`
	ReturnContent bool        `arg:"return_content"`
	Redirects     string      `arg:"follow_redirects"`
	Creates       string      `arg:"creates"`
	Removes       string      `arg:"removes"`
	Accepted      []string    `arg:"status_code"`
	module.URLArgs
	module.FileAttrs
}

func runURI(t *module.Context, a uriArgs) (module.Result, error) {
	if t.Check {
		return t.CannotCheck(), nil
	}
	request := module.WebRequest{Method: strings.ToUpper(a.Method), Redirects: a.Redirects}
	if request.Method == "" || strings.Trim(request.Method, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") != "" {
		return module.Result{}, module.Failf("Parameter 'method' needs to be a single word in uppercase, like GET or POST.")
	}
	answer, err := t.Read(system.Query{Paths: []system.PathQuery{{Path: a.Creates}, {Path: a.Removes}, {Path: a.Dest}}})
	if err != nil {
		return module.Result{}, err
	}
	switch dest := &answer.Paths[2]; {
	case answer.Paths[0].Followed() != nil:
		return module.Result{Data: module.Fields("stdout", "skipped, since '"+a.Creates+"' exists")}, nil
	case a.Removes != "" && answer.Paths[1].Followed() == nil:
		return module.Result{Data: module.Fields("stdout", "skipped, since '"+a.Removes+"' does not exist")}, nil
	case dest.Followed() != nil && !module.IsDir(dest):
		request.UnlessSince = dest.Followed().Mtime
	}
	if a.Redirects == "yes" || a.Redirects == "no" {
		t.Deprecatef("2.22", "Using 'yes' or 'no' for 'follow_redirects' parameter is deprecated.")
	}
	if request.Body, request.ContentType, err = a.encodeBody(t); err != nil {
		return module.Result{}, err
	}
	start := time.Now()
	reply, err := t.Request(a.URLArgs, request)
	if err != nil {
		return module.Result{}, err
	}
	defer reply.Body.Close()
	res := module.Result{Data: replyFields(reply).Update(module.Fields("redirected", reply.URL != a.URL, "elapsed", int(time.Since(start).Seconds())))}
	res.Failed = !slices.Contains(a.Accepted, strconv.Itoa(reply.Status))
	if res.Failed {
		res.Data.Set("msg", value.Str(fmt.Sprintf("Status code was %s and not [%s]: %s", argspec.Text(res.Data, "status"), strings.Join(a.Accepted, ", "), reply.Msg)))
	}
	if a.Dest != "" && module.IsDir(&answer.Paths[2]) {
		a.Dest = ospath.Join(a.Dest, reply.FileName())
	}
	return a.takeBody(t, reply, res)
}

// replyFields gives each header as a key that a template can name.
func replyFields(r *web.Reply) *value.Map {
	data := &value.Map{}
	for _, name := range slices.Sorted(maps.Keys(r.Header)) {
		key := strings.ToLower(strings.ReplaceAll(name, "-", "_"))
		if !slices.Contains([]string{"changed", "failed", "skipped", "path", "dest"}, key) && !strings.Contains(key, "ansible") {
			data.Set(key, module.ValueOf([]byte(strings.Join(r.Header[name], ", "))))
		}
	}
	if r.Cookies != nil {
		var pairs []string
		for name, text := range r.Cookies.All() {
			pairs = append(pairs, name+"="+value.Text(text))
		}
		data.Update(module.Fields("cookies_string", strings.Join(pairs, "; "), "cookies", r.Cookies))
	}
	return data.Update(module.Fields("url", r.URL, "status", cmp.Or(r.Status, http.StatusOK), "msg", r.Msg))
}

// takeBody saves the body, and puts it in the result, as far as either is wanted.
func (a uriArgs) takeBody(t *module.Context, reply *web.Reply, res module.Result) (module.Result, error) {
	kind, parameters, _ := mime.ParseMediaType(reply.Header.Get("Content-Type"))
	isJSON := strings.HasSuffix(kind, "/json") || strings.HasSuffix(kind, "+json") || strings.HasSuffix(kind, "javascript")
	var content value.BoundedText
	sink := io.Discard
	if isJSON || a.ReturnContent {
		sink = &content
	}
	var err error
	switch {
	case a.Dest != "" && !res.Failed && reply.Status != http.StatusNotModified:
		res.Changed = true
		err = a.save(t, reply, sink)
	case sink == io.Discard && !res.Failed && reply.Status >= 300: // Ansible leaves this in by the way
		text, _ := value.ReadAll(reply.Body)
		res.Data.Set("body", module.ValueOf(text))
	case sink != io.Discard:
		if _, err = io.Copy(sink, reply.Body); err != nil {
			err = module.Failf("HTTP Error while fetching %s: %v", a.URL, err)
		}
	}
	if content.Err != nil {
		return module.Result{}, module.Failf("The answer from %s is endless or longer than %d MiB, which is the limit of a result. Use get_url.", a.URL, system.MaxReply>>20)
	}
	if a.Dest != "" {
		res.Data.Set("path", value.Str(a.Dest))
	}
	text, decodeErr := codecs.Decode(content.String(), cmp.Or(parameters["charset"], "utf-8"), "replace")
	if decodeErr != nil {
		text = strings.ToValidUTF8(content.String(), "\uFFFD")
	}
	if parsed, parseErr := value.ParseJSON(text); isJSON && parseErr == nil {
		res.Data.Set("json", parsed)
	}
	if a.ReturnContent {
		res.Data.Set("content", value.Str(text))
	}
	return res, err
}

func (a uriArgs) save(t *module.Context, reply *web.Reply, sink io.Writer) error {
	sum := digest.New("sha1")
	staged, err := t.SaveReply(reply, "download", io.MultiWriter(sink, sum))
	if err != nil {
		return err
	}
	old, err := t.Inspect(module.ChecksumOf(a.Dest))
	if err != nil {
		return err
	}
	if old.Sum != module.HexSum(sum, nil) {
		return t.ReplaceFile(&module.Replacement{Dest: a.Dest, Old: old.Followed(), From: staged, Attrs: a.FileAttrs})
	}
	_, err = t.SetAttrs(a.Dest, a.FileAttrs, nil)
	return err
}
