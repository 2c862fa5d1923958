package simnode

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"shevek/core/config"
	"shevek/core/form"
	"shevek/core/inventory"
	"shevek/core/value"
)

// Fault is something wrong with a node: a name, and after "=" perhaps a value.
type Fault string

// The faults. Where one takes a value, its comment says what and the default.
const (
	RequireTTY     Fault = "requiretty"
	SudoPassword   Fault = "sudo-password" // the password; the user's own, or any if there is none
	NotInSudoers   Fault = "not-in-sudoers"
	NoExec         Fault = "noexec"    // folders, with commas between; the homes, /tmp and /var/tmp
	FullDisk       Fault = "full-disk" // folders; the homes
	NoInodes       Fault = "no-inodes" // folders; the homes
	ReadOnly       Fault = "read-only" // folders; the homes
	NoHome         Fault = "no-home"
	NoPython       Fault = "no-python"
	NoSetfacl      Fault = "no-setfacl"
	NoSFTP         Fault = "no-sftp"
	NoisyLogin     Fault = "noisy-login"  // the line that .bashrc prints
	MaxSessions    Fault = "max-sessions" // channels on one connection; 1
	Refused        Fault = "refused"
	Hang           Fault = "hang"
	FailedLogin    Fault = "failed-login"
	ChangedHostKey Fault = "changed-host-key"
	Latency        Fault = "latency"         // the time of a round trip; 100ms
	DropAfter      Fault = "drop-after"      // how many commands are served; needed
	DpkgLock       Fault = "dpkg-lock"       // for how long it is held; for ever
	FailingService Fault = "failing-service" // services, with commas between; needed
)

// With returns the fault with a value: NoExec.With("/tmp").
func (f Fault) With(text string) Fault { return f.kind() + Fault("="+text) }

func (f Fault) kind() Fault {
	name, _, _ := strings.Cut(string(f), "=")
	return Fault(name)
}

func (f Fault) value() string {
	_, text, _ := strings.Cut(string(f), "=")
	return text
}

// faultValue is what a fault takes after "=".
type faultValue struct {
	what   string
	valid  func(string) bool // nil if it takes nothing
	needed bool
}

func faultValues() map[Fault]faultValue {
	text := faultValue{valid: func(string) bool { return true }}
	folders := faultValue{what: "absolute paths with commas between, such as /tmp,/var", valid: func(list string) bool {
		return !slices.ContainsFunc(strings.Split(list, ","), func(dir string) bool { return !path.IsAbs(dir) })
	}}
	duration := faultValue{what: "a time, such as 50ms or 2s", valid: func(text string) bool {
		d, err := time.ParseDuration(text)
		return err == nil && d > 0
	}}
	count := func(needed bool) faultValue {
		return faultValue{what: "a number, such as 3", needed: needed, valid: func(text string) bool {
			_, err := strconv.ParseUint(text, 10, 31)
			return err == nil
		}}
	}
	return map[Fault]faultValue{
		RequireTTY: {}, SudoPassword: text, NotInSudoers: {}, NoExec: folders, FullDisk: folders, NoInodes: folders, ReadOnly: folders,
		NoHome: {}, NoPython: {}, NoSetfacl: {}, NoSFTP: {}, NoisyLogin: text, MaxSessions: count(false),
		Refused: {}, Hang: {}, FailedLogin: {}, ChangedHostKey: {}, Latency: duration, DropAfter: count(true), DpkgLock: duration,
		FailingService: {what: "the name of a service, such as nginx", needed: true, valid: func(list string) bool {
			return !slices.ContainsFunc(strings.Split(list, ","), func(name string) bool { return !isName(name) })
		}},
	}
}

func faultNames() []string {
	var names []string
	for fault := range faultValues() {
		names = append(names, string(fault))
	}
	slices.Sort(names)
	return names
}

// check returns what is wrong with the way f is written, or nil.
func (f Fault) check() *value.Problem {
	takes, known := faultValues()[f.kind()]
	switch given := f != f.kind(); {
	case !known:
		return value.Problemf(nil, "'%s' is not a fault.", f.kind()).WithRemedy(form.Nearest(string(f.kind()), faultNames(), "faults"))
	case given && takes.valid == nil:
		return value.Problemf(nil, "The fault %s takes no value.", f.kind())
	case given && !takes.valid(f.value()), !given && takes.needed:
		return value.Problemf(nil, "After '%s=' must come %s.", f.kind(), takes.what)
	}
	return nil
}

