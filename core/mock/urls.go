package mock

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"shevek/core/form"
	"shevek/core/python/fnmatch"
	"shevek/core/value"
	"shevek/core/web"
)

// urlMock answers the requests that fit its method and pattern.
type urlMock struct {
	entry
	method, pattern string
	status          int
	header          http.Header
	body            []byte
	file            string // in place of body
}

// matches reports whether text fits a pattern in which only * has a meaning.
func matches(pattern, text string) bool {
	return fnmatch.Match(strings.NewReplacer("?", "[?]", "[", "[[]").Replace(pattern), text)
}

func readURLs(r *form.Reader, written *value.Map) (mocks []*urlMock) {
	for name, v := range written.All() {
		m := &urlMock{entry: entry{name: name, pos: written.KeyPos(name)}, pattern: name, status: http.StatusOK, header: http.Header{}}
		if method, pattern, ok := strings.Cut(name, " "); ok {
			m.method = strings.ToUpper(method)
			m.pattern = pattern
		}
		if !strings.HasPrefix(m.pattern, "http://") && !strings.HasPrefix(m.pattern, "https://") || strings.Contains(m.pattern, " ") {
			r.Fail(m.pos, "A mock's URL must start with http:// or https://, after its method if it has one, and have no space.")
		}
		if _, detailed := v.(*value.Map); detailed {
			m.readAnswer(r, r.Fields(v, "status", "headers", "body", "json", "file"))
		} else {
			m.body = []byte(r.TextAt(written, name))
		}
		mocks = append(mocks, m)
	}
	return mocks
}

func (m *urlMock) readAnswer(r *form.Reader, answer *value.Map) {
	m.status = cmp.Or(int(r.Number(answer, "status", 599)), m.status)
	if m.status < http.StatusOK {
		r.Fail(answer.KeyPos("status"), "status must be from 200 to 599.")
	}
	if len(slices.DeleteFunc([]string{"body", "json", "file"}, func(key string) bool { return !answer.Has(key) })) > 1 {
		r.Fail(answer.Pos, "Give only one of body, json and file.")
	}
	m.body = []byte(r.TextAt(answer, "body"))
	if data, given := answer.Get("json"); given {
		text, err := value.JSON{}.Format(data)
		r.Add(err)
		m.body = []byte(text)
		m.header.Set("Content-Type", "application/json")
	}
	if m.file = r.TextAt(answer, "file"); m.file != "" {
		if !filepath.IsAbs(m.file) {
			m.file = filepath.Join(filepath.Dir(r.At.Source.Name), m.file)
		}
		if info, err := os.Stat(m.file); err != nil || !info.Mode().IsRegular() {
			r.Fail(answer.KeyPos("file"), "There is no file %s.", m.file).WithRemedy("A relative path starts at the folder of the file that has it.")
		}
	}
	for name, v := range r.MappingAt(answer, "headers").All() {
		m.header.Set(name, value.Text(v))
	}
}

func (m *urlMock) respond(request *http.Request) (*http.Response, error) {
	m.used.Store(true)
	response := &http.Response{
		StatusCode: m.status, Status: fmt.Sprintf("%d %s", m.status, http.StatusText(m.status)), Header: m.header.Clone(), Request: request,
		Body: io.NopCloser(bytes.NewReader(m.body)), ContentLength: int64(len(m.body)),
	}
	if m.file != "" {
		info, err := os.Stat(m.file)
		if err != nil {
			return nil, err
		}
		response.ContentLength = info.Size()
		if response.Body, err = os.Open(m.file); err != nil {
			return nil, err
		}
	}
	response.Header.Set("Content-Length", strconv.FormatInt(response.ContentLength, 10))
	if request.Method == http.MethodHead {
		_ = response.Body.Close()
		response.Body = http.NoBody
	}
	return response, nil
}

// findURL returns the first mock of a request, or nil. With no method, any fits.
func (h *Hosts) findURL(host, method, address string) *urlMock {
	for _, set := range h.of(host) {
		for _, m := range set.urls {
			if (m.method == "" || method == "" || m.method == method) && matches(m.pattern, address) {
				return m
			}
		}
	}
	return nil
}

// WithURLs returns a context in which the requests that this process makes get the host's mocks.
func (h *Hosts) WithURLs(ctx context.Context, host string) context.Context {
	if h == nil {
		return ctx
	}
	return web.WithAnswers(ctx, func(request *http.Request) (*http.Response, error) {
		if m := h.findURL(host, request.Method, request.URL.String()); m != nil {
			return m.respond(request)
		}
		return nil, nil
	})
}

// NamesURL reports whether a module's arguments have a URL that is mocked for the host.
func (h *Hosts) NamesURL(host string, args *value.Map) bool {
	if h == nil {
		return false
	}
	for _, arg := range args.All() {
		for _, item := range append(slices.Clip(value.Items(arg)), arg) {
			text, _ := item.(value.String)
			if address, found := web.AddressIn(text.Text); found && h.findURL(host, "", address) != nil {
				return true
			}
		}
	}
	return false
}
