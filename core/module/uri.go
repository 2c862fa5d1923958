package module

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"maps"
	"mime"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"shevek/core/python/codecs"
	"shevek/core/python/ospath"
	"shevek/core/system"
	"shevek/core/value"
	"shevek/core/value/digest"
	"shevek/core/web"
)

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
	urlArgs
	fileAttrs
}

func runURI(t *task, a uriArgs) (Result, error) {
	if t.Check {
		return t.cannotCheck(), nil
	}
	request := webRequest{method: strings.ToUpper(a.Method), redirects: a.Redirects}
	if request.method == "" || strings.Trim(request.method, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") != "" {
		return Result{}, failf("Parameter 'method' needs to be a single word in uppercase, like GET or POST.")
	}
	answer, err := t.read(system.Query{Paths: []system.PathQuery{{Path: a.Creates}, {Path: a.Removes}, {Path: a.Dest}}})
	if err != nil {
		return Result{}, err
	}
	switch dest := &answer.Paths[2]; {
	case answer.Paths[0].Followed() != nil:
		return Result{Data: fields("stdout", "skipped, since '"+a.Creates+"' exists")}, nil
	case a.Removes != "" && answer.Paths[1].Followed() == nil:
		return Result{Data: fields("stdout", "skipped, since '"+a.Removes+"' does not exist")}, nil
	case dest.Followed() != nil && !isDir(dest):
		request.unlessSince = dest.Followed().Mtime
	}
	if a.Redirects == "yes" || a.Redirects == "no" {
		t.deprecatef("2.22", "Using 'yes' or 'no' for 'follow_redirects' parameter is deprecated.")
	}
	if request.body, request.contentType, err = a.encodeBody(t); err != nil {
		return Result{}, err
	}
	start := time.Now()
	reply, err := t.request(a.urlArgs, request)
	if err != nil {
		return Result{}, err
	}
	defer reply.Body.Close()
	res := Result{Data: replyFields(reply).Update(fields("redirected", reply.URL != a.URL, "elapsed", int(time.Since(start).Seconds())))}
	if res.Failed = !slices.Contains(a.Accepted, strconv.Itoa(reply.Status)); res.Failed {
		res.Data.Set("msg", value.Str(fmt.Sprintf("Status code was %s and not [%s]: %s", textAt(res.Data, "status"), strings.Join(a.Accepted, ", "), reply.Msg)))
	}
	if a.Dest != "" && isDir(&answer.Paths[2]) {
		a.Dest = ospath.Join(a.Dest, reply.FileName())
	}
	return a.takeBody(t, reply, res)
}

// fields gives each header as a key that a template can name.
func replyFields(r *web.Reply) *value.Map {
	data := &value.Map{}
	for _, name := range slices.Sorted(maps.Keys(r.Header)) {
		key := strings.ToLower(strings.ReplaceAll(name, "-", "_"))
		if !slices.Contains([]string{"changed", "failed", "skipped", "path", "dest"}, key) && !strings.Contains(key, "ansible") {
			data.Set(key, valueOf([]byte(strings.Join(r.Header[name], ", "))))
		}
	}
	if r.Cookies != nil {
		var pairs []string
		for name, text := range r.Cookies.All() {
			pairs = append(pairs, name+"="+value.Text(text))
		}
		data.Update(fields("cookies_string", strings.Join(pairs, "; "), "cookies", r.Cookies))
	}
	return data.Update(fields("url", r.URL, "status", cmp.Or(r.Status, http.StatusOK), "msg", r.Msg))
}

// takeBody saves the body, and puts it in the result, as far as either is wanted.
func (a uriArgs) takeBody(t *task, reply *web.Reply, res Result) (Result, error) {
	kind, parameters, _ := mime.ParseMediaType(reply.Header.Get("Content-Type"))
	isJSON := strings.HasSuffix(kind, "/json") || strings.HasSuffix(kind, "+json") || strings.HasSuffix(kind, "javascript")
	var content bytes.Buffer
	sink := io.Discard
	if isJSON || a.ReturnContent {
		sink = &content
	}
	var err error
	switch {
	case a.Dest != "" && !res.Failed && reply.Status != http.StatusNotModified:
		res.Changed, err = true, a.save(t, reply, sink)
	case sink == io.Discard && !res.Failed && reply.Status >= 300: // Ansible leaves this in by the way
		text, _ := io.ReadAll(reply.Body)
		res.Data.Set("body", valueOf(text))
	case sink != io.Discard:
		if _, err = io.Copy(sink, reply.Body); err != nil {
			err = failf("HTTP Error while fetching %s: %v", a.URL, err)
		}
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

func (a uriArgs) save(t *task, reply *web.Reply, sink io.Writer) error {
	sum := digest.New("sha1")
	staged, err := t.receive(reply, "download", io.MultiWriter(sink, sum))
	if err != nil {
		return err
	}
	old, err := t.inspect(examine(a.Dest))
	if err != nil {
		return err
	}
	if old.Sum != hexSum(sum, nil) {
		return t.replace(&replacement{dest: a.Dest, old: old.Followed(), from: staged, attrs: a.fileAttrs})
	}
	_, err = t.setAttrs(a.Dest, a.fileAttrs, nil)
	return err
}