// FaultRule gives a fault to some nodes of a fleet.
type FaultRule struct {
	Fault Fault
	Hosts string  // a host pattern, as Ansible has them; "" is all
	Share float64 // the fraction of those hosts that get it, and at least one; 0 is all
}

// ParseFaultRule reads FAULT[=VALUE][@PATTERN][@PERCENT%], such as "requiretty@old" or
// "latency=80ms@web@25%". A value with an @ in it needs a pattern after it.
func ParseFaultRule(text string) (FaultRule, error) {
	var rule FaultRule
	if at := strings.LastIndex(text, "@"); at >= 0 && strings.HasSuffix(text, "%") {
		percent, err := strconv.ParseFloat(text[at+1:len(text)-1], 64)
		if err != nil || !(percent > 0 && percent <= 100) {
			return rule, value.Problemf(nil, "The share of hosts must be above 0%% and at most 100%%, not '%s'.", text[at+1:])
		}
		text = text[:at]
		rule.Share = percent / 100
	}
	if at := strings.LastIndex(text, "@"); at >= 0 {
		rule.Hosts = text[at+1:]
		text = text[:at]
		if rule.Hosts == "" {
			return rule, value.Problemf(nil, "A host pattern must follow '@'.")
		}
	}
	rule.Fault = Fault(text)
	if problem := rule.Fault.check(); problem != nil {
		return rule, problem
	}
	return rule, nil
}

// String returns the rule as ParseFaultRule reads it.
func (r FaultRule) String() string {
	text := string(r.Fault)
	if r.Hosts != "" || strings.Contains(text, "@") {
		text += "@" + cmp.Or(r.Hosts, inventory.All)
	}
	if r.Share != 0 {
		text += "@" + strconv.FormatFloat(r.Share*100, 'f', -1, 32) + "%"
	}
	return text
}

// withFaults returns the nodes, each with the faults that the rules give it.
func (f Fleet) withFaults() ([]Node, error) {
	if len(f.Faults) == 0 {
		return f.Nodes, nil
	}
	hosts, err := inventory.Load(context.Background(), []string{""}, inventory.Options{Config: config.Defaults(), MustMatch: true})
	if err != nil {
		return nil, err
	}
	nodes := slices.Clone(f.Nodes)
	index := map[string]int{}
	for i, node := range nodes {
		hosts.AddHost(node.Name, node.Groups, nil)
		index[node.Name] = i
	}
	for _, rule := range f.Faults {
		matched, err := hosts.Select(inventory.ParsePattern(cmp.Or(rule.Hosts, inventory.All)), nil)
		matched = slices.DeleteFunc(matched, func(h *inventory.Host) bool { return h.Implicit })
		if err != nil || len(matched) == 0 {
			problem := value.Problemf(nil, "The fault %s is for '%s', which matches no host.", rule.Fault.kind(), rule.Hosts)
			return nil, problem.WithRemedy(value.DidYouMean(rule.Hosts, hosts.Groups().Names()[2:])) // past all and ungrouped
		}
		for _, host := range rule.pick(matched, f.Seed) {
			node := &nodes[index[host.Name]]
			node.Faults = append(slices.Clip(node.Faults), rule.Fault)
			if problem := rule.Fault.checkInContainer(); problem != nil && node.Container != nil {
				return nil, problem
			}
		}
	}
	return nodes, nil
}

// pick returns the rule's share of hosts. Each host's rank comes from its own name, so a
// larger share includes a smaller one, and the order of the fleet does not matter.
func (r FaultRule) pick(hosts []*inventory.Host, seed int64) []*inventory.Host {
	if r.Share <= 0 || r.Share >= 1 {
		return hosts
	}
	ranks := make(map[*inventory.Host][sha256.Size]byte, len(hosts))
	for _, host := range hosts {
		ranks[host] = sha256.Sum256(fmt.Appendf(nil, "%d %s %s", seed, r.Fault.kind(), host.Name))
	}
	slices.SortFunc(hosts, func(a, b *inventory.Host) int {
		first := ranks[a]
		second := ranks[b]
		return slices.Compare(first[:], second[:])
	})
	return hosts[:max(1, int(math.Round(r.Share*float64(len(hosts)))))]
}
