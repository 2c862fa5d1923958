package origin

import (
	"net/url"
	"testing"
)

func TestCovers(t *testing.T) {
	for hop, want := range map[[2]string]bool{
		{"https://a.test/x", "https://A.test:443/y"}: true,
		{"http://a.test", "https://a.test"}:          true,
		{"https://a.test", "http://a.test"}:          false,
		{"https://a.test", "http://a.test:443"}:      false,
		{"https://a.test", "https://a.test:8443"}:    false,
		{"https://a.test", "https://cdn.a.test"}:     false,
		{"http://a.test", "https://b.test"}:          false,
	} {
		asked, _ := url.Parse(hop[0])
		next, _ := url.Parse(hop[1])
		if got := Covers(asked, next); got != want {
			t.Errorf("%s to %s: got %v", asked, next, got)
		}
	}
}
