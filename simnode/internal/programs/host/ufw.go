package host

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
)

const ufwRules, ufwSettings = "/etc/ufw/user.rules", "/etc/ufw/ufw.conf"

func runUfw(_ context.Context, p machine.Process, o progutil.Options) int {
	settings := map[string]string{"ENABLED": "no", "LOGLEVEL": "low", "incoming": "deny", "outgoing": "allow", "routed": "disabled"}
	for _, row := range p.Machine.Rows(ufwSettings, "=", 2) {
		settings[row[0]] = row[1]
	}
	switch verb, rest := o.Verb(); {
	case verb == "status":
		return ufwStatus(p, settings, slices.Contains(rest, "numbered"))
	case simutil.OneOf(verb, "allow deny reject limit delete insert route"):
		return ufwRule(p, o)
	case o.Flag("dry-run"):
		return p.NotModelled()
	case verb == "reload":
		return 0
	case verb == "reset":
		return p.Save(ufwRules, "") | p.Save(ufwSettings, "")
	case verb == "enable" || verb == "disable":
		settings["ENABLED"] = simutil.Pick(verb == "enable", "yes", "no")
	case verb == "logging" && len(rest) == 1:
		settings["LOGLEVEL"] = simutil.Pick(rest[0] == "on", strings.Replace(settings["LOGLEVEL"], "off", "low", 1), rest[0])
	case verb == "default" && len(rest) > 0:
		settings[append(rest, "incoming")[1]] = rest[0]
	default:
		return p.NotModelled()
	}
	return p.Save(ufwSettings, simutil.JoinLines(simutil.Collect(slices.Sorted(maps.Keys(settings)), func(key string) string { return key + "=" + settings[key] })))
}

const ufwMark = "### tuple ### "

func ufwStatus(p machine.Process, settings map[string]string, numbered bool) int {
	if settings["ENABLED"] != "yes" {
		return p.Println("Status: inactive")
	}
	p.Printf("Status: active\nLogging: %s\nDefault: %s (incoming), %s (outgoing), %s (routed)\nNew profiles: skip\n\n",
		simutil.Pick(settings["LOGLEVEL"] == "off", "off", "on ("+settings["LOGLEVEL"]+")"), settings["incoming"], settings["outgoing"], settings["routed"])
	for i, rule := range simutil.SplitLines(p.Machine.FileText(ufwRules)) {
		p.Println(simutil.Pick(numbered, fmt.Sprintf("[%2d] ", i+1), "") + strings.TrimPrefix(rule, ufwMark))
	}
	return 0
}

// ufwRule adds or deletes a rule. One that differs only in its action or comment is replaced.
func ufwRule(p machine.Process, o progutil.Options) int {
	rules := simutil.SplitLines(p.Machine.FileText(ufwRules))
	words := simutil.Without(o.Operands, "delete")
	place := len(rules)
	if len(words) < 2 || o.Operands[0] == "delete" && simutil.IsID(words[0]) {
		return p.NotModelled()
	}
	if i := slices.Index(words, "insert"); i >= 0 && i+1 < len(words) {
		place = simutil.Number(words[i+1]) - 1
		if place < 0 || place >= len(rules) {
			return p.Complain(1, "ERROR: Invalid position '%s'", words[i+1])
		}
		words = slices.Delete(words, i, i+2)
	}
	for i, word := range words[1:] {
		if words[i] == "port" && strings.Trim(word, "0123456789,:") != "" && !simutil.OneOf(word, "ssh http https smtp domain ntp ftp imaps mysql postgresql") {
			return p.Complain(1, "ERROR: Bad port '%s'", word)
		}
	}
	traffic := func(rule string) string {
		rule, _, _ = strings.Cut(rule, " comment ")
		return strings.Join(slices.DeleteFunc(strings.Fields(rule), func(word string) bool { return simutil.OneOf(word, "allow deny reject limit log in") }), " ")
	}
	rule := ufwMark + strings.Join(words, " ")
	at := slices.IndexFunc(rules, func(old string) bool { return traffic(old) == traffic(rule) })
	deleting := slices.Contains(o.Operands, "delete")
	switch {
	case deleting && at >= 0:
		rules = slices.Delete(rules, at, at+1)
	case deleting:
	case at < 0:
		rules = slices.Insert(rules, place, rule)
	default:
		rules[at] = rule
	}
	if o.Flag("dry-run") {
		return p.Println(simutil.JoinLines(rules) + "Rules updated")
	}
	return p.Save(ufwRules, simutil.JoinLines(rules)) | p.Println("Rules updated")
}
