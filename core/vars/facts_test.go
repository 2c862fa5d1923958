package vars

import (
	"testing"

	"shevek/core/config"
)

func TestFactsGiveNoSetting(t *testing.T) {
	store := &Store{InjectFacts: true}
	isInjected := func(name string) bool { return store.keysOf(name).injected != nil }
	names := []string{"ansible_connection", "ansible_become", "ansible_shell_executable", "ansible_perl_interpreter", "ansible_docker_extra_env", "ansible_host"}
	for _, s := range config.Settings() {
		names = append(names, s.VarNames()...)
	}
	for _, name := range names {
		if isInjected(name) {
			t.Errorf("a node can set %s", name)
		}
	}
	for _, name := range []string{"ansible_hostname", "ansible_user_id", "ansible_docker_gwbridge", "ansible_ssh_host_key_rsa_public"} {
		if !isInjected(name) {
			t.Errorf("the fact %s is no variable", name)
		}
	}
}
