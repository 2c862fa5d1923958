package lookup

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"runtime"
	"slices"
	"time"

	"shevek/core/nss"
	"shevek/core/python"
	"shevek/core/template/internal/py"
	"shevek/core/value"
	"shevek/core/web"
)

func fetchURL(c Call) (found []Value) {
	o := urlOptions(c)
	for _, term := range c.Positional {
		text := c.download(py.AsString(term), o)
		if o.flag("split_lines", true) {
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
	target := py.Must(web.ParseURL(address))
	reply, err := web.Do(c.Env.Context(), controller{}, c.webRequest(address, target.User != nil, o))
	if refusal, ok := errors.AsType[web.OptionError](err); ok {
		err = refusal
	}
	py.Check(err)
	defer reply.Body.Close()
	if !reply.Succeeded() {
		py.Fail("Received HTTP error for %s : HTTP Error %d: %s", python.Data(target.String()), reply.Status, http.StatusText(reply.Status))
	}
	body := py.Must(io.ReadAll(io.LimitReader(reply.Body, py.MaxText+1)))
	py.CheckText(len(body))
	return string(body)
}

func (c Call) webRequest(address string, hasLogin bool, o options) web.Request {
	request := web.Request{
		Method:        http.MethodGet,
		URL:           address,
		Agent:         o.text("http_agent", "ansible-httpget"),
		Headers:       py.AsMap(py.Or(o.get("headers"), &value.Map{})),
		Force:         o.flag("force", false),
		Decompress:    true,
		Unredirected:  py.Map(o.list("unredirected_headers"), py.Text),
		Env:           c.Env.Environ(),
		Timeout:       time.Duration(py.ToFloat(py.Or(o.get("timeout"), py.Int(10))) * float64(time.Second)),
		UseProxy:      o.flag("use_proxy", true),
		UnixSocket:    o.text("unix_socket", ""),
		Username:      o.text("username", ""),
		Password:      o.text("password", ""),
		AssumeBasic:   true,
		UseNetrc:      o.flag("use_netrc", true),
		ValidateCerts: o.flag("validate_certs", true),
		CAPath:        o.text("ca_path", ""),
		PlatformRoots: runtime.GOOS == "darwin", // it keeps its authorities in a keychain
	}
	request.ForceBasic = o.flag("force_basic_auth", false) || request.Username == "" && hasLogin
	if slices.Contains([]string{"none", "no", "False"}, o.text("follow_redirects", "urllib2")) {
		request.Redirects = "none"
	}
	if request.CAPath != "" {
		py.Must(os.Stat(request.CAPath))
	}
	return request
}

// controller is this machine as a web.Machine.
type controller struct{}

func (controller) Dial(ctx context.Context, network, address string) (net.Conn, error) {
	return nss.Dial(ctx, net.Dialer{}, network, address)
}

func (controller) ReadFiles(paths ...string) ([][]byte, error) {
	files := make([][]byte, len(paths))
	for i, path := range paths {
		files[i], _ = value.ReadFile(path)
	}
	return files, nil
}

func (controller) Glob(patterns ...string) ([]string, error) {
	var paths []string
	for _, pattern := range patterns {
		paths = append(paths, py.GlobFiles(pattern)...)
	}
	return paths, nil
}

func (controller) OpenFile(path string) (io.ReadCloser, int64, error) {
	data, err := value.ReadFile(path)
	return io.NopCloser(bytes.NewReader(data)), int64(len(data)), err
}
