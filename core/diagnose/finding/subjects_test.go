package finding

import (
	"reflect"
	"testing"

	"shevek/core/module"
	"shevek/core/secret"
	"shevek/core/system"
)

func TestSubjectsOfACommand(t *testing.T) {
	secrets := &secret.Set{}
	secrets.Add("/planted/secret")
	var got Subjects
	got.AddArguments("shell", module.Fields("chdir", "/srv/app", "password", "/hidden/too", "_raw_params",
		"A=1 ./build --key /planted/secret | sudo tee /var/log/build.log && chown app:www /srv/out/*.tar; curl http://localhost:8080/health"), secrets)
	want := Subjects{
		paths: []string{"/srv/app", "/srv/app/build", "/var/log/build.log", "/srv/out"}, programs: []string{"/srv/app/build", "tee", "chown", "curl"},
		users: []string{"app"}, groups: []string{"www"}, ports: []string{"8080"}, names: []string{"localhost"}, sudo: true,
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestProxiesAreNamedWithoutPasswords(t *testing.T) {
	got := proxyAnswer("HOME=/root\nhttps_proxy=http://me:p@ss@one:3128\n// Acquire::http::Proxy \"off\";\nAcquire::http::Proxy \"http://me:pw@two/\";")
	if want := "Acquire::http::Proxy two/, https_proxy=one:3128"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSudoLists(t *testing.T) {
	const head = "Matching Defaults entries for ops on a:\n    env_reset\n\nUser ops may run the following commands on a:\n"
	for rules, want := range map[string]string{
		"    (root) NOPASSWD: /bin/a,\n        /bin/b\n":   "only the commands (root) NOPASSWD: /bin/a, /bin/b",
		"    (ALL) /bin/a\n":                               "only the commands (ALL) /bin/a",
		"    (ALL : ALL) ALL\n    (root) NOPASSWD: /bin/a": "(ALL : ALL) ALL; (root) NOPASSWD: /bin/a",
	} {
		if got := sudoAnswer(system.Output{Stdout: []byte(head + rules)}); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
