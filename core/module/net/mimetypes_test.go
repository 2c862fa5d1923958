package net

import "testing"

func TestNodesMIMETypesComeFirst(t *testing.T) {
	const table = "x/old shelf\n# x/comment txt\nx/bare\nx/new\tother shelf # zip\n"
	for name, want := range map[string]string{"a.SHELF": "x/new", "a.txt": "text/plain", "a.zip": "application/zip", "a": "application/octet-stream"} {
		if got := guessType(name, table); got != want {
			t.Errorf("%s is %s, want %s", name, got, want)
		}
	}
}
