package module

import (
	"fmt"
	"slices"
	"strings"

	"shevek/core/module/argspec"
	"shevek/core/secret"
	"shevek/core/system"
	"shevek/core/value"
)

// logSocket is set only by the linker, for tests, which must not write to their machine's log.
var logSocket = "/dev/log"

// notLogged is what the system log has in place of an argument, under Ansible too.
const notLogged = "NOT_LOGGING_PARAMETER"

// LogEntry returns the line that Ansible's module would write to the system log, with secrets
// masked. It is nil for a call that logs nothing: a script, a module that is not Shevek's and so
// logs for itself, and one whose arguments are refused.
func (modules *Table) LogEntry(c Call, facility string, secrets *secret.Set) *system.LogEntry {
	m, ok := modules.Lookup(c.Name)
	if !ok || c.External != nil || m.StagesScript {
		return nil
	}
	args, err := m.Spec().ValidateAs(c.Name, c.Args, func(string, ...any) {})
	if err != nil {
		return nil
	}
	name := c.Name
	if m.UsesShell {
		name = legacy + ".command"
		args.Set("_uses_shell", value.Bool(true))
	}
	var line strings.Builder
	line.WriteString("Invoked with")
	for key, v := range args.All() {
		line.WriteString(" " + key + "=" + loggedValue(m.Spec().Option(key), v, secrets))
	}
	return &system.LogEntry{Socket: logSocket, Facility: facilityCode(facility), Tag: "ansible-" + name, Text: oneLogLine(line.String())}
}

// holdsContent is true of the options that carry a file's content, or what is kept off a
// command line because it is secret. Ansible logs most of them.
func holdsContent(option string) bool {
	return slices.Contains([]string{"content", "block", "stdin", "body", "headers", "responses"}, option)
}

func loggedValue(o *argspec.Option, v value.Value, secrets *secret.Set) string {
	if o != nil && (o.NoLog || holdsContent(o.Name) && !value.IsNull(v)) {
		return notLogged
	}
	if value.IsNull(v) {
		return "None"
	}
	text := value.Text(v)
	masked := secrets.Mask(text)
	if s, ok := v.(value.String); ok && s.Is(value.Secret) && masked == text { // too short to be found, or filtered
		return secret.Placeholder
	}
	return masked
}

// oneLogLine writes control characters as rsyslog does, so that no argument can forge an entry,
// and cuts off what a syslog daemon would.
func oneLogLine(text string) string {
	var line strings.Builder
	for _, r := range text {
		if line.Len() > system.MaxLogText-len("#012...") {
			return line.String() + "..."
		}
		if r < ' ' || r == 0x7f {
			fmt.Fprintf(&line, "#%03o", r)
		} else {
			line.WriteRune(r)
		}
	}
	return line.String()
}

// facilityCode takes a name such as LOG_LOCAL0. As in Ansible, an unknown one is LOG_USER. So is
// LOG_KERN, which no process may use.
func facilityCode(name string) int {
	const user = 1
	names := strings.Fields("KERN USER MAIL DAEMON AUTH SYSLOG LPR NEWS UUCP CRON AUTHPRIV FTP - - - - LOCAL0 LOCAL1 LOCAL2 LOCAL3 LOCAL4 LOCAL5 LOCAL6 LOCAL7")
	return max(user, slices.IndexFunc(names, func(known string) bool { return name == "LOG_"+known }))
}
