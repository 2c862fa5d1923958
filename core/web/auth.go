package web

import (
	"cmp"
	"crypto/rand"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"shevek/core/python/shlex"
	"shevek/core/value/digest"
)

func basicProof(user, password string) string {
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(user+":"+password))
}

// logInAhead adds the credentials that are sent without being asked for.
func (c *client) logInAhead(host string) error {
	if c.Username != "" && c.ForceBasic {
		c.header.Set("Authorization", basicProof(c.Username, c.Password))
	}
	if c.Username != "" || !c.UseNetrc {
		return nil
	}
	home, _ := c.Env.Lookup("HOME")
	named, _ := c.Env.Lookup("NETRC")
	files, err := c.machine.ReadFiles(cmp.Or(named, home+"/.netrc"))
	if err != nil {
		return err
	}
	if user, password := netrcLogin(string(files[0]), host); user != "" && password != "" {
		c.header.Set("Authorization", basicProof(user, password))
	}
	return nil
}

// netrcLogin returns the entry for a host, or else the default one.
func netrcLogin(text, host string) (user, password string) {
	var tokens []string
	inMacro := false
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		inMacro = line != "" && (inMacro || strings.HasPrefix(line, "macdef"))
		if inMacro || strings.HasPrefix(line, "#") {
			continue
		}
		more, err := shlex.Split(strings.ReplaceAll(line, "'", `"'"`))
		if err != nil {
			more = strings.Fields(line)
		}
		tokens = append(tokens, more...)
	}
	const fallback = ""
	entries := map[string]map[string]string{}
	machine := fallback
	for i := 0; i < len(tokens); i += 2 {
		switch {
		case tokens[i] == "default":
			machine = fallback
			entries[fallback] = map[string]string{}
			i--
		case i+1 == len(tokens):
		case tokens[i] == "machine":
			machine = tokens[i+1]
			entries[machine] = map[string]string{}
		case entries[machine] != nil:
			entries[machine][tokens[i]] = tokens[i+1]
		}
	}
	entry := entries[host]
	if entry == nil {
		entry = entries[fallback]
	}
	return cmp.Or(entry["login"], entry["user"]), entry["password"]
}

// answerChallenge returns the Authorization for a server that asked for one, or "".
func (c *client) answerChallenge(response *http.Response, target *url.URL) string {
	if c.Username == "" || c.ForceBasic {
		return ""
	}
	challenges := response.Header.Values("WWW-Authenticate")
	for _, challenge := range challenges {
		if scheme, parameters, _ := strings.Cut(challenge, " "); strings.EqualFold(scheme, "Digest") {
			return c.digestProof(parameters, requestTarget(target))
		}
	}
	if c.AssumeBasic || strings.Contains(strings.ToLower(strings.Join(challenges, ",")), "basic ") {
		return basicProof(c.Username, c.Password)
	}
	return ""
}

// digestProof follows RFC 7616, for the quality of protection "auth" or none.
func (c *client) digestProof(parameters, path string) string {
	asked := map[string]string{}
	pairs, _ := shlex.Lexer{Separators: ", "}.Split(parameters)
	for _, pair := range pairs {
		name, text, _ := strings.Cut(pair, "=")
		asked[strings.ToLower(name)] = text
	}
	algorithm := cmp.Or(asked["algorithm"], "MD5")
	hashName, known := map[string]string{"MD5": "md5", "SHA": "sha1", "SHA-256": "sha256"}[strings.ToUpper(algorithm)]
	if !known {
		return ""
	}
	sum := func(parts ...string) string {
		h := digest.New(hashName)
		h.Write([]byte(strings.Join(parts, ":")))
		return hex.EncodeToString(h.Sum(nil))
	}
	secret := sum(c.Username, asked["realm"], c.Password)
	deed := sum(c.Method, path)
	proof := fmt.Sprintf(`Digest username=%q, realm=%q, nonce=%q, uri=%q, algorithm=%q`, c.Username, asked["realm"], asked["nonce"], path, algorithm)
	if opaque, ok := asked["opaque"]; ok {
		proof += fmt.Sprintf(", opaque=%q", opaque)
	}
	if asked["qop"] == "" {
		return proof + fmt.Sprintf(", response=%q", sum(secret, asked["nonce"], deed))
	}
	const count = "00000001"
	nonce := rand.Text()
	return proof + fmt.Sprintf(", response=%q, qop=auth, nc=%s, cnonce=%q", sum(secret, asked["nonce"], count, nonce, "auth", deed), count, nonce)
}
