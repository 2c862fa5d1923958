package connection

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"shevek/core/config"
	"shevek/core/playbook"
	"shevek/core/transport"
	"shevek/core/value"
)

// becomeMethod names the settings of a way to become another user. It may lack dir and prompts.
type becomeMethod struct {
	names                           []string
	method                          transport.Method
	user, password, exe, flags, dir config.String
	prompts                         config.List
}

func becomeMethods() []becomeMethod {
	return []becomeMethod{
		{names: []string{"sudo"}, method: transport.Sudo,
			user: config.SudoUser, password: config.SudoPass, exe: config.SudoExe, flags: config.SudoFlags, dir: config.SudoChdir},
		{names: []string{"su"}, method: transport.Su,
			user: config.SuUser, password: config.SuPass, exe: config.SuExe, flags: config.SuFlags, prompts: config.SuPrompts},
		{names: []string{"doas", "community.general.doas"}, method: transport.Doas,
			user: config.DoasUser, password: config.DoasPass, exe: config.DoasExe, flags: config.DoasFlags, prompts: config.DoasPrompts},
	}
}

func becomeMethodOf(written string) (becomeMethod, error) {
	name := value.PluginName(written)
	var supported []string
	for _, m := range becomeMethods() {
		if slices.Contains(m.names, name) {
			return m, nil
		}
		supported = append(supported, m.names[0])
	}
	return becomeMethod{}, fmt.Errorf("The become method '%s' is not supported. Use %s.", written, alternatives(supported))
}

// CheckBecomeMethod refuses the name of a become plugin that Shevek does not have.
func CheckBecomeMethod(written string) error {
	_, err := becomeMethodOf(written)
	return err
}

// Become is the zero value when the task runs as login, the user who connects.
func (s *Settings) Become(login string) transport.Become {
	if !s.Bool("become", s.variable("ansible_become", playbook.Become, config.DefaultBecome), false) {
		return transport.Become{}
	}
	m, err := becomeMethodOf(value.Text(s.variable("ansible_become_method", playbook.BecomeMethod, config.DefaultBecomeMethod)))
	if err != nil {
		s.keep(err)
		return transport.Become{}
	}
	b := transport.Become{
		Method:   m.method,
		User:     cmp.Or(s.string(m.user, s.Keyword(playbook.BecomeUser)), "root"),
		Password: s.string(m.password, s.run.Flags.BecomePassword),
		Exe:      s.string(m.exe, s.Keyword(playbook.BecomeExe)),
		Flags:    s.string(m.flags, s.Keyword(playbook.BecomeFlags)),
	}
	if m.dir != "" {
		b.Dir = s.string(m.dir, nil)
	}
	if m.prompts != "" {
		b.Prompts = strings.Join(s.words(m.prompts), "\n")
	}
	if b.User == login && !s.run.Config.Bool(config.BecomeAllowSameUser) {
		return transport.Become{}
	}
	return b
}
