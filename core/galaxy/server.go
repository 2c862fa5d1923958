package galaxy

import (
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/tls"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"shevek/core/nss"
	"shevek/core/web/origin"
)

// Server is a Galaxy server, and the way to reach it. It is safe for concurrent use.
type Server struct {
	Name, URL          string
	Username, Password string
	Token              string
	// AuthURL, if set, gives access tokens in return for Token or ClientSecret.
	AuthURL, ClientID, ClientSecret string
	IgnoreCerts                     bool
	Timeout                         time.Duration // of silence; 0 is no limit

	connect  sync.Once
	client   *http.Client
	discover sync.Once
	api      api
	login    sync.Mutex
	access   string
	expires  time.Time
}

// statusError is an answer other than 200.
type statusError struct {
	address, message string
	status           int
}

func (e *statusError) Error() string {
	return fmt.Sprintf("%s (HTTP Code: %d, Message: %s)", redacted(e.address), e.status, cmp.Or(e.message, http.StatusText(e.status)))
}

func isNotFound(err error) bool {
	status, ok := errors.AsType[*statusError](err)
	return ok && status.status == http.StatusNotFound
}

// patientConn gives up when nothing arrives for a time, however long the whole download takes.
type patientConn struct {
	net.Conn
	timeout time.Duration
}

func (c patientConn) Read(p []byte) (int, error) {
	_ = c.SetReadDeadline(time.Now().Add(c.timeout)) // a closed connection fails the read too
	return c.Conn.Read(p)
}

func (s *Server) httpClient() *http.Client {
	s.connect.Do(func() {
		s.client = &http.Client{CheckRedirect: checkRedirect, Transport: &http.Transport{
			Proxy: http.ProxyFromEnvironment, TLSClientConfig: &tls.Config{InsecureSkipVerify: s.IgnoreCerts},
			MaxIdleConnsPerHost: parallelFetches, DisableCompression: true, // a checksum is of the bytes as stored
			DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
				conn, err := nss.Dial(ctx, net.Dialer{Timeout: s.Timeout}, network, address)
				if err == nil && s.Timeout > 0 {
					conn = patientConn{conn, s.Timeout}
				}
				return conn, err
			},
		}}
	})
	return s.client
}

// checkRedirect keeps credentials from going to another server. A login has them in its body.
func checkRedirect(next *http.Request, via []*http.Request) error {
	const mostRedirects = 10
	if len(via) >= mostRedirects {
		return fmt.Errorf("stopped after %d redirects", mostRedirects)
	}
	if origin.Covers(via[0].URL, next.URL) {
		return nil
	}
	if next.Method == http.MethodPost {
		return fmt.Errorf("the login is not sent on to another server, %s", redacted(next.URL.String()))
	}
	origin.DropCredentials(next.Header)
	return nil
}

func (s *Server) authorise(req *http.Request) error {
	switch {
	case s.Username != "":
		req.SetBasicAuth(s.Username, s.Password)
	case s.AuthURL != "":
		token, err := s.accessToken(req.Context())
		if err != nil {
			return fmt.Errorf("cannot log in to %s: %w", s.Name, err)
		}
		req.Header.Set("Authorization", "Bearer "+token)
	case s.Token != "":
		req.Header.Set("Authorization", "Token "+s.Token)
	}
	return nil
}

// accessToken asks an OpenID Connect server for a token, and keeps it while it lasts.
func (s *Server) accessToken(ctx context.Context) (string, error) {
	s.login.Lock()
	defer s.login.Unlock()
	if time.Now().Before(s.expires) {
		return s.access, nil
	}
	form := url.Values{"client_id": {cmp.Or(s.ClientID, "cloud-services")}, "grant_type": {"client_credentials"}}
	if s.Token != "" {
		form["grant_type"] = []string{"refresh_token"}
		form["refresh_token"] = []string{s.Token}
	}
	if s.ClientSecret != "" {
		form.Set("client_secret", s.ClientSecret)
	}
	req, err := newRequest(ctx, http.MethodPost, s.AuthURL, strings.NewReader(form.Encode()))
	if err != nil {
		return "", err
	}
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	body, err := s.send(req)
	if err != nil {
		return "", err
	}
	var granted struct {
		Token   string `json:"access_token"`
		Seconds int    `json:"expires_in"`
	}
	if err := decode(body, s.AuthURL, &granted); err != nil {
		return "", err
	}
	s.access = granted.Token
	s.expires = time.Now().Add(time.Duration(granted.Seconds) * time.Second * 9 / 10)
	return s.access, nil
}

