package pki

// LackError is for what OpenSSL may be able to do, and this package is not.
type LackError string

func (e LackError) Error() string { return string(e) }
