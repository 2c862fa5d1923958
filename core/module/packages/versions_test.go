package packages

import "testing"

// Each list is in the order that its specification gives.

func TestRpmVersionOrder(t *testing.T) {
	rising := []string{"1.0~rc1", "1.0~rc2", "1.0", "1.0^git1", "1.0a", "1.0.1", "1.2", "1.10", "2a", "2.0"}
	for i, a := range rising {
		for j, b := range rising {
			if got := compareRpmVersions(a, b); (got < 0) != (i < j) || (got == 0) != (i == j) {
				t.Errorf("%s against %s: %d", a, b, got)
			}
		}
	}
}

func TestPythonVersionOrder(t *testing.T) {
	rising := []string{"0.9", "1.0.dev1", "1.0a1", "1.0b2", "1.0rc1", "1.0.0", "1.0.post1", "1.0.1", "1.10"}
	for i, a := range rising {
		for j, b := range rising {
			if meets(a, "<"+b) != (i < j) || meets(a, "=="+b) != (i == j) || meets(a, ">="+b) != (i >= j) {
				t.Errorf("%s against %s", a, b)
			}
		}
	}
	for demand, want := range map[string]bool{"~=1.2": true, "~=1.3.0": false, "==1.*": true, "!=1.4.*": false, "==1.4": false} {
		if meets("1.4.2", demand) != want {
			t.Errorf("1.4.2 against %s", demand)
		}
	}
}
