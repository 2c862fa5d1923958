package web

import (
	"context"
	"net/http"
	"strings"
)

// Answers stands in for servers. For a request that it leaves to the real one, it returns two nils.
type Answers func(*http.Request) (*http.Response, error)

type answersKey struct{}

// WithAnswers returns a context whose requests go to answers first.
func WithAnswers(ctx context.Context, answers Answers) context.Context {
	return context.WithValue(ctx, answersKey{}, answers)
}

// AddressIn returns the URL that Answers would be asked for, if text is one, or is one after a
// label, as in sha256:URL.
func AddressIn(text string) (address string, found bool) {
	if label, rest, _ := strings.Cut(text, ":"); label != "http" && label != "https" {
		text = rest
	}
	target, err := ParseURL(text)
	if err != nil {
		return "", false
	}
	return target.String(), true
}
