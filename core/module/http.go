package module

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"shevek/core/python/ospath"
	"shevek/core/system"
	"shevek/core/value"
	"shevek/core/value/origin"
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

// webRequest is what a module asks of a URL, beyond its options.
type webRequest struct {
	method      string
	body        *Upload // nil for none
	contentType string
	redirects   string    // as follow_redirects has it; "" for urllib2
	unlessSince time.Time // the age of the copy that the node has
}

// webReply is how a request went. Its body must be closed.
type webReply struct {
	status  int // -1 if there was no answer, and 0 for a file: URL
	msg     string
	url     string // after redirects, unless the answer is an error
	header  http.Header
	cookies *value.Map
	body    io.ReadCloser
	path    string // of a file: URL
}

func (r *webReply) succeeded() bool { return r.status == 0 || r.status/100 == 2 }

// webClient makes one request from the node, with the redirects and logins that it
// takes. Each has a connection of its own, and all is done on the caller's goroutine,
// so the body may come from the node.
type webClient struct {
	*task
	urlArgs
	webRequest
	env     []string
	header  http.Header
	jar     http.CookieJar
	cookies *value.Map
	asked   *url.URL // what the credentials are for
}

// request returns an error only for options that make no sense, and a lost node.
func (t *task) request(a urlArgs, r webRequest) (*webReply, error) {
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
	c := &webClient{task: t, urlArgs: a, webRequest: r, env: answer.Process.Env, jar: emptyJar(), cookies: &value.Map{}}
	reply, err := c.do()
	if _, refused := errors.AsType[*failure](err); refused || t.lost != nil {
		return nil, cmp.Or(t.lost, err)
	}
	if err != nil {
		reply = &webReply{status: -1, msg: webErrorText(err), url: a.URL, body: http.NoBody}
	}
	return reply, nil
}

func emptyJar() http.CookieJar {
	jar, _ := cookiejar.New(nil) // it fails on no options
	return jar
}

func (c *webClient) do() (*webReply, error) {
	target, err := parseURL(c.URL)
	if err != nil {
		return nil, err
	}
	if target.Scheme == "file" {
		return c.openLocal(target.Path)
	}
	if user := target.User; user != nil && c.Username == "" {
		c.Username = user.Username()
		c.Password, _ = user.Password()
	}
	target.User = nil
	c.asked = target
	if err := c.setHeaders(target); err != nil {
		return nil, err
	}
	const maxRedirects, maxRepeats = 10, 4
	visits := map[string]int{}
	for {
		response, err := c.exchange(target, "")
		if err == nil && response.StatusCode == http.StatusUnauthorized && origin.Covers(c.asked, target) {
			if proof := c.answerChallenge(response, target); proof != "" {
				_ = response.Body.Close()
				response, err = c.exchange(target, proof)
			}
		}
		if err != nil {
			return nil, err
		}
		next, err := response.Location()
		if err != nil || next.Scheme != "http" && next.Scheme != "https" || !c.follows(response.StatusCode) {
			return c.reply(response, target), nil
		}
		if visits[next.String()]++; visits[next.String()] > maxRepeats || len(visits) > maxRedirects {
			response.Status = "The HTTP server returned a redirect error that would lead to an infinite loop.\nThe last 30x error message was:\n" + reasonOf(response)
			return c.reply(response, target), nil
		}
		_ = response.Body.Close()
		c.redirect(response.StatusCode)
		if target.Scheme == "https" && next.Scheme == "http" { // no cookie goes on in clear
			c.jar = emptyJar()
		}
		target = next
	}
}

