// Package web is the HTTP client of modules and lookups. It behaves as Ansible's does, and
// reaches connections and files only through a Machine, which may be a node or the controller.
package web

import (
	"cmp"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"shevek/core/python"
	"shevek/core/python/ospath"
	"shevek/core/value"
	"shevek/core/web/origin"
)

// Machine is where a request is made from.
type Machine interface {
	Dial(ctx context.Context, network, address string) (net.Conn, error)
	// ReadFiles returns the content of each path. A file that cannot be read is empty.
	ReadFiles(paths ...string) ([][]byte, error)
	// Glob returns the paths that match any of the patterns.
	Glob(patterns ...string) ([]string, error)
	// OpenFile answers a file: URL.
	OpenFile(path string) (content io.ReadCloser, size int64, err error)
}

// Request is what is asked of a URL, and how.
type Request struct {
	Method, URL string
	Body        *Body // nil for none
	ContentType string
	Agent       string
	Headers     *value.Map // may be nil
	Force       bool       // no cache may answer
	UnlessSince time.Time  // the age of the copy that the machine has
	Decompress  bool

	Redirects    string   // as follow_redirects has it; "" for urllib2
	Unredirected []string // headers that do not follow a redirect

	Env        python.Environ // the machine's, for proxies, netrc and trusted authorities
	Timeout    time.Duration  // of each step on a connection
	UseProxy   bool
	UnixSocket string

	Username, Password string
	ForceBasic         bool // log in without being asked
	AssumeBasic        bool // answer a 401 that names no known scheme as if it named Basic
	UseNetrc           bool

	ValidateCerts         bool
	CAPath                string
	PlatformRoots         bool // without a CAPath, ask this process's operating system, and not the machine's files
	ClientCert, ClientKey string
	Ciphers               []string
}

// Body is the content of a request.
type Body struct {
	Size int64
	Open func() (io.ReadCloser, error) // called each time that it is sent
}

// Reply is the answer to a request. Its Body must be closed.
type Reply struct {
	Status  int // 0 for a file: URL
	Msg     string
	URL     string // after redirects, unless the answer is an error
	Header  http.Header
	Cookies *value.Map // nil unless it succeeded
	Body    io.ReadCloser
	Path    string // of a file: URL
}

// OptionError says that a request's options make no sense, or are not supported.
type OptionError struct{ error }

func refusef(format string, args ...any) error { return OptionError{fmt.Errorf(format, args...)} }

// client makes one request, with the redirects and logins that it takes. Each has a
// connection of its own, and all is done on the caller's goroutine, so the body may
// come from the machine.
type client struct {
	Request
	ctx     context.Context
	machine Machine
	header  http.Header
	jar     http.CookieJar
	cookies *value.Map
	asked   *url.URL // what the credentials are for
}

// Do makes a request. An error means that no answer came. It is in Python's words, and
// wraps its cause, which may be an OptionError or an error of the machine's.
func Do(ctx context.Context, from Machine, r Request) (*Reply, error) {
	c := &client{Request: r, ctx: ctx, machine: from, jar: emptyJar(), cookies: &value.Map{}}
	reply, err := c.do()
	if err != nil {
		return nil, noAnswer{err}
	}
	return reply, nil
}

type noAnswer struct{ cause error }

func (e noAnswer) Error() string { return errorText(e.cause) }
func (e noAnswer) Unwrap() error { return e.cause }

// Succeeded reports whether the body is the content that was asked for.
func (r *Reply) Succeeded() bool { return r.Status == 0 || r.Status/100 == 2 }

func emptyJar() http.CookieJar {
	jar, _ := cookiejar.New(nil) // it fails on no options
	return jar
}

