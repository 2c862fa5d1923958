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

	"shevek/core/python/ospath"
	"shevek/core/system"
	"shevek/core/value"
	"shevek/core/web"
)

// URLArgs is the options of the "url" fragment.
type URLArgs struct {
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

// DefaultURLArgs is the options of a download that has none of its own.
func DefaultURLArgs(address string, validateCerts bool) URLArgs {
	return URLArgs{URL: address, Agent: "ansible-httpget", Timeout: 10, Decompress: true, UseProxy: true, UseNetrc: true, ValidateCerts: validateCerts}
}

// get returns the GET that the options describe.
func (a URLArgs) get() web.Request {
	headers, _ := a.Headers.(*value.Map)
	return web.Request{
		Method: http.MethodGet, URL: a.URL, Agent: a.Agent, Headers: headers, Force: a.Force, Decompress: a.Decompress,
		Unredirected: a.Unredirected,
		Timeout:      time.Duration(a.Timeout) * time.Second, UseProxy: a.UseProxy, UnixSocket: a.UnixSocket,
		Username: a.Username, Password: a.Password, ForceBasic: a.ForceBasic, UseNetrc: a.UseNetrc,
		ValidateCerts: a.ValidateCerts, CAPath: a.CAPath, ClientCert: a.ClientCert, ClientKey: a.ClientKey, Ciphers: a.Ciphers,
	}
}

// WebRequest is what a module asks of a URL, beyond its options.
type WebRequest struct {
	Method      string
	Body        *Upload // nil for none
	ContentType string
	Redirects   string    // as follow_redirects has it; "" for urllib2
	UnlessSince time.Time // the age of the copy that the node has
}

// Request makes a request from the node. If no answer comes, the reply has the status -1.
// An error is only for options that make no sense, and a lost node.
func (t *Context) Request(a URLArgs, r WebRequest) (*web.Reply, error) {
	if a.UseGSSAPI {
		return nil, Failf("Shevek does not support use_gssapi.")
	}
	if scheme, _, ok := strings.Cut(a.URL, ":"); !ok || strings.Contains(scheme, "/") {
		return nil, Failf("unknown url type: %s", value.Repr(value.Str(a.URL))).With("url", a.URL, "status", -1)
	}
	answer, err := t.Read(system.Query{Process: true})
	if err != nil {
		return nil, err
	}
	request := a.get()
	request.Env = answer.Process.Env
	request.Method = r.Method
	request.ContentType = r.ContentType
	request.Redirects = r.Redirects
	request.UnlessSince = r.UnlessSince
	if r.Body != nil {
		request.Body = &web.Body{Size: r.Body.Size, Open: r.Body.Open}
	}
	reply, err := web.Do(t.Ctx, webMachine{t}, request)
	if t.Fatal != nil {
		return nil, t.Fatal
	}
	if refusal, ok := errors.AsType[*Failure](err); ok {
		return nil, refusal
	}
	if refusal, ok := errors.AsType[web.OptionError](err); ok {
		return nil, Failf("%v", refusal)
	}
	if err != nil {
		reply = &web.Reply{Status: -1, Msg: err.Error(), URL: a.URL, Body: http.NoBody}
	}
	return reply, nil
}

// ReadURL returns what is at a URL, as the node sees it.
func (t *Context) ReadURL(address string, validateCerts bool) ([]byte, error) {
	reply, err := t.Request(DefaultURLArgs(address, validateCerts), WebRequest{Method: http.MethodGet})
	if err != nil {
		return nil, err
	}
	defer reply.Body.Close()
	if !reply.Succeeded() {
		return nil, errors.New(reply.Msg)
	}
	return value.ReadAll(reply.Body)
}

// webMachine is the node as a web.Machine.
type webMachine struct{ t *Context }

func (m webMachine) Dial(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := m.t.Sys.Dial(ctx, network, address)
	if errors.Is(m.t.NoteFatal(err), system.ENOTSUP) {
		return nil, Failf("Cannot connect from the node: %v", err)
	}
	return conn, err
}

func (m webMachine) ReadFiles(paths ...string) ([][]byte, error) {
	var q system.Query
	for _, path := range paths {
		q.Paths = append(q.Paths, ContentOf(path))
	}
	a, err := m.t.Read(q)
	var files [][]byte
	for _, file := range a.Paths {
		files = append(files, file.Data)
	}
	return files, err
}

func (m webMachine) Glob(patterns ...string) ([]string, error) {
	a, err := m.t.Read(system.Query{Globs: patterns})
	return slices.Concat(a.Globs...), err
}

func (m webMachine) OpenFile(path string) (io.ReadCloser, int64, error) {
	file, err := m.t.Inspect(WithStart(path))
	if err != nil {
		return nil, 0, err
	}
	if CheckReadable(path, file) != nil {
		reason := system.ENOENT
		if IsDir(file) {
			reason = system.EISDIR
		}
		return nil, 0, errors.New(TextErrorText(cmp.Or(file.Err, file.ReadErr, &system.Error{Path: path, Errno: reason})))
	}
	content := m.t.Open(path, file)
	return io.NopCloser(content), content.Size(), nil
}

// IsURL reports whether text has the scheme http, https, ftp or file.
func IsURL(text string) bool {
	scheme, _, ok := strings.Cut(text, "://")
	return ok && slices.Contains([]string{"http", "https", "ftp", "file"}, scheme)
}

// DownloadURL puts what is at a URL in the scratch folder, and returns its path.
func (t *Context) DownloadURL(address string, validateCerts bool) (string, error) {
	reply, err := t.Request(DefaultURLArgs(address, validateCerts), WebRequest{Method: http.MethodGet})
	if err != nil {
		return "", err
	}
	defer reply.Body.Close()
	if !reply.Succeeded() {
		return "", Failf("Failure downloading %s, %s", address, reply.Msg)
	}
	return t.SaveReply(reply, reply.FileName(), io.Discard)
}

// SaveReply puts the body of a reply in the scratch folder, and feeds it to sink.
func (t *Context) SaveReply(reply *web.Reply, name string, sink io.Writer) (string, error) {
	if reply.Path != "" { // a shell cannot be read from while it is written to
		dir, err := t.Scratch()
		if err == nil {
			_, err = io.Copy(sink, reply.Body)
		}
		if err != nil {
			return "", err
		}
		return ospath.Join(dir, name), t.WriteScratch(system.Create{Path: ospath.Join(dir, name), From: reply.Path, Private: true, Unsynced: true})
	}
	staged, err := t.SaveScratch(name, func() (io.ReadCloser, error) { return io.NopCloser(io.TeeReader(reply.Body, sink)), nil })
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("the server hung up before it had sent the whole file")
	}
	if _, refused := errors.AsType[*Failure](err); err != nil && !refused {
		return "", Failf("Failed to download %s: %s", reply.URL, OSErrorText(err))
	}
	return staged, err
}
