package lookup

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"shevek/core/atomicfile"
	"shevek/core/python"
	"shevek/core/python/ospath"
	"shevek/core/template/internal/crypt"
	"shevek/core/template/internal/py"
	"shevek/core/value"
	"shevek/vault"
)

func password(c Call) []Value {
	return py.Map(c.Positional, func(term Value) Value {
		name, words, _ := strings.Cut(py.AsString(term), " ")
		o, rest := c.options().withInline(py.Str(words), "Unrecognized parameter(s) given to password lookup: %s", "length", "encrypt", "chars", "ident", "seed")
		if rest != "" {
			name += " " + rest
			if !strings.HasPrefix(py.Text(term), name) {
				py.Fail("Unrecognized value after key=value parameters given to password lookup")
			}
		}
		stored := c.storedPassword(ospath.Join(c.Env.Paths().Base, py.ExpandUser(name, c.Env.Environ())), o)
		c.Env.AddSecret(py.Str(stored.plain))
		if scheme := o.text("encrypt", ""); scheme != "" {
			return py.Str(crypt.Hash(stored.plain, crypt.Settings{Scheme: scheme, Salt: stored.salt, Ident: stored.ident}))
		}
		return py.Str(stored.plain)
	})
}

// passwordFile is the content of the password lookup's file.
type passwordFile struct{ plain, salt, ident string }

func parsePasswordFile(text string) (p passwordFile) {
	p.plain = strings.TrimRight(text, " \t\n\r\v\f")
	if i := strings.LastIndex(p.plain, " salt="); i >= 0 {
		p.salt, p.ident, _ = strings.Cut(p.plain[i+len(" salt="):], " ident=")
		p.plain = p.plain[:i]
	}
	return p
}

func (p passwordFile) String() string {
	text := p.plain
	if p.salt != "" {
		text += " salt=" + p.salt
	}
	if p.salt != "" && p.ident != "" {
		text += " ident=" + p.ident
	}
	return text + "\n"
}

// storedPassword reads the file at path, and adds what it lacks. Hosts take turns,
// and so do runs, so that all get the same password.
func (c Call) storedPassword(path string, o options) passwordFile {
	shared := c.Env.Shared().Passwords
	shared.mu.Lock()
	defer shared.mu.Unlock()
	held := c.Env.Guard().Holds("password")
	if !held {
		defer lockFolder(filepath.Dir(path))()
	}
	text, exists := shared.unwritten[path]
	if !exists {
		text, exists = c.readPasswordFile(path)
	}
	isNew := !exists
	before := parsePasswordFile(text)
	p := before
	if isNew {
		seed := o.get("seed")
		if seed != nil {
			seed = py.Str(py.Text(seed))
		}
		p.plain = crypt.RandomText(py.NewRandom(seed), o.number("length", 20), passwordChars(o))
	}
	scheme := o.text("encrypt", "")
	ident := o.text("ident", "")
	if scheme != "" {
		if p.salt == "" {
			p.salt = crypt.RandomSalt(py.NewRandom(nil), crypt.SaltSize(scheme))
		}
		if p.ident != "" && ident != "" && p.ident != ident {
			py.Fail("The ident parameter provided (%s) does not match the stored one (%s).", ident, p.ident)
		}
		p.ident = cmp.Or(p.ident, ident, map[string]string{"bcrypt": "2b"}[scheme])
	}
	switch {
	case exists && p == before || path == os.DevNull:
	case isVaulted(path):
		py.Fail("%s is vaulted, and lacks the salt or ident that encrypt needs. Add ' salt=SALT' after the password with 'vault edit'", python.Data(path))
	case held:
		if shared.unwritten == nil {
			shared.unwritten = map[string]string{}
		}
		shared.unwritten[path] = p.String()
	default:
		py.Check(writePrivate(path, p.String()))
		delete(shared.unwritten, path)
	}
	return p
}

func (c Call) readPasswordFile(path string) (text string, exists bool) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) || path == os.DevNull {
		return "", false
	}
	return c.Env.Read(path).Text, true
}

func isVaulted(path string) bool {
	data, _ := value.ReadFile(path) // one that is not there is not
	return vault.IsVaulted(data)
}

// Keep writes the password files that were held back.
func (s *Passwords) Keep() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for path, text := range s.unwritten {
		if err := writePrivate(path, text); err != nil {
			return err
		}
		delete(s.unwritten, path)
	}
	return nil
}

// lockFolder makes a folder if it can, and holds it against other runs. One that cannot be
// locked may still have a password to read.
func lockFolder(dir string) (unlock func()) {
	_ = os.MkdirAll(dir, 0o700)
	folder, err := os.Open(dir)
	if err != nil {
		return func() {}
	}
	for errors.Is(syscall.Flock(int(folder.Fd()), syscall.LOCK_EX), syscall.EINTR) {
		continue
	}
	return func() { _ = folder.Close() }
}

// writePrivate replaces a file in one step, so that a password is never half written.
func writePrivate(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return atomicfile.Write(path, []byte(text), atomicfile.Options{Deny: atomicfile.Private})
}

func passwordChars(o options) string {
	const lower, upper, digits = "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "0123456789"
	const punctuation, whitespace = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~", " \t\n\r\v\f"
	named := map[string]string{
		"ascii_letters": lower + upper, "ascii_lowercase": lower, "ascii_uppercase": upper, "digits": digits,
		"hexdigits": digits + lower[:6] + upper[:6], "octdigits": digits[:8], "punctuation": punctuation,
		"whitespace": whitespace, "printable": digits + lower + upper + punctuation + whitespace,
	}
	sets := []string{"ascii_letters", "digits", ".,:-_"}
	if v := o.get("chars"); py.IsString(v) && py.Truth(v) {
		sets = strings.Split(py.Text(v), ",")
		if strings.Contains(py.Text(v), ",,") {
			sets = append([]string{","}, sets...)
		}
	} else if py.Flag(v, false) {
		sets = py.Map(py.Items(v), py.Text)
	}
	all := strings.Join(py.Map(sets, func(set string) string { return cmp.Or(named[set], set) }), "")
	all = strings.NewReplacer(`"`, "", "'", "").Replace(all)
	if all == "" {
		py.Fail("chars has no characters to make a password from")
	}
	return all
}
