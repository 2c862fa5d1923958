package module

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha1"
	"encoding/base64"
	"slices"
	"strings"

	"shevek/core/python/fnmatch"
	"shevek/core/system"
	"shevek/core/value"
)

type knownHostArgs struct {
	Name  string  `arg:"name"`
	Key   *string `arg:"key"`
	Path  string  `arg:"path"`
	Hash  bool    `arg:"hash_host"`
	State string  `arg:"state"`
}

// hostKey is a line of a known_hosts file, less its comment.
type hostKey struct{ marker, hosts, kind, key string }

// parseHostKey returns the zero value for a line that has no key.
func parseHostKey(line string) hostKey {
	columns := strings.Fields(line)
	if !strings.HasPrefix(firstOf(columns), "@") {
		columns = append([]string{""}, columns...)
	}
	if len(columns) < 4 || columns[1][0] == '#' {
		return hostKey{}
	}
	return hostKey{columns[0], columns[1], columns[2], columns[3]}
}

const hashedHostPrefix = "|1|"

func hashHost(host string, salt []byte) string {
	mac := hmac.New(sha1.New, salt)
	mac.Write([]byte(host))
	return hashedHostPrefix + base64.StdEncoding.EncodeToString(salt) + "|" + base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

// covers reports whether ssh would use the key for a host.
func (k hostKey) covers(host string) (covered bool) {
	if rest, hashed := strings.CutPrefix(k.hosts, hashedHostPrefix); hashed {
		encoded, _, _ := strings.Cut(rest, "|")
		salt, _ := base64.StdEncoding.DecodeString(encoded)
		return k.hosts == hashHost(host, salt)
	}
	for pattern := range strings.SplitSeq(strings.ToLower(k.hosts), ",") {
		pattern, negated := strings.CutPrefix(pattern, "!")
		if pattern != "" && fnmatch.Match(strings.ReplaceAll(pattern, "[", "[[]"), host) {
			if covered = true; negated {
				return false
			}
		}
	}
	return covered
}

func runKnownHosts(t *task, a knownHostArgs) (Result, error) {
	host := strings.ToLower(a.Name)
	given := linesOf(orZero(a.Key))
	at := slices.IndexFunc(given, func(line string) bool { return parseHostKey(line).covers(host) })
	switch {
	case len(given) == 0 && a.State == "present":
		return Result{}, failf("No key specified when adding a host")
	case len(given) > 0 && strings.Contains(host, ","):
		return Result{}, failf("Comma separated list of names is not supported. Please pass a single name to lookup in the known_hosts file.")
	case len(given) > 0 && at < 0:
		return Result{}, failf("Host parameter does not match hashed host field in supplied key")
	}
	file, _, err := t.readText(a.Path, system.Query{})
	if err != nil {
		return Result{}, err
	}
	lines := linesOf(file.text())
	var changed bool
	if len(given) > 0 {
		lines, changed = a.edit(lines, given, at, host)
	} else {
		count := len(lines)
		lines = slices.DeleteFunc(lines, func(line string) bool { k := parseHostKey(line); return k.marker == "" && k.covers(host) })
		changed = len(lines) < count
	}
	diff := fields("before_header", a.Path, "after_header", a.Path, "before", file.Data, "after", file.Data)
	if !file.exists() {
		diff.Set("before_header", value.Str("/dev/null"))
	}
	if changed && len(given) > 0 { // Ansible shows no diff for the removal of all keys
		diff.Set("after", valueOf([]byte(unlines(lines))))
	}
	if t.Check {
		return Result{Changed: changed, Data: fields("diff", diff)}, nil
	}
	if changed {
		err = t.save(file.target(), unlines(lines), fileAttrs{})
	}
	return Result{Changed: changed, Data: t.invocation.Clone().Set("diff", diff)}, err
}

// edit adds or removes the given lines, of which the one at is for the host. A key of
// the same kind makes way.
func (a knownHostArgs) edit(lines, given []string, at int, host string) (_ []string, changed bool) {
	wanted := parseHostKey(given[at])
	find := func(same func(hostKey) bool) int {
		return slices.IndexFunc(lines, func(line string) bool {
			k := parseHostKey(line)
			return k.covers(host) && k.marker == wanted.marker && k.kind == wanted.kind && same(k)
		})
	}
	exact := find(func(k hostKey) bool {
		hashed := strings.HasPrefix(k.hosts, hashedHostPrefix)
		return k.key == wanted.key && (a.Hash && hashed || !a.Hash && k.hosts == wanted.hosts || hashed && strings.HasPrefix(wanted.hosts, hashedHostPrefix))
	})
	if exact >= 0 && a.State == "present" {
		return lines, false
	}
	old := exact
	if old < 0 {
		old = find(func(k hostKey) bool { return k.marker == "" })
	}
	if old >= 0 {
		lines = slices.Delete(lines, old, old+1)
	}
	if a.State == "absent" {
		return lines, old >= 0
	}
	for _, line := range given {
		if k := parseHostKey(line); a.Hash && k.covers(host) {
			salt := make([]byte, sha1.Size)
			rand.Read(salt)
			line = strings.Replace(line, k.hosts, hashHost(host, salt), 1)
		}
		lines = append(lines, line)
	}
	return lines, true
}