func (c *client) do() (*Reply, error) {
	target, err := ParseURL(c.URL)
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
		next := resolve(target, escapeUnsendable(response.Header.Get("Location")))
		if next == nil || !c.follows(response.StatusCode) {
			return c.reply(response, target), nil
		}
		visits[next.String()]++
		if visits[next.String()] > maxRepeats || len(visits) > maxRedirects {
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

func (c *client) setHeaders(target *url.URL) error {
	c.header = http.Header{"User-Agent": {c.Agent}, "Accept-Encoding": {"identity"}}
	if c.Force {
		c.header.Set("Cache-Control", "no-cache")
	} else if !c.UnlessSince.IsZero() {
		c.header.Set("If-Modified-Since", c.UnlessSince.UTC().Format(http.TimeFormat))
	}
	if c.Body != nil {
		c.header.Set("Content-Type", cmp.Or(c.ContentType, "application/x-www-form-urlencoded"))
	}
	if err := c.logInAhead(target.Hostname()); err != nil {
		return err
	}
	for _, e := range c.Headers.Entries() {
		name := value.Text(e.Key)
		text := value.Text(e.Value)
		if strings.ContainsAny(name, " :\r\n") || strings.ContainsAny(text, "\r\n") {
			return refusef("The header '%s' has a character that a header cannot have.", name)
		}
		c.header.Set(name, text)
	}
	return nil
}

func (c *client) follows(status int) bool {
	reads := c.Method == http.MethodGet || c.Method == http.MethodHead
	switch {
	case !slices.Contains([]int{301, 302, 303, 307, 308}, status):
		return false
	case c.Redirects == "" || c.Redirects == "urllib2":
		return reads || c.Method == http.MethodPost && status <= 303
	}
	return c.Redirects == "all" || c.Redirects == "yes" || c.Redirects == "safe" && reads
}

// redirect makes the request into the one that follows a redirect.
func (c *client) redirect(status int) {
	for _, name := range c.Unredirected {
		c.header.Del(name)
	}
	if status >= 307 {
		return
	}
	c.Body = nil
	c.header.Del("Content-Type")
	if c.Method == http.MethodPost || c.Method != http.MethodHead && status != 301 {
		c.Method = http.MethodGet
	}
}

// exchange sends the request once. authorization, if any, answers a challenge.
func (c *client) exchange(target *url.URL, authorization string) (*http.Response, error) {
	request := &http.Request{Method: c.Method, URL: target, Header: c.header.Clone(), Close: true}
	if !origin.Covers(c.asked, target) {
		origin.DropCredentials(request.Header)
	}
	request.Host = request.Header.Get("Host")
	if authorization != "" {
		request.Header.Set("Authorization", authorization)
	}
	var pairs []string // AddCookie would drop characters from them
	for _, cookie := range c.jar.Cookies(target) {
		pairs = append(pairs, cookie.Name+"="+cookie.Value)
	}
	if pairs != nil && request.Header.Get("Cookie") == "" {
		request.Header.Set("Cookie", strings.Join(pairs, "; "))
	}
	response, err := c.send(request)
	if err != nil {
		return nil, err
	}
	cookies := cookiesOf(response.Header, target)
	c.jar.SetCookies(target, cookies)
	for _, cookie := range cookies {
		c.cookies.Set(cookie.Name, value.Str(cookie.Value))
	}
	return response, nil
}

// send takes a request to its server, unless the context has an answer.
func (c *client) send(request *http.Request) (*http.Response, error) {
	if answers, ok := c.ctx.Value(answersKey{}).(Answers); ok {
		if response, err := answers(request); response != nil || err != nil {
			return response, err
		}
	}
	conn, proxy, err := c.connect(request.URL)
	if err != nil {
		return nil, err
	}
	if proxy != nil {
		authorizeProxy(request.Header, proxy)
	}
	if c.Body != nil && c.Body.Size > 0 {
		request.ContentLength = c.Body.Size
		request.Body, err = c.Body.Open()
	}
	var response *http.Response
	if err == nil {
		// A server may answer, and hang up, before it has read the whole body.
		sendErr := writeRequest(conn, request, proxy != nil)
		if response, err = readResponse(conn, request); err != nil {
			err = cmp.Or(sendErr, error(answerError{err}))
		}
	}
	if err != nil {
		_ = conn.Close()
		return nil, err
	}
	response.Body = readCloser{response.Body, conn}
	return response, nil
}

type readCloser struct {
	io.Reader
	io.Closer
}

func reasonOf(response *http.Response) string {
	return strings.TrimSpace(strings.TrimPrefix(response.Status, strconv.Itoa(response.StatusCode)))
}

func (c *client) reply(response *http.Response, target *url.URL) *Reply {
	r := &Reply{Status: response.StatusCode, URL: c.URL, Header: response.Header, Body: response.Body}
	if location := resolve(target, r.Header.Get("Location")); location != nil {
		r.Header.Set("Location", location.String())
	}
	r.Msg = fmt.Sprintf("HTTP Error %d: %s", r.Status, reasonOf(response))
	if r.Succeeded() {
		r.Msg = "OK (" + cmp.Or(r.Header.Get("Content-Length"), "unknown") + " bytes)"
		r.Cookies = c.cookies
		r.URL = target.String()
	}
	if c.Decompress && strings.EqualFold(r.Header.Get("Content-Encoding"), "gzip") {
		r.Body = readCloser{&gunzipper{from: r.Body}, r.Body}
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

func (c *client) openLocal(path string) (*Reply, error) {
	content, length, err := c.machine.OpenFile(path)
	if err != nil {
		return nil, err
	}
	size := strconv.FormatInt(length, 10)
	return &Reply{Msg: "OK (" + size + " bytes)", URL: c.URL, Header: http.Header{"Content-Length": {size}}, Body: content, Path: path}, nil
}

// FileName returns the name that the server gives to its content, or else the URL does.
func (r *Reply) FileName() string {
	for _, name := range []string{ospath.Base(offeredName(r.Header.Get("Content-Disposition"))), URLFileName(r.URL)} {
		if strings.Trim(name, ".") != "" {
			return name
		}
	}
	return "index.html"
}
