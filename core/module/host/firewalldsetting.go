package host

import (
	"cmp"
	"fmt"
	"strings"

	"shevek/core/module"
	"shevek/core/module/argspec"
	"shevek/core/module/internal/strs"
	"shevek/core/value"
)

// firewallSetting is something that a zone has or lacks.
type firewallSetting struct {
	option  string // of the module
	kind    string // as in firewall-cmd's --add-KIND
	label   string // in Ansible's message, if not the option
	expires bool   // it takes a timeout
	belongs bool   // Ansible's message says that it is added to the zone

	argument string // "" for a switch
	shown    string
	inverted bool // it is a switch, and the task says false
}

func firewallSettings() []firewallSetting {
	return []firewallSetting{
		{option: "service", kind: "service", expires: true},
		{option: "port", kind: "port", expires: true},
		{option: "protocol", kind: "protocol", expires: true},
		{option: "port_forward", kind: "forward-port", expires: true},
		{option: "rich_rule", kind: "rich-rule", expires: true},
		{option: "icmp_block", kind: "icmp-block", label: "icmp-block", expires: true},
		{option: "icmp_block_inversion", kind: "icmp-block-inversion", label: "icmp-block-inversion"},
		{option: "source", kind: "source", belongs: true},
		{option: "interface", kind: "interface", belongs: true},
		{option: "masquerade", kind: "masquerade", belongs: true, expires: true},
		{option: "forward", kind: "forward", belongs: true, expires: true},
	}
}

// firewallSettingOf returns the one setting that a task names, or nil.
func firewallSettingOf(args *value.Map) (*firewallSetting, error) {
	for _, s := range firewallSettings() {
		switch given := argspec.Get(args, s.option).(type) {
		case nil:
			continue
		case value.Bool:
			s.inverted = !bool(given)
			s.shown = value.Text(given)
		case *value.List:
			return &s, s.readForward(given.Items)
		default:
			s.argument = value.Text(given)
			s.shown = s.argument
			if s.argument == "" {
				return nil, module.Failf("The option %s is empty.", s.option)
			}
		}
		if s.option == "port" && !strings.Contains(s.argument, "/") {
			return nil, module.Failf("improper port format (missing protocol?)")
		}
		return &s, nil
	}
	return nil, nil
}

func (s *firewallSetting) readForward(items []value.Value) error {
	if len(items) != 1 {
		return module.Failf("Only one port forward supported at a time")
	}
	forward, _ := items[0].(*value.Map)
	var parts []string
	for _, key := range []string{"port", "proto", "toport"} {
		if argspec.Get(forward, key) == nil {
			return module.Failf("%s must be specified for port forward", key)
		}
		parts = append(parts, key+"="+argspec.Text(forward, key))
	}
	s.shown = strings.Join(parts, ":") + ":toaddr=" + argspec.Text(forward, "toaddr")
	s.argument = strings.TrimSuffix(s.shown, ":toaddr=")
	return nil
}

func (s *firewallSetting) flag(verb string) string {
	return "--" + verb + "-" + s.kind + strs.If(s.argument != "", "="+s.argument)
}

func (s *firewallSetting) changeFlag(add, offline bool) string {
	switch {
	case add && s.kind == "interface":
		return s.flag("change")
	case add:
		return s.flag("add")
	case offline && s.kind == "service": // there --remove-service is an older option, which takes no zone
		return "--remove-service-from-zone=" + s.argument
	}
	return s.flag("remove")
}

// describe words a change as Ansible does.
func (s *firewallSetting) describe(added bool, state, zone string) string {
	subject := cmp.Or(s.argument, s.kind)
	switch {
	case !s.belongs:
		return fmt.Sprintf("Changed %s %s to %s", cmp.Or(s.label, s.option), s.shown, state)
	case !added:
		return "Removed " + subject + " from zone " + zone
	case s.kind == "interface":
		return "Changed " + subject + " to zone " + zone
	}
	return "Added " + subject + " to zone " + zone
}
