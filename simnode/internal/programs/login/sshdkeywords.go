package login

import (
	_ "embed"
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"shevek/simnode/internal/simutil"
)

//go:embed sshdkeywords.txt
var sshdKeywordTable string

// sshdNumber is the version of OpenSSH that the table describes.
const sshdNumber = 100

const deprecatedKeywords = `authorizedkeysfile2 checkmail keyregenerationinterval pamauthenticationviakbdint permitblacklistedkeys reversemappingcheck
	rhostsauthentication rhostsrsaauthentication rsaauthentication serverkeybits uselogin useprivilegeseparation verifyreversemapping`

// The algorithms that sshd knows. After a colon is the version that brought one, if that is recent.
const (
	sshCiphers = `3des-cbc aes128-cbc aes192-cbc aes256-cbc aes128-ctr aes192-ctr aes256-ctr aes128-gcm@openssh.com aes256-gcm@openssh.com
		chacha20-poly1305@openssh.com`
	sshMACs = `hmac-sha1 hmac-sha1-96 hmac-sha2-256 hmac-sha2-512 hmac-md5 hmac-md5-96 umac-64@openssh.com umac-128@openssh.com
		hmac-sha1-etm@openssh.com hmac-sha1-96-etm@openssh.com hmac-sha2-256-etm@openssh.com hmac-sha2-512-etm@openssh.com
		hmac-md5-etm@openssh.com hmac-md5-96-etm@openssh.com umac-64-etm@openssh.com umac-128-etm@openssh.com`
	sshExchanges = `diffie-hellman-group1-sha1 diffie-hellman-group14-sha1 diffie-hellman-group14-sha256 diffie-hellman-group16-sha512
		diffie-hellman-group18-sha512 diffie-hellman-group-exchange-sha1 diffie-hellman-group-exchange-sha256 ecdh-sha2-nistp256
		ecdh-sha2-nistp384 ecdh-sha2-nistp521 curve25519-sha256 curve25519-sha256@libssh.org sntrup761x25519-sha512:99
		sntrup761x25519-sha512@openssh.com:85 mlkem768x25519-sha256:99`
	sshKeys = `ssh-ed25519 ssh-ed25519-cert-v01@openssh.com sk-ssh-ed25519@openssh.com:82 sk-ssh-ed25519-cert-v01@openssh.com:82
		ecdsa-sha2-nistp256 ecdsa-sha2-nistp256-cert-v01@openssh.com ecdsa-sha2-nistp384 ecdsa-sha2-nistp384-cert-v01@openssh.com
		ecdsa-sha2-nistp521 ecdsa-sha2-nistp521-cert-v01@openssh.com sk-ecdsa-sha2-nistp256@openssh.com:82
		sk-ecdsa-sha2-nistp256-cert-v01@openssh.com:82 webauthn-sk-ecdsa-sha2-nistp256@openssh.com:84 ssh-rsa ssh-rsa-cert-v01@openssh.com
		rsa-sha2-256 rsa-sha2-256-cert-v01@openssh.com:78 rsa-sha2-512 rsa-sha2-512-cert-v01@openssh.com:78`
)

// sshdKeyword is a row of sshdkeywords.txt, which explains the columns.
type sshdKeyword struct {
	name             string
	spellings        []string
	inMatch, gathers bool
	since            int
	kind, standard   string
}

func sshdKeywords() (keywords []sshdKeyword) {
	for line := range strings.Lines(sshdKeywordTable) {
		words := strings.Fields(line)
		if len(words) == 0 || line[0] == '#' {
			continue
		}
		spellings := strings.Split(words[0], ",")
		keywords = append(keywords, sshdKeyword{
			name: spellings[0], spellings: spellings,
			inMatch: strings.Contains(words[1], "m"), gathers: strings.Contains(words[1], "g"), since: simutil.Number(strings.Trim(words[1], "-mg")),
			kind: words[2], standard: strings.Join(words[3:], " "),
		})
	}
	return keywords
}

// reworded reports whether the real sshd -T may print a value otherwise than it was given.
func (k sshdKeyword) reworded(text string) bool {
	isList := simutil.OneOf(k.kind, "ciphers macs exchanges keys")
	return simutil.OneOf(k.kind, "loose address") || isList && strings.ContainsAny(text[:1]+strings.ReplaceAll(text, "-", ""), "+-^*?") ||
		k.kind == "startups" && !strings.Contains(text, ":")
}

