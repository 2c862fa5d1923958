package galaxy

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"
)

func TestAServerThatGivesNoAnswerIsAskedTwiceMore(t *testing.T) {
	for name, lapse := range map[string]func(*http.Request){
		"hangs up":  func(*http.Request) { panic(http.ErrAbortHandler) },
		"is silent": func(r *http.Request) { <-r.Context().Done() },
	} {
		for _, lapses := range []int64{2, 3} {
			t.Run(fmt.Sprint(name, lapses), func(t *testing.T) {
				t.Parallel()
				var asked atomic.Int64
				server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
					if asked.Add(1) <= lapses {
						lapse(r)
					}
					fmt.Fprint(w, "1")
				}))
				defer server.Close()
				err := (&Server{Timeout: time.Second}).getJSON(t.Context(), server.URL, new(int))
				if asked.Load() != 3 || (err == nil) != (lapses == 2) {
					t.Errorf("got %v after %d requests", err, asked.Load())
				}
			})
		}
	}
}
