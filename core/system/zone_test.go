package system

import (
	"testing"
	"time"
)

func TestZoneOfTZ(t *testing.T) {
	summer := time.Date(2020, time.July, 1, 0, 0, 0, 0, time.UTC)
	for name, want := range map[string]string{
		"": "+0000", "JST-9": "+0900", "CET-1CEST,M3.5.0,M10.5.0/3": "+0200", ":/no/such/file": "+0000", "?": "+0000",
	} {
		if got := summer.In(localZone([]string{"TZ=" + name})).Format("-0700"); got != want {
			t.Errorf("TZ=%s gives %s, want %s", name, got, want)
		}
	}
}
