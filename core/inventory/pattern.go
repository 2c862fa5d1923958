package inventory

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"unicode"

	"shevek/core/config"
	"shevek/core/python/fnmatch"
	"shevek/core/python/re"
	"shevek/core/value"
)

// Pattern is the terms of a host pattern. The nil Pattern matches no host, and as a limit
// limits nothing.
type Pattern []string

// ParsePattern splits texts at commas. Text with no comma is split at colons and
// spaces, unless it is one address. A pattern such as ":!db", whose only plain term has come
// out empty, matches no host.
func ParsePattern(texts ...string) Pattern {
	var terms Pattern
	lostTerm := false
	for _, text := range texts {
		parts := strings.Split(text, ",")
		if len(parts) == 1 {
			if _, _, isAddress := splitAddress(text, true); !isAddress {
				parts = splitOutsideBrackets(text, func(r rune) bool { return r == ':' || unicode.IsSpace(r) })
			}
		}
		terms = appendTerms(terms, parts)
		lostTerm = lostTerm || strings.IndexAny(strings.TrimSpace(text), ":,") == 0 || strings.HasSuffix(text, ":")
	}
	if lostTerm && len(terms.plain()) == 0 {
		return nil
	}
	return terms
}

func appendTerms(terms Pattern, parts []string) Pattern {
	for _, part := range parts {
		part = strings.TrimSpace(part)
		if part != "" {
			terms = append(terms, part)
		}
	}
	return terms
}

// ParseLimit is ParsePattern for --limit, where @FILE stands for the lines of a file. A limit
// that has come out empty is an error, because it would stand for every host.
func ParseLimit(text string) (Pattern, error) {
	var terms Pattern
	emptyFile := ""
	for _, term := range ParsePattern(text) {
		path, isFile := strings.CutPrefix(term, "@")
		if !isFile {
			terms = append(terms, term)
			continue
		}
		data, err := value.ReadFile(path)
		if errors.Is(err, syscall.EISDIR) {
			return nil, value.Problemf(nil, "The limit %s must be a file, not a folder.", path)
		} else if err != nil {
			return nil, value.Problemf(nil, "Cannot read the limit file: %w.", err)
		}
		listed := appendTerms(nil, value.SplitLines(value.DecodeText(string(data))))
		if len(listed) == 0 {
			emptyFile = path
		}
		terms = append(terms, listed...)
	}
	const remedy = "To take every host, leave out --limit, or give 'all'."
	if emptyFile != "" && len(terms.plain()) == 0 {
		return nil, value.Problemf(nil, "The limit file %s names no host.", emptyFile).WithRemedy(remedy)
	}
	if len(terms) == 0 {
		return nil, value.Problemf(nil, "The limit is empty.").WithRemedy(remedy)
	}
	return terms, nil
}

// plain returns the terms that add hosts.
func (p Pattern) plain() Pattern {
	return slices.DeleteFunc(slices.Clone(p), func(term string) bool { return strings.IndexAny(term, "&!") == 0 })
}

// Select returns the hosts that both pattern and limit match, in the pattern's
// order. A term that matches nothing is a warning or an error, as
// host_pattern_mismatch says. The caller owns the slice.
func (inv *Inventory) Select(pattern, limit Pattern) ([]*Host, error) {
	inv.mu.RLock()
	defer inv.mu.RUnlock()
	hosts, err := inv.evaluate(pattern)
	if err != nil || len(limit) == 0 {
		return hosts, err
	}
	allowed, err := inv.evaluate(limit)
	return keep(hosts, allowed, true), err
}

// keep leaves the hosts that are among others, or those that are not.
func keep(hosts, others []*Host, among bool) []*Host {
	var set hostSet
	set.add(others...)
	return slices.DeleteFunc(hosts, func(h *Host) bool { return set.has[h] != among })
}

// evaluate joins the plain terms, then applies each &, then each !, wherever they stand.
func (inv *Inventory) evaluate(pattern Pattern) ([]*Host, error) {
	plain := pattern.plain()
	if len(plain) == 0 && len(pattern) > 0 {
		plain = Pattern{All}
	}
	var union hostSet
	for _, term := range plain {
		if h := inv.hostNamed[term]; h != nil {
			union.add(h)
			continue
		}
		hosts, err := inv.match(term)
		if err != nil {
			return nil, err
		}
		union.add(hosts...)
	}
	hosts := union.order
	var excluded []*Host
	for _, operator := range []string{"&", "!"} {
		for _, term := range pattern {
			if operand, ok := strings.CutPrefix(term, operator); ok {
				others, err := inv.match(operand)
				if err != nil {
					return nil, err
				}
				if operator == "&" {
					hosts = keep(hosts, others, true)
				} else {
					excluded = append(excluded, others...)
				}
			}
		}
	}
	return keep(hosts, excluded, false), nil
}

