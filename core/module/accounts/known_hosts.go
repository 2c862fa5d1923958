package accounts

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha1"
	_ "embed"
	"encoding/base64"
	"slices"
	"strings"

	"shevek/core/module"
	"shevek/core/module/internal/opt"
	"shevek/core/module/internal/strs"
	"shevek/core/python/fnmatch"
	"shevek/core/system"
	"shevek/core/value"
)

//go:embed known_hosts.yml
var knownHostsDoc string

// KnownHosts is the known_hosts module.
func KnownHosts() module.Definition { return module.Define(knownHostsDoc, runKnownHosts) }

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
	if !strings.HasPrefix(strs.First(columns), "@") {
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
			covered = true
			if negated {
				return false
			}
		}
	}
	return covered
}

func runKnownHosts(t *module.Context, a knownHostArgs) (module.Result, error) {
	host := strings.ToLower(a.Name)
	given := strs.Lines(opt.OrZero(a.Key))
	at := slices.IndexFunc(given, func(line string) bool { return parseHostKey(line).covers(host) })
	switch {
	case len(given) == 0 && a.State == "present":
		return module.Result{}, module.Failf("No key specified when adding a host")
	case len(given) > 0 && strings.Contains(host, ","):
		return module.Result{}, module.Failf("Comma separated list of names is not supported. Please pass a single name to lookup in the known_hosts file.")
	case len(given) > 0 && at < 0:
		return module.Result{}, module.Failf("Host parameter does not match hashed host field in supplied key")
	}
	file, _, err := t.ReadText(a.Path, system.Query{})
	if err != nil {
		return module.Result{}, err
	}
	lines := strs.Lines(file.Text())
	var changed bool
	if len(given) > 0 {
		lines, changed = a.edit(lines, given, at, host)
	} else {
		count := len(lines)
		lines = slices.DeleteFunc(lines, func(line string) bool { k := parseHostKey(line); return k.marker == "" && k.covers(host) })
		changed = len(lines) < count
	}
	diff := module.Fields("before_header", a.Path, "after_header", a.Path, "before", file.Data, "after", file.Data)
	if !file.Exists() {
		diff.Set("before_header", value.Str("/dev/null"))
	}
	if changed && len(given) > 0 { // Ansible shows no diff for the removal of all keys
		diff.Set("after", module.ValueOf([]byte(strs.JoinLines(lines))))
	}
	if t.Check {
		return module.Result{Changed: changed, Data: module.Fields("diff", diff)}, nil
	}
	if changed {
		err = t.SaveText(file.Resolved(), strs.JoinLines(lines), module.FileAttrs{})
	}
	return module.Result{Changed: changed, Data: t.Invocation.Clone().Set("diff", diff)}, err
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
