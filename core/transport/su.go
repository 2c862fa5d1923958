package transport

import (
	"errors"
	"regexp"
	"strings"
	"sync"

	"shevek/core/system"
)

// The ways in which su says no.
var (
	ErrMissingSuPassword = errors.New("Missing su password")
	ErrWrongSuPassword   = errors.New("Incorrect su password")
)

// suCommand has su hand command to the user's own shell.
func (b Become) suCommand(flags []string, command string) string {
	words := []string{"exec", b.Exe}
	for _, word := range append(flags, b.User, "-c", command) {
		words = append(words, system.Quote(word))
	}
	return "/bin/sh -c " + system.Quote(strings.Join(words, " "))
}

// suPrompt matches an unfinished last line that asks for a password. su cannot be told
// what to print, so these are PAM's words in the common languages.
var suPrompt = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:password|passwort|mot de passe|contraseña|senha|wachtwoord|hasło|lösenord|пароль|パスワード|密码|密碼|암호)[^\n:：]*[:：] ?$`)
})

// feedSu answers su's prompt, if that is where the output of stream ends.
func (h *handshake) feedSu(stream int) step {
	at := suPrompt().FindIndex(h.seen[stream])
	switch {
	case at == nil:
		return step{}
	case h.become.Password == "":
		return step{err: ErrMissingSuPassword}
	case h.answered:
		return step{err: ErrWrongSuPassword}
	}
	h.seen[stream], h.answered = h.seen[stream][:at[0]], true
	return step{sendPassword: true}
}
