package web

import "strings"

// systemStores returns sets of patterns for the files in which a machine keeps the authorities
// that it trusts, the likeliest set first. file and dirs are the values of SSL_CERT_FILE and SSL_CERT_DIR, as patterns.
func systemStores(file, dirs string) [][]string {
	bundles := []string{"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}
	if file != "" {
		bundles = []string{file}
	}
	var loose []string
	for _, dir := range []string{"/etc/ssl/certs", "/etc/pki/ca-trust/extracted/pem", "/etc/pki/tls/certs", "/etc/ansible"} {
		loose = append(loose, dir+"/*.pem", dir+"/*.crt", dir+"/*.cer")
	}
	for dir := range strings.FieldsFuncSeq(dirs, func(r rune) bool { return r == ':' }) {
		loose = append(loose, dir+"/*.[0-9]")
	}
	return [][]string{bundles, loose}
}
