package web

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"mime"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"shevek/core/value"
)

// This file reads answers as loosely as Python does. Small devices send much that net/http refuses.

// readResponse returns the first answer that is not an interim one.
func readResponse(conn io.Reader, request *http.Request) (*http.Response, error) {
	const maxHeaders = 10 << 20
	limited := &io.LimitedReader{R: conn, N: maxHeaders}
	in := bufio.NewReader(limited)
	for {
		code, reason, err := readStatus(in)
		if err != nil {
			return nil, err
		}
		header, err := readHeader(in)
		if err != nil {
			return nil, err
		}
		if code < http.StatusOK && code != http.StatusSwitchingProtocols {
			continue
		}
		limited.N = math.MaxInt64
		head := fmt.Sprintf("HTTP/1.1 %d %s\r\nConnection: close\r\n%s\r\n", code, reason, framing(header))
		response, err := http.ReadResponse(bufio.NewReader(io.MultiReader(strings.NewReader(head), in)), request)
		if err == nil {
			response.Header = header
		}
		return response, err
	}
}

func readLine(in *bufio.Reader) (string, error) {
	line, err := in.ReadString('\n')
	if err == io.EOF {
		err = io.ErrUnexpectedEOF
	}
	return strings.TrimRight(line, "\r\n"), err
}

var statusLine = value.LazyRegexp(`^\s*HTTP/\S+\s+([1-9]\d\d)(?:\s+(.*))?$`)

func readStatus(in *bufio.Reader) (code int, reason string, err error) {
	line, err := readLine(in)
	if err != nil {
		return 0, "", err
	}
	m := statusLine().FindStringSubmatch(line)
	if m == nil {
		return 0, "", fmt.Errorf("malformed HTTP response %.200q", line)
	}
	code, err = strconv.Atoi(m[1])
	return code, m[2], err
}

// readHeader passes over a line that is no header.
func readHeader(in *bufio.Reader) (http.Header, error) {
	const maxLines = 1000
	header := http.Header{}
	var last []string // the values of the header that a folded line continues
	for range maxLines {
		line, err := readLine(in)
		if err != nil || line == "" {
			return header, err
		}
		name, text, hasColon := strings.Cut(line, ":")
		folded := line[0] == ' ' || line[0] == '\t'
		switch {
		case folded && last != nil:
			last[len(last)-1] += " " + strings.TrimSpace(line)
		case hasColon && name != "" && !strings.ContainsAny(name, " \t"):
			header.Add(name, strings.TrimSpace(text))
			last = header.Values(name)
		}
	}
	return nil, fmt.Errorf("got more than %d headers", maxLines)
}

// framing returns the header line that says where the body ends, or none if it ends with the connection.
func framing(header http.Header) string {
	if coding := header.Get("Transfer-Encoding"); strings.Contains(strings.ToLower(coding), "chunked") {
		return "Transfer-Encoding: " + coding + "\r\n"
	}
	first, _, _ := strings.Cut(header.Get("Content-Length"), ",")
	if size, err := strconv.ParseInt(first, 10, 64); err == nil && size >= 0 {
		return fmt.Sprintf("Content-Length: %d\r\n", size)
	}
	return ""
}

// cookiesOf returns the cookies that a server may set, with any name and value as they were written.
func cookiesOf(header http.Header, from *url.URL) (cookies []*http.Cookie) {
	for _, line := range header.Values("Set-Cookie") {
		pair, attributes, _ := strings.Cut(line, ";")
		name, text, hasValue := strings.Cut(pair, "=")
		cookie, err := http.ParseSetCookie("name=value;" + attributes)
		if err != nil || !hasValue || name == "" || strings.ContainsAny(pair, "\r\x00") {
			continue
		}
		cookie.Name = strings.TrimSpace(name)
		cookie.Value = strings.TrimSpace(text)
		if cookie.Domain == "" || inDomain(from.Hostname(), cookie.Domain) {
			cookies = append(cookies, cookie)
		}
	}
	return cookies
}

// inDomain reports whether host is the domain, or a name under it.
func inDomain(host, domain string) bool {
	return strings.HasSuffix("."+strings.ToLower(host), "."+strings.ToLower(strings.TrimLeft(domain, ".")))
}

var looseFileName = value.LazyRegexp(`(?i)(?:^|;)\s*filename\s*=\s*("[^"]*"|[^;]*)`)

// offeredName returns the file name in a Content-Disposition header, or "".
func offeredName(disposition string) string {
	if _, parameters, err := mime.ParseMediaType(disposition); err == nil {
		return parameters["filename"]
	}
	if m := looseFileName().FindStringSubmatch(disposition); m != nil {
		return strings.Trim(m[1], "\" \t")
	}
	return ""
}