// parseURL refuses a space, which Go would quietly escape.
func parseURL(address string) (*url.URL, error) {
	target, err := url.Parse(strings.TrimSpace(address))
	if err != nil && strings.Contains(address, "@") { // the cause would quote a part of the password
		return nil, unsentError{errors.New("the URL is not valid. In a password, write / ? # and % as %2F %3F %23 and %25")}
	} else if err != nil {
		return nil, unsentError{errors.Unwrap(err)}
	}
	if text := strings.TrimSpace(address); strings.Contains(text, " ") && target.Scheme != "file" {
		_, rest, _ := strings.Cut(text, target.Host)
		return nil, unsentError{fmt.Errorf("URL can't contain control characters. %s (found at least ' ')", value.Repr(value.Str(rest)))}
	}
	switch target.Scheme {
	case "http", "https", "file":
		return target, nil
	case "ftp":
		return nil, failf("Shevek does not support ftp URLs.")
	}
	return nil, fmt.Errorf("unknown url type: %s", target.Scheme)
}

func (c *webClient) setHeaders(target *url.URL) error {
	c.header = http.Header{"User-Agent": {c.Agent}, "Accept-Encoding": {"identity"}}
	if c.Force {
		c.header.Set("Cache-Control", "no-cache")
	} else if !c.unlessSince.IsZero() {
		c.header.Set("If-Modified-Since", c.unlessSince.UTC().Format(http.TimeFormat))
	}
	if c.body != nil {
		c.header.Set("Content-Type", cmp.Or(c.contentType, "application/x-www-form-urlencoded"))
	}
	if err := c.logInAhead(target.Hostname()); err != nil {
		return err
	}
	given, _ := c.Headers.(*value.Map)
	for _, e := range given.Entries() {
		name, text := value.Text(e.Key), value.Text(e.Value)
		if strings.ContainsAny(name, " :\r\n") || strings.ContainsAny(text, "\r\n") {
			return failf("The header '%s' has a character that a header cannot have.", name)
		}
		c.header.Set(name, text)
	}
	return nil
}

func (c *webClient) follows(status int) bool {
	reads := c.method == http.MethodGet || c.method == http.MethodHead
	switch {
	case !slices.Contains([]int{301, 302, 303, 307, 308}, status):
		return false
	case c.redirects == "" || c.redirects == "urllib2":
		return reads || c.method == http.MethodPost && status <= 303
	}
	return c.redirects == "all" || c.redirects == "yes" || c.redirects == "safe" && reads
}

// redirect makes the request into the one that follows a redirect.
func (c *webClient) redirect(status int) {
	for _, name := range c.Unredirected {
		c.header.Del(name)
	}
	if status >= 307 {
		return
	}
	c.body = nil
	c.header.Del("Content-Type")
	if c.method == http.MethodPost || c.method != http.MethodHead && status != 301 {
		c.method = http.MethodGet
	}
}

// exchange sends the request once. authorization, if any, answers a challenge.
func (c *webClient) exchange(target *url.URL, authorization string) (*http.Response, error) {
	request := &http.Request{Method: c.method, URL: target, Header: c.header.Clone(), Close: true}
	if !origin.Covers(c.asked, target) {
		origin.DropCredentials(request.Header)
	}
	request.Host = request.Header.Get("Host")
	if authorization != "" {
		request.Header.Set("Authorization", authorization)
	}
	if request.Header.Get("Cookie") == "" {
		for _, cookie := range c.jar.Cookies(target) {
			request.AddCookie(cookie)
		}
	}
	conn, proxy, err := c.connect(target)
	if err != nil {
		return nil, err
	}
	write := request.Write
	if proxy != nil {
		write = request.WriteProxy
		authorizeProxy(request.Header, proxy)
	}
	if c.body != nil && c.body.Size > 0 {
		request.ContentLength = c.body.Size
		request.Body, err = c.body.Open()
	}
	var response *http.Response
	if err == nil {
		// A server may answer, and hang up, before it has read the whole body.
		sendErr := write(conn)
		if response, err = readResponse(conn, request); err != nil {
			err = cmp.Or(sendErr, error(answerError{err}))
		}
	}
	if err != nil {
		_ = conn.Close()
		return nil, err
	}
	c.jar.SetCookies(target, response.Cookies())
	for _, cookie := range response.Cookies() {
		if cookie.Quoted {
			cookie.Value = `"` + cookie.Value + `"`
		}
		c.cookies.Set(cookie.Name, value.Str(cookie.Value))
	}
	response.Body = readCloser{response.Body, conn}
	return response, nil
}

