package transport

import (
	"io"
	"os"
	"runtime"
	"strings"
	"testing"
)

// loggingSudo stands in for a sudo with log_input and log_output. It also notes the modes of
// the relay's folders, from the inside out, when it is told where the pipes are.
const loggingSudo = `#!/bin/sh
shift 2
tee -a "$0.log" | {
	while IFS= read -r line; do
		(cd "$line" && stat -c %a . .. ../.. ../../.. ../../../..) >>"$0.modes" 2>/dev/null
		printf '%s\n' "$line"
	done
} | "$@" | tee -a "$0.log"
`

func TestRelayKeepsStreamsFromSudo(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs /proc")
	}
	for _, c := range []struct {
		user  string
		relay bool
		modes string
	}{{"root", false, ""}, {"root", true, "711 711 711 711 700"}, {"app", true, "711 711 711 711 711"}} {
		sudo := t.TempDir() + "/sudo"
		if err := os.WriteFile(sudo, []byte(loggingSudo), 0o700); err != nil {
			t.Fatal(err)
		}
		launch := Launch{Become: Become{User: c.user, Exe: "sh " + sudo}, Relay: c.relay, Script: func(marker string) string { return "echo " + marker + " hello; cat" }}
		p, greeting, err := launch.Start(t.Context(), Local{})
		if err != nil {
			t.Fatal(err)
		}
		_, _ = io.WriteString(p.Stdin, "hush\n") // the echo shows whether it arrived
		_ = p.Stdin.Close()
		echoed, _ := io.ReadAll(p.Stdout)
		p.Close()
		logged, _ := os.ReadFile(sudo + ".log")
		modes, _ := os.ReadFile(sudo + ".modes")
		if greeting != "hello" || string(echoed) != "hush\n" || !p.Intercepted || strings.Contains(string(logged), "hush") == c.relay ||
			strings.Join(strings.Fields(string(modes)), " ") != c.modes {
			t.Errorf("%+v: got %q and %q, intercepted %v, modes %q, log %q", c, greeting, echoed, p.Intercepted, modes, logged)
		}
	}
}

func TestRelayKeepsTheOutputOfAScriptThatEndsAtOnce(t *testing.T) {
	dir := t.TempDir()
	for name, script := range map[string]string{"sudo": `while [ "$1" != -- ] && [ "$1" != /bin/sh ]; do shift; done; [ "$1" != -- ] || shift; exec "$@"`, "rm": `sleep 0.2; exec /bin/rm "$@"`} {
		if err := os.WriteFile(dir+"/"+name, []byte("#!/bin/sh\n"+script), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	launch := Launch{Become: Become{User: "root", Exe: dir + "/sudo"}, Relay: true, Script: func(marker string) string { return "echo " + marker + " bye" }}
	p, greeting, err := launch.Start(t.Context(), Local{})
	if err != nil || greeting != "bye" {
		t.Fatalf("got %q, %v", greeting, err)
	}
	p.Close()
}
