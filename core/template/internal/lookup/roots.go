package lookup

import (
	"crypto/x509"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"shevek/core/value/trust"
)

// freshRoots trusts the authorities that the controller has now. Go would read them only once,
// and an earlier task may have added or removed one.
type freshRoots struct{ *http.Transport }

func (f freshRoots) RoundTrip(request *http.Request) (*http.Response, error) {
	config := f.TLSClientConfig
	// macOS is asked about each certificate.
	if request.URL.Scheme == "https" && config.RootCAs == nil && !config.InsecureSkipVerify && runtime.GOOS != "darwin" {
		config.RootCAs = x509.NewCertPool()
		for _, pattern := range slices.Concat(trust.Stores(os.Getenv("SSL_CERT_FILE"), os.Getenv("SSL_CERT_DIR"))...) {
			paths, _ := filepath.Glob(pattern) // a malformed pattern matches nothing
			for _, path := range paths {
				data, _ := os.ReadFile(path) // as in OpenSSL, what cannot be read is not trusted
				config.RootCAs.AppendCertsFromPEM(data)
			}
		}
	}
	return f.Transport.RoundTrip(request)
}
