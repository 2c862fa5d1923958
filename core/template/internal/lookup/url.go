package lookup

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"io"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/bgentry/go-netrc/netrc"

	"shevek/core/nss"
	"shevek/core/python"
	"shevek/core/template/internal/py"
	"shevek/core/value"
	"shevek/core/value/origin"
)

func fetchURL(c Call) (found []Value) {
	o := urlOptions(c)
	for _, term := range c.Positional {
		if text := c.download(py.AsString(term), o); o.flag("split_lines", true) {
			found = append(found, splitLines(text)...)
		} else {
			found = append(found, py.Str(text))
		}
	}
	return found
}

// urlOptions adds the options that variables and the environment may set.
func urlOptions(c Call) options {
	o := c.options()
	for option, name := range map[string]string{
		"force": "force", "timeout": "timeout", "http_agent": "agent", "force_basic_auth": "force_basic_auth",
		"follow_redirects": "follow_redirects", "use_gssapi": "use_gssapi", "use_netrc": "use_netrc", "unix_socket": "unix_socket",
		"ca_path": "ca_path", "unredirected_headers": "unredir_headers", "ciphers": "ciphers",
	} {
		setting := c.Env.Variable("ansible_lookup_url_" + name)
		if text, ok := python.LookupEnv(c.Env.Environ(), py.Upper("ansible_lookup_url_"+name)); ok && setting == nil {
			setting = py.Str(text)
		}
		if setting != nil && !o.Has(option) {
			o.Set(option, py.Trip(setting))
		}
	}
	if o.flag("use_gssapi", false) || len(o.list("ciphers")) > 0 {
		py.Fail("the options use_gssapi and ciphers are not supported")
	}
	return o
}

func (c Call) download(address string, o options) string {
	request := py.Must(http.NewRequestWithContext(c.Env.Context(), http.MethodGet, address, nil))
	if request.URL.Scheme == "file" {
		return string(py.Must(os.ReadFile(request.URL.Path)))
	}
	request.Header.Set("User-Agent", o.text("http_agent", "ansible-httpget"))
	if o.flag("force", false) {
		request.Header.Set("Cache-Control", "no-cache")
	}
	user, secret := o.text("username", ""), o.text("password", "")
	if user != "" && o.flag("force_basic_auth", false) {
		request.SetBasicAuth(user, secret)
	} else if user == "" && request.URL.User == nil && o.flag("use_netrc", true) {
		c.netrcLogin(request)
	}
	for name, v := range py.AsMap(py.Or(o.get("headers"), &value.Map{})).All() {
		request.Header.Set(name, py.Text(v))
	}
	client := httpClient(o)
	defer client.CloseIdleConnections()
	response := py.Must(client.Do(request))
	if response.StatusCode == http.StatusUnauthorized && user != "" {
		response.Body.Close()
		request.SetBasicAuth(user, secret)
		response = py.Must(client.Do(request))
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		py.Fail("Received HTTP error for %s : HTTP Error %d: %s", python.Data(request.URL.Redacted()), response.StatusCode, http.StatusText(response.StatusCode))
	}
	body := py.Must(io.ReadAll(io.LimitReader(response.Body, py.MaxText+1)))
	py.CheckText(len(body))
	return string(body)
}

func (c Call) netrcLogin(request *http.Request) {
	path, ok := python.LookupEnv(c.Env.Environ(), "NETRC")
	if !ok {
		path = py.ExpandUser("~/.netrc", c.Env.Environ())
	}
	if machine, err := netrc.FindMachine(path, request.URL.Hostname()); err == nil && machine != nil {
		request.SetBasicAuth(machine.Login, machine.Password)
	}
}

func httpClient(o options) *http.Client {
	timeout := time.Duration(py.ToFloat(py.Or(o.get("timeout"), py.Int(10))) * float64(time.Second))
	transport := &http.Transport{
		DisableKeepAlives: true, // or the connection would outlast the lookup
		TLSClientConfig:   &tls.Config{InsecureSkipVerify: !o.flag("validate_certs", true)},
		DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			if socket := o.text("unix_socket", ""); socket != "" {
				network, address = "unix", socket
			}
			conn, err := nss.Dial(ctx, net.Dialer{Timeout: timeout}, network, address)
			if err != nil {
				return nil, err
			}
			return patientConn{conn, timeout}, nil
		},
	}
	if o.flag("use_proxy", true) {
		transport.Proxy = http.ProxyFromEnvironment
	}
	if path := o.text("ca_path", ""); path != "" {
		transport.TLSClientConfig.RootCAs = x509.NewCertPool()
		transport.TLSClientConfig.RootCAs.AppendCertsFromPEM(py.Must(os.ReadFile(path)))
	}
	follow, private := o.text("follow_redirects", "urllib2"), py.Map(o.list("unredirected_headers"), py.Text)
	return &http.Client{Transport: freshRoots{transport}, CheckRedirect: func(next *http.Request, before []*http.Request) error {
		const mostRedirects = 10
		if follow == "none" || follow == "no" || follow == "False" || len(before) > mostRedirects {
			return http.ErrUseLastResponse
		}
		if !origin.Covers(before[0].URL, next.URL) {
			origin.DropCredentials(next.Header)
		}
		for _, name := range private {
			next.Header.Del(name)
		}
		return nil
	}}
}

// patientConn times out each read, not the whole transfer.
type patientConn struct {
	net.Conn
	timeout time.Duration
}

func (c patientConn) Read(p []byte) (int, error) {
	if err := c.SetReadDeadline(time.Now().Add(c.timeout)); err != nil {
		return 0, err
	}
	return c.Conn.Read(p)
}
