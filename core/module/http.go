package module

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"time"

	"shevek/core/system"
	"shevek/core/value"
	"shevek/core/web"
)

// urlArgs is the options of the "url" fragment.
type urlArgs struct {
	URL           string      `arg:"url"`
	Force         bool        `arg:"force"`
	Agent         string      `arg:"http_agent"`
	Headers       value.Value `arg:"headers"`
	Unredirected  []string    `arg:"unredirected_headers"`
	Timeout       int         `arg:"timeout"`
	Decompress    bool        `arg:"decompress"`
	UseProxy      bool        `arg:"use_proxy"`
	UnixSocket    string      `arg:"unix_socket"`
	Username      string      `arg:"url_username"`
	Password      string      `arg:"url_password"`
	ForceBasic    bool        `arg:"force_basic_auth"`
	UseNetrc      bool        `arg:"use_netrc"`
	UseGSSAPI     bool        `arg:"use_gssapi"`
	ValidateCerts bool        `arg:"validate_certs"`
	CAPath        string      `arg:"ca_path"`
	ClientCert    string      `arg:"client_cert"`
	ClientKey     string      `arg:"client_key"`
	Ciphers       []string    `arg:"ciphers"`
}

// plainURL is the options of a download that has none of its own.
func plainURL(address string, validateCerts bool) urlArgs {
	return urlArgs{URL: address, Agent: "ansible-httpget", Timeout: 10, Decompress: true, UseProxy: true, UseNetrc: true, ValidateCerts: validateCerts}
}

// get returns the GET that the options describe.
func (a urlArgs) get() web.Request {
	headers, _ := a.Headers.(*value.Map)
	return web.Request{
		Method: http.MethodGet, URL: a.URL, Agent: a.Agent, Headers: headers, Force: a.Force, Decompress: a.Decompress,
		Unredirected: a.Unredirected,
		Timeout:      time.Duration(a.Timeout) * time.Second, UseProxy: a.UseProxy, UnixSocket: a.UnixSocket,
		Username: a.Username, Password: a.Password, ForceBasic: a.ForceBasic, UseNetrc: a.UseNetrc,
		ValidateCerts: a.ValidateCerts, CAPath: a.CAPath, ClientCert: a.ClientCert, ClientKey: a.ClientKey, Ciphers: a.Ciphers,
	}
}

// webRequest is what a module asks of a URL, beyond its options.
type webRequest struct {
	method      string
	body        *Upload // nil for none
	contentType string
	redirects   string    // as follow_redirects has it; "" for urllib2
	unlessSince time.Time // the age of the copy that the node has
}

// request makes a request from the node. If no answer comes, the reply has the status -1.
// An error is only for options that make no sense, and a lost node.
func (t *task) request(a urlArgs, r webRequest) (*web.Reply, error) {
	if a.UseGSSAPI {
		return nil, failf("Shevek does not support use_gssapi.")
	}
	if scheme, _, ok := strings.Cut(a.URL, ":"); !ok || strings.Contains(scheme, "/") {
		return nil, failf("unknown url type: %s", value.Repr(value.Str(a.URL))).with("url", a.URL, "status", -1)
	}
	answer, err := t.read(system.Query{Process: true})
	if err != nil {
		return nil, err
	}
	request := a.get()
	request.Env = answer.Process.Env
	request.Method = r.method
	request.ContentType = r.contentType
	request.Redirects = r.redirects
	request.UnlessSince = r.unlessSince
	if r.body != nil {
		request.Body = &web.Body{Size: r.body.Size, Open: r.body.Open}
	}
	reply, err := web.Do(t.ctx, webMachine{t}, request)
	if t.lost != nil {
		return nil, t.lost
	}
	if refusal, ok := errors.AsType[*failure](err); ok {
		return nil, refusal
	}
	if refusal, ok := errors.AsType[web.OptionError](err); ok {
		return nil, failf("%v", refusal)
	}
	if err != nil {
		reply = &web.Reply{Status: -1, Msg: err.Error(), URL: a.URL, Body: http.NoBody}
	}
	return reply, nil
}

// download returns what is at a URL, as the node sees it.
func (t *task) download(address string, validateCerts bool) ([]byte, error) {
	reply, err := t.request(plainURL(address, validateCerts), webRequest{method: http.MethodGet})
	if err != nil {
		return nil, err
	}
	defer reply.Body.Close()
	if !reply.Succeeded() {
		return nil, errors.New(reply.Msg)
	}
	return io.ReadAll(reply.Body)
}

// webMachine is the node as a web.Machine.
type webMachine struct{ t *task }

func (m webMachine) Dial(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := m.t.sys.Dial(ctx, network, address)
	if errors.Is(m.t.note(err), system.ENOTSUP) {
		return nil, failf("Cannot connect from the node: %v", err)
	}
	return conn, err
}

func (m webMachine) ReadFiles(paths ...string) ([][]byte, error) {
	var q system.Query
	for _, path := range paths {
		q.Paths = append(q.Paths, contentOf(path))
	}
	a, err := m.t.read(q)
	var files [][]byte
	for _, file := range a.Paths {
		files = append(files, file.Data)
	}
	return files, err
}

func (m webMachine) Glob(patterns ...string) ([]string, error) {
	a, err := m.t.read(system.Query{Globs: patterns})
	return slices.Concat(a.Globs...), err
}

func (m webMachine) OpenFile(path string) (io.ReadCloser, int64, error) {
	file, err := m.t.inspect(withStart(path))
	if err != nil {
		return nil, 0, err
	}
	if checkReadable(path, file) != nil {
		reason := system.ENOENT
		if isDir(file) {
			reason = system.EISDIR
		}
		return nil, 0, errors.New(textErrorText(cmp.Or(file.Err, file.ReadErr, &system.Error{Path: path, Errno: reason})))
	}
	content := m.t.open(path, file)
	return io.NopCloser(content), content.Size(), nil
}
