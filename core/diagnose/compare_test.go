package diagnose

import (
	"slices"
	"testing"

	"shevek/core/diagnose/finding"
	"shevek/core/module"
	"shevek/core/secret"
	"shevek/core/value"
)

func withVariables(host string, pairs ...any) *evidence {
	var c clues
	c.addVariables(KindInventory, module.Fields(pairs...))
	e := &evidence{host: host, names: ownNames(host, nil, nil)}
	e.take(c)
	return e
}

func withFindings(host string, pairs ...any) *evidence {
	var c clues
	c.addFindings(module.Fields(pairs...))
	e := &evidence{host: host, names: ownNames(host, nil, nil), changed: true}
	e.take(c)
	return e
}

func TestWhatSeparates(t *testing.T) {
	for _, c := range []struct {
		name, said      string
		failing, passed []*evidence
		want            []string
	}{
		{"what is shared, or differs everywhere, is left out", "",
			[]*evidence{withVariables("a", "same", 1, "id", 1, "odd", "x")},
			[]*evidence{withVariables("b", "same", 1, "id", 2, "odd", "y"), withVariables("c", "same", 1, "id", 3, "odd", "y")},
			[]string{"inventory variable odd: x"}},
		{"a host's own name and the time say nothing", "",
			[]*evidence{withVariables("web1", "log", "/srv/web1.log", "at", "since 10:00:01")},
			[]*evidence{withVariables("web2", "log", "/srv/web2.log", "at", "since 10:00:02")}, nil},
		{"a name that is also a word is no difference", "",
			[]*evidence{withVariables("db", "dir", "/var/lib/db")}, []*evidence{withVariables("web", "dir", "/var/lib/db")}, nil},
		{"hosts that are each odd in their own way count together", "",
			[]*evidence{withVariables("a", "port", 1), withVariables("b", "port", 2), withVariables("c", "port", 3)},
			[]*evidence{withVariables("d", "port", 80), withVariables("e", "port", 80)},
			[]string{"inventory variable port: 1"}},
		{"what the error names comes first", "'second' is undefined",
			[]*evidence{withVariables("a", "first", 1)}, []*evidence{withVariables("b", "first", 2, "second", 2)},
			[]string{"inventory variable second: undefined", "inventory variable first: 1"}},
		{"a secret's name hides its value", "",
			[]*evidence{withVariables("a", "api_token", "x")}, []*evidence{withVariables("b", "api_token", "y")},
			[]string{"inventory variable api_token: $REDACTED$"}},
		{"what the task has made elsewhere is no cause, and one mount is listed once", "No space left on device: /var/log/x",
			[]*evidence{withFindings("a", "path /var/log/x", finding.Missing, "space /var", "full, on /var", "space /var/log", "full, on /var")},
			[]*evidence{withFindings("b", "path /var/log/x", "file root:root 0644", "space /var", finding.HasRoom, "space /var/log", finding.HasRoom)},
			[]string{"space /var: full, on /var"}},
		{"a path with the host's name is compared with the others' own", "Not a directory: /srv/web1",
			[]*evidence{withFindings("web1", "path /srv/web1", "file root:root 0644")},
			[]*evidence{withFindings("web2", "path /srv/web2", "folder root:root 0755")},
			[]string{"path /srv/web1: file root:root 0644"}},
		{"a number in quotes is no number", "",
			[]*evidence{withVariables("a", "workers", "4")}, []*evidence{withVariables("b", "workers", 4)},
			[]string{`inventory variable workers: "4"`}},
		{"a file that only the failing host has is named", "duplicate in /etc/x.d/new",
			[]*evidence{withFindings("a", "listing /etc/x.d", "new\nold")},
			[]*evidence{withFindings("b", "listing /etc/x.d", "made\nnew"), withFindings("c", "listing /etc/x.d", "made\nnew")},
			[]string{"entry /etc/x.d/old: there"}},
		{"with no host that passed, only faults are listed", "Read-only file system",
			[]*evidence{withFindings("a", "mount /etc", "read-only, on /", "umask", "0022")}, nil,
			[]string{"mount /etc: read-only, on /"}},
	} {
		var got []string
		for _, trait := range explain(newComplaint(c.said, nil, nil), c.failing, newSide(c.passed), privacy{}) {
			got = append(got, trait.Name+": "+trait.Value)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestFactsOfOneReleaseAreFolded(t *testing.T) {
	host := func(name, version, release string, free int) *evidence {
		var c clues
		c.addFacts(module.Fields("ansible_distribution", "Debian", "ansible_distribution_version", version, "ansible_distribution_major_version", version,
			"ansible_distribution_release", release, "ansible_memfree_mb", free, "ansible_lsb", value.NewMap(1).Set("codename", value.Str(release))))
		e := &evidence{host: name}
		e.take(c)
		return e
	}
	got := explain(complaint{}, []*evidence{host("a", "11", "bullseye", 1)}, newSide([]*evidence{host("b", "13", "trixie", 2)}), privacy{})
	if len(got) != 1 || got[0].Value != "Debian 11 bullseye" {
		t.Errorf("%+v", got)
	}
}

func TestASecretIsFollowedToItsParts(t *testing.T) {
	p := privacy{learnt: &secret.Set{}}
	variables := module.Fields("db_password", "{{ drawn }}", "drawn", "Hunter2", "token_file", "/etc/app/key", "plain", "visible")
	p.learn(variables, variables.Get)
	if got, want := p.mask("Hunter2 /etc/app/key visible"), "$REDACTED$ /etc/app/key visible"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestATellingLineOfStandardErrorIsKept(t *testing.T) {
	for stderr, want := range map[string]string{
		"a duplicate server\ntest failed":                    "non-zero a duplicate server test failed",
		"one\nerror: no room\ntwo\nthree\nfour\ntest failed": "non-zero error: no room test failed",
	} {
		if got := accountOf("non-zero", module.Fields("stderr", stderr), privacy{}.mask); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