// parse checks a keyword's arguments, and returns the lines that sshd -T makes of them.
func (c *sshdConfig) parse(k sshdKeyword, name string, args []string) ([]string, error) {
	joined := []string{strings.Join(args, " ")}
	switch k.kind {
	case "words":
		return simutil.Pick(k.gathers, args, joined), nil
	case "loose":
		if !strings.EqualFold(joined[0], k.standard) && joined[0] != "none" {
			c.Doubt("sshd did not check the value of " + name)
		}
		return joined, nil
	case "command":
		if args[0] != "none" && !strings.HasPrefix(args[0], "/") {
			return nil, errors.New(name + " must be an absolute path")
		}
		return joined, nil
	case "subsystem":
		if len(args) < 2 {
			return nil, errors.New("Missing subsystem command.")
		}
		return joined, nil
	case "methods":
		return joined, checkMethods(args)
	}
	if len(args) > 1 && k.kind != "address" {
		return nil, fmt.Errorf("keyword %s extra arguments at end of line", name)
	} else if args[0] == "" {
		return nil, errors.New(name + " missing argument.")
	}
	text, err := c.parseWord(k.kind, name, args[0])
	return []string{text}, err
}

func checkMethods(lists []string) error {
	for method := range strings.SplitSeq(strings.Join(lists, ","), ",") {
		method, _, _ = strings.Cut(method, ":")
		if !simutil.OneOf(method, "any none publickey password keyboard-interactive hostbased gssapi-with-mic gssapi-keyex") {
			return errors.New("invalid AuthenticationMethods method list.")
		}
	}
	return nil
}

func (c *sshdConfig) parseWord(kind, name, word string) (string, error) {
	fits := func(pattern, complaint string) (string, error) {
		if !regexp.MustCompile("^(?:" + pattern + ")$").MatchString(word) {
			return "", errors.New(complaint)
		}
		return word, nil
	}
	switch kind {
	case "word":
		return word, nil
	case "number":
		return fits(`\d{1,9}`, name+" integer value invalid.")
	case "startups":
		return fits(`\d+(:\d+:\d+)?`, "Invalid MaxStartups spec.")
	case "port":
		if port := simutil.Number(word); port < 1 || port > 65535 {
			return "", errors.New("Badly formatted port number.")
		}
		return word, nil
	case "address":
		_, notAddress := netip.ParseAddr(word)
		if _, notPair := netip.ParseAddrPort(word); notAddress != nil && notPair != nil {
			c.Doubt("sshd did not check the address " + word)
		}
		return word, nil
	case "time":
		return parseSeconds(word)
	case "ciphers":
		return word, c.checkAlgorithms(word, sshCiphers, "Bad SSH2 cipher spec")
	case "macs":
		return word, c.checkAlgorithms(word, sshMACs, "Bad SSH2 mac spec")
	case "exchanges":
		return word, c.checkAlgorithms(word, sshExchanges, "Bad SSH2 KexAlgorithms")
	case "keys":
		return word, c.checkAlgorithms(word, sshKeys, "Bad key types")
	}
	for choice := range strings.SplitSeq(kind, "|") {
		spellings := strings.Split(choice, "=")
		if slices.ContainsFunc(spellings, func(spelling string) bool { return strings.EqualFold(spelling, word) }) {
			return spellings[0], nil
		}
	}
	return "", fmt.Errorf("unsupported option %q.", word)
}

// parseSeconds reads a time such as 1h30m.
func parseSeconds(word string) (string, error) {
	units := map[string]int{"": 1, "s": 1, "m": 60, "h": 3600, "d": 24 * 3600, "w": 7 * 24 * 3600}
	seconds := 0
	read := 0
	for _, part := range regexp.MustCompile(`(\d{1,9})([smhdw]?)`).FindAllStringSubmatch(strings.ToLower(word), -1) {
		seconds += simutil.Number(part[1]) * units[part[2]]
		read += len(part[0])
	}
	if read != len(word) {
		return "", errors.New("invalid time value.")
	}
	return strconv.Itoa(seconds), nil
}

func (c *sshdConfig) checkAlgorithms(list, known, complaint string) error {
	if list[0] == '-' { // what is taken away need not exist
		return nil
	}
	since := map[string]int{}
	for entry := range strings.FieldsSeq(known) {
		name, version, _ := strings.Cut(entry, ":")
		since[name] = simutil.Number(version)
	}
	for name := range strings.SplitSeq(strings.TrimLeft(list, "+^"), ",") {
		version, exists := since[name]
		switch {
		case exists:
			c.needsVersion(name, version)
		case name == "" || strings.ContainsAny(name, "*?!"):
			c.Doubt("sshd did not check the list " + list)
		default:
			if versions(c.Process).SSHNumber() != sshdNumber {
				c.Doubt("sshd refused " + name + ", which this release's OpenSSH may know")
			}
			return fmt.Errorf("%s '%s'.", complaint, list)
		}
	}
	return nil
}