// newRequest drops the parser's error, which would show the password in an address.
func newRequest(ctx context.Context, method, address string, body io.Reader) (*http.Request, error) {
	req, err := http.NewRequestWithContext(ctx, method, address, body)
	if err != nil {
		return nil, fmt.Errorf("%s: the address is malformed; any /, # or %% in its password must be percent-encoded", redacted(address))
	}
	return req, nil
}

func (s *Server) send(req *http.Request) (io.ReadCloser, error) {
	req.Header.Set("User-Agent", "ansible-galaxy (shevek)")
	resp, err := s.httpClient().Do(req)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", redacted(req.URL.String()), cmp.Or(errors.Unwrap(err), err))
	}
	if resp.StatusCode == http.StatusOK {
		return resp.Body, nil
	}
	var said struct {
		Detail string
		Errors []struct{ Title, Detail string }
	}
	_ = decode(resp.Body, "", &said) // the status is enough
	for _, e := range said.Errors {
		said.Detail = cmp.Or(said.Detail, e.Detail, e.Title)
	}
	return nil, &statusError{req.URL.String(), said.Detail, resp.StatusCode}
}

// get asks again, after a longer wait each time, while the server says that it is busy. A server that
// hangs up or stays silent is asked twice more.
func (s *Server) get(ctx context.Context, address string) (io.ReadCloser, error) {
	const firstWait, longestWait, cloudflareUnknown = 250 * time.Millisecond, 16 * time.Second, 520
	busy := []int{http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout, cloudflareUnknown}
	lapsesLeft := 2
	for wait := firstWait; ; wait *= 2 {
		req, err := newRequest(ctx, http.MethodGet, address, nil)
		if err == nil {
			err = s.authorise(req)
		}
		if err != nil {
			return nil, err
		}
		body, err := s.send(req)
		status, answered := errors.AsType[*statusError](err)
		switch {
		case isLapse(err) && lapsesLeft > 0:
			lapsesLeft--
		case !answered || !slices.Contains(busy, status.status) || wait > longestWait:
			return body, err
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(wait):
		}
	}
}

// isLapse reports whether a server has taken a request and given no answer.
func isLapse(err error) bool {
	failed, isNetwork := errors.AsType[*net.OpError](err)
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || isNetwork && failed.Op == "read"
}

func (s *Server) getJSON(ctx context.Context, address string, into any) error {
	body, err := s.get(ctx, address)
	if err != nil {
		return err
	}
	return decode(body, address, into)
}

func decode(body io.ReadCloser, address string, into any) error {
	const longestAnswer = 256 << 20
	defer body.Close()
	data, err := io.ReadAll(io.LimitReader(body, longestAnswer))
	if err == nil {
		err = json.Unmarshal(data, into)
	}
	if err != nil {
		return fmt.Errorf("Failed to parse Galaxy response from '%s' as JSON: %w", redacted(address), err)
	}
	return nil
}

// download saves what is at address as file. sum is the SHA-256 that it must have, or "".
func (s *Server) download(ctx context.Context, address, file, sum string) error {
	body, err := s.get(ctx, address)
	if err != nil {
		return fmt.Errorf("failed to download %w", err)
	}
	defer body.Close()
	out, err := os.Create(file)
	if err != nil {
		return err
	}
	hash := sha256.New()
	_, err = io.Copy(io.MultiWriter(out, hash), body)
	if err = cmp.Or(err, out.Close()); err != nil {
		return fmt.Errorf("failed to download %s: %w", redacted(address), err)
	}
	if got := hex.EncodeToString(hash.Sum(nil)); sum != "" && !strings.EqualFold(got, sum) {
		return fmt.Errorf("Mismatch artifact hash with downloaded file: %s has the SHA-256 %s, and the server gave %s", redacted(address), got, sum)
	}
	return nil
}