var subscripted = value.LazyRegexp(`^([^~].*)\[(?:(-?[0-9]+)|([0-9]+)([:-])([0-9]*))\]$`)

// match returns the hosts of one term, which may end in [i] or an inclusive [i:j].
func (inv *Inventory) match(term string) ([]*Host, error) {
	if term == "" {
		return nil, value.Problemf(nil, "A host pattern needs a name after '!' or '&'.")
	}
	var m []string
	if strings.HasSuffix(term, "]") {
		m = subscripted().FindStringSubmatch(term)
	}
	if m == nil {
		return inv.matchNames(term)
	}
	if m[4] == "-" {
		inv.warnf(nil, "Write the subscript of '%s' as [x:y], not [x-y].", term)
	}
	hosts, err := inv.matchNames(m[1])
	if len(hosts) == 0 {
		return nil, err
	}
	first, _ := strconv.Atoi(m[2] + m[3]) // a number that is too large becomes the largest
	last, _ := strconv.Atoi(m[5])
	if m[4] != "" && m[5] == "" {
		last = len(hosts)
	}
	if last > 0 {
		end := min(last, len(hosts)-1) + 1
		return hosts[min(first, end):end], nil
	}
	if first < 0 {
		first += len(hosts)
	}
	if first < 0 || first >= len(hosts) {
		return nil, value.Problemf(nil, "No hosts matched the subscripted pattern '%s'", term)
	}
	return hosts[first : first+1], nil
}

// matchNames returns the hosts of the groups that match, then the hosts that do.
// A host can come twice, and then counts twice for a subscript, as in Ansible.
func (inv *Inventory) matchNames(term string) ([]*Host, error) {
	groups, named, err := inv.namesMatching(term)
	if err != nil {
		return nil, err
	}
	var hosts []*Host
	for _, g := range groups {
		hosts = append(hosts, g.members()...)
	}
	hosts = append(hosts, named...)
	switch {
	case len(hosts) == 0 && IsLocalhost(term):
		return []*Host{inv.host(term)}, nil
	case len(hosts) > 0 || len(groups) > 0:
		return hosts, nil
	}
	problem := value.Problemf(nil, "Could not match supplied host pattern, ignoring: %s", term)
	if inv.MustMatch {
		return nil, value.Problemf(nil, "No host or group matches '%s', and --fail-on-no-hosts is set.", term)
	}
	switch inv.Config.String(config.HostPatternMismatch) {
	case "error":
		return nil, problem
	case "warning":
		inv.Warn(problem)
	}
	return nil, nil
}

func (inv *Inventory) namesMatching(term string) (groups []*group, hosts []*Host, err error) {
	expression, isRegexp := strings.CutPrefix(term, "~")
	if !isRegexp && !fnmatch.HasWildcard(term) {
		if g := inv.groupNamed[term]; g != nil {
			groups = []*group{g}
		}
		if h := inv.hostNamed[term]; h != nil && (groups == nil || strings.Contains(term, ".")) {
			hosts = []*Host{h}
		}
		return groups, hosts, nil
	}
	misses := func(name string) bool { return !fnmatch.Match(term, name) }
	if isRegexp {
		compiled, invalid := re.Compile(expression, re.AtStart)
		if invalid != nil {
			return nil, nil, value.Problemf(nil, "Invalid host list pattern: %s (%w)", term, invalid)
		}
		misses = func(name string) bool {
			var matched bool
			if err == nil {
				matched, err = compiled.Matches(name)
			}
			return !matched
		}
	}
	groups = slices.DeleteFunc(slices.Clone(inv.groups), func(g *group) bool { return misses(g.name) })
	hosts = slices.DeleteFunc(slices.Clone(inv.hosts), func(h *Host) bool { return misses(h.Name) })
	if err != nil {
		return nil, nil, value.Problemf(nil, "The host pattern %s takes too long to match.", term)
	}
	return groups, hosts, nil
}