type readCloser struct {
	io.Reader
	io.Closer
}

func readResponse(conn io.Reader, request *http.Request) (*http.Response, error) {
	const maxHeaders = 10 << 20
	limited := &io.LimitedReader{R: conn, N: maxHeaders}
	for in := bufio.NewReader(limited); ; {
		response, err := http.ReadResponse(in, request)
		if err != nil || response.StatusCode >= 200 || response.StatusCode == http.StatusSwitchingProtocols {
			limited.N = 1<<63 - 1
			return response, err
		}
	}
}

func reasonOf(response *http.Response) string {
	return strings.TrimSpace(strings.TrimPrefix(response.Status, strconv.Itoa(response.StatusCode)))
}

func (c *webClient) reply(response *http.Response, target *url.URL) *webReply {
	r := &webReply{status: response.StatusCode, url: c.URL, header: response.Header, body: response.Body}
	// Go takes these two out of the header.
	if response.TransferEncoding != nil {
		r.header.Set("Transfer-Encoding", "chunked")
	}
	if response.Close && response.ProtoAtLeast(1, 1) {
		r.header.Set("Connection", "close")
	}
	if location, err := response.Location(); err == nil {
		r.header.Set("Location", location.String())
	}
	r.msg = fmt.Sprintf("HTTP Error %d: %s", r.status, reasonOf(response))
	if r.succeeded() {
		r.msg, r.cookies = "OK ("+cmp.Or(r.header.Get("Content-Length"), "unknown")+" bytes)", c.cookies
		if asked, _ := url.Parse(c.URL); asked == nil || asked.String() != target.String() {
			r.url = target.String()
		}
	}
	if c.Decompress && strings.EqualFold(r.header.Get("Content-Encoding"), "gzip") {
		r.body = readCloser{&gunzipper{from: r.body}, r.body}
	}
	return r
}

// gunzipper starts on its first read, so that a bad header is a fault of reading.
type gunzipper struct {
	from io.Reader
	gz   *gzip.Reader
}

func (g *gunzipper) Read(p []byte) (n int, err error) {
	if g.gz == nil {
		if g.gz, err = gzip.NewReader(g.from); err != nil {
			return 0, err
		}
	}
	return g.gz.Read(p)
}

func (c *webClient) openLocal(path string) (*webReply, error) {
	file, err := c.inspect(withStart(path))
	if err != nil {
		return nil, err
	}
	if checkReadable(path, file) != nil {
		reason := system.ENOENT
		if isDir(file) {
			reason = system.EISDIR
		}
		return nil, errors.New(textErrorText(cmp.Or(file.Err, file.ReadErr, &system.Error{Path: path, Errno: reason})))
	}
	content := c.open(path, file)
	size := strconv.FormatInt(content.Size(), 10)
	return &webReply{msg: "OK (" + size + " bytes)", url: c.URL, header: http.Header{"Content-Length": {size}}, body: io.NopCloser(content), path: path}, nil
}

// fileName returns the name that the server gives to its content, or else the URL does.
func (r *webReply) fileName() string {
	_, parameters, _ := mime.ParseMediaType(r.header.Get("Content-Disposition"))
	for _, name := range []string{ospath.Base(parameters["filename"]), urlFileName(r.url)} {
		if strings.Trim(name, ".") != "" {
			return name
		}
	}
	return "index.html"
}

func urlFileName(address string) string {
	if target, err := url.Parse(address); err == nil {
		return ospath.Base(target.EscapedPath())
	}
	return ""
}

// download returns what is at a URL, as the node sees it.
func (t *task) download(address string, validateCerts bool) ([]byte, error) {
	reply, err := t.request(plainURL(address, validateCerts), webRequest{method: http.MethodGet})
	if err != nil {
		return nil, err
	}
	defer reply.body.Close()
	if !reply.succeeded() {
		return nil, errors.New(reply.msg)
	}
	return io.ReadAll(reply.body)
}
