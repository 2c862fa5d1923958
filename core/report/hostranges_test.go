package report

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func TestFoldHosts(t *testing.T) {
	for hosts, want := range map[string]string{
		"web":                                         "web",
		"web10 web9 db1 web11 web7":                   "db1,web[7,9-11]",
		"w01 w02 w1 w2 w09 w10":                       "w[1-2,01-02,09-10]",
		"a1.dc1 a2.dc1 a1.dc2 a2.dc2 a3.x":            "a[1-2].dc[1-2],a3.x",
		"10.0.0.1 10.0.0.2 10.0.1.1":                  "10.0.0.[1-2],10.0.1.1",
		"n99999999999999999998 n99999999999999999999": "n[99999999999999999998,99999999999999999999]",
	} {
		if got := foldHosts(strings.Fields(hosts)); got != want {
			t.Errorf("%s: got %s, want %s", hosts, got, want)
		}
	}
}

// unfold is the inverse of foldHosts for one name.
func unfold(name string) (hosts []string) {
	before, rest, found := strings.Cut(name, "[")
	if !found {
		return []string{name}
	}
	ranges, after, _ := strings.Cut(rest, "]")
	for span := range strings.SplitSeq(ranges, ",") {
		ends := strings.Split(span, "-")
		first, _ := strconv.Atoi(ends[0])
		last, _ := strconv.Atoi(ends[len(ends)-1])
		for n := first; n <= last; n++ {
			hosts = append(hosts, unfold(fmt.Sprintf("%s%0*d%s", before, len(ends[0]), n, after))...)
		}
	}
	return hosts
}

func TestFoldedHostsAreTheSameHosts(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	oneName := regexp.MustCompile(`(?:\[[^]]*]|[^,])+`)
	for range 300 {
		var hosts, unfolded []string
		for range 1 + random.IntN(60) {
			hosts = append(hosts, fmt.Sprintf("%c%0*d.dc%d", 'a'+random.IntN(2), 1+random.IntN(3), random.IntN(13), random.IntN(3)))
		}
		hosts = slices.Compact(slices.Sorted(slices.Values(hosts)))
		folded := foldHosts(hosts)
		for _, name := range oneName.FindAllString(folded, -1) {
			unfolded = append(unfolded, unfold(name)...)
		}
		if slices.Sort(unfolded); !slices.Equal(hosts, unfolded) {
			t.Fatalf("%v became %s", hosts, folded)
		}
	}
}
