package e2e

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	gliderssh "github.com/gliderlabs/ssh"
	"golang.org/x/crypto/ssh"

	"shevek/e2e/lab"
)

// badHost is a way to flood or stall, and what the user is to be told of it.
type badHost struct {
	name, vars, want string
	serve            func(badSession)
}

type badSession struct {
	gliderssh.Session
	marker string // that the command is to print when it starts
}

func (s badSession) greet(words string) { fmt.Fprintln(s, s.marker, words) }

func (s badSession) startAgent() { s.greet("agent\nready") }

func flood(w io.Writer) {
	for chunk := []byte(strings.Repeat("noise ", 5000)); ; {
		if _, err := w.Write(chunk); err != nil {
			return
		}
	}
}

// answer takes the start of an agent's first call, and sends the header of a frame.
func (s badSession) answer(kind byte, size uint32) {
	s.startAgent()
	header := make([]byte, 9)
	if _, err := io.ReadFull(s, header); err == nil {
		_, _ = s.Write(binary.BigEndian.AppendUint32(append([]byte{kind}, header[1:5]...), size))
	}
}

// freeze stops the whole server's side of the connection.
func (s badSession) freeze() { s.Context().Value(freezable{}).(*freezable).frozen.Store(true) }

// freezable is a connection that can come to deliver nothing, and yet stay open.
type freezable struct {
	net.Conn
	frozen *atomic.Bool
}

func (c *freezable) Read(p []byte) (int, error) {
	for {
		if n, err := c.Conn.Read(p); err != nil || !c.frozen.Load() {
			return n, err
		}
	}
}

func badHosts() []badHost {
	const pull, reply = 5, 9 // kinds of frame
	const noisy, lost, quiet = "printed more than 1 MB", "UNREACHABLE.*connection was lost", "UNREACHABLE.*agent has said nothing"
	return []badHost{
		{"login_floods", "", noisy, func(s badSession) { flood(s) }},
		{"login_floods_stderr", "", noisy, func(s badSession) { flood(s.Stderr()) }},
		{"greeting_floods", "", noisy, func(s badSession) { fmt.Fprint(s, s.marker); flood(s) }},
		{"start_floods", "", lost, func(s badSession) { s.greet("agent"); flood(s) }},
		{"agent_floods", "", lost, func(s badSession) { s.startAgent(); flood(s) }},
		{"reply_floods", "", lost, func(s badSession) { s.answer(reply, 1<<30); flood(s) }},
		{"raw_floods", "raw=true", "FAILED.*more than 64 MiB", func(s badSession) {
			for range 700 {
				_, _ = s.Write(make([]byte, 1<<20)) // the run says if it was not taken
			}
			_ = s.Exit(0)
		}},
		{"login_stalls", "", "UNREACHABLE.*has started no command", func(badSession) {}},
		{"start_stalls", "", "UNREACHABLE.*agent has not started", func(s badSession) { s.greet("agent") }},
		{"agent_stalls", "", quiet, func(s badSession) { s.startAgent() }},
		{"reply_stalls", "", quiet, func(s badSession) { s.answer(reply, 100) }},
		{"upload_stalls", "", quiet, func(s badSession) { s.answer(pull, 0) }},
		{"install_stalls", "shevek_delivery=agent", "taken nothing of the agent|not a Linux executable", func(s badSession) {
			if strings.Contains(s.RawCommand(), "--check") {
				s.greet("ready 0")
			} else {
				machine, _ := exec.Command("uname", "-m").Output() // without it the upload is refused, and the test fails
				s.greet("shell sum= machine= dir= Linux " + string(machine))
			}
		}},
		{"shell_stalls", "limit=2", "FAILED.*Timed out after 2 second", func(s badSession) { s.greet("shell") }},
		{"server_stalls", "", lost, func(s badSession) { s.freeze(); s.greet("shell") }},
		{"server_stalls_in_raw", "raw=true", lost, func(s badSession) { s.freeze() }},
	}
}

// serveBadHosts returns an inventory of them. The login name chooses the fault.
func serveBadHosts(t *testing.T) string {
	faults, marker := map[string]badHost{}, regexp.MustCompile(`SHEVEK-\w+`)
	listener := must(net.Listen("tcp", "127.0.0.1:0"))(t)
	inventory := "[bad]\n"
	for _, host := range badHosts() {
		faults[host.name] = host
		inventory += fmt.Sprintf("%s ansible_user=%[1]s %s\n", host.name, host.vars)
	}
	server := &gliderssh.Server{
		Handler: func(s gliderssh.Session) {
			faults[s.User()].serve(badSession{s, marker.FindString(s.RawCommand())})
			<-s.Context().Done()
		},
		ConnCallback: func(ctx gliderssh.Context, conn net.Conn) net.Conn {
			wrapped := &freezable{conn, new(atomic.Bool)}
			ctx.SetValue(freezable{}, wrapped)
			return wrapped
		},
		PtyCallback: func(gliderssh.Context, gliderssh.Pty) bool { return false },
	}
	server.AddHostKey(must(ssh.ParsePrivateKey(must(lab.NewKey())(t).PEM))(t))
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { _ = server.Close() })
	return inventory + fmt.Sprintf("[bad:vars]\nansible_host=127.0.0.1\nansible_port=%d\nansible_host_key_checking=false\n", listener.Addr().(*net.TCPAddr).Port)
}

func TestAHostThatFloodsOrStallsFailsAlone(t *testing.T) {
	t.Parallel()
	dir := workdir(t, simulated(t, "n1", "n2"), map[string]string{"bad.ini": serveBadHosts(t), "large": strings.Repeat("0123456789", 800_000), "site.yml": `
- hosts: all
  gather_facts: false
  strategy: free
  tasks:
    - {raw: id, when: raw is defined}
    - {copy: {src: "{{ 'large' if 'bad' in group_names else 'site.yml' }}", dest: "/tmp/{{ inventory_hostname }}"}, timeout: "{{ limit | default(0) }}"}
    - {command: sleep 13, when: inventory_hostname == 'n2'}
`})
	cmd := exec.CommandContext(t.Context(), program("ansible-playbook"), "-i", "nodes.ini", "-i", "bad.ini", "-f", "20", "-T", "60", "site.yml")
	cmd.Dir, cmd.Env = dir, []string{"HOME=" + dir, "SHEVEK_STALL_TIMEOUT=10", "SHEVEK_DELIVERY=shell"}
	out, peakKB := runForPeak(t, cmd)
	wanted := []string{`n1 +: ok=1 .*unreachable=0 +failed=0`, `n2 +: ok=2 .*unreachable=0 +failed=0`}
	for _, host := range badHosts() {
		wanted = append(wanted, `fatal: \[`+host.name+`\]: .*(`+host.want+`)`)
	}
	for _, want := range wanted {
		if !regexp.MustCompile(want).Match(out) {
			t.Errorf("the output lacks %s", want)
		}
	}
	if t.Failed() {
		t.Fatalf("%s", out)
	}
	if (peakKB == 0 || peakKB > 600<<10) && runtime.GOOS == "linux" && !underRace() {
		t.Errorf("the controller took %d MB", peakKB>>10)
	}
}

// runForPeak returns a command's output, whatever its status, and the most memory that it has held. It asks
// /proc, because the peak that wait gives counts the memory of the test that started it.
func runForPeak(t *testing.T, cmd *exec.Cmd) (output []byte, peakKB int) {
	var out bytes.Buffer
	cmd.Stdout = &out
	cmd.Stderr = &out
	check(t, cmd.Start())
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_ = cmd.Wait()
	}()
	for {
		select {
		case <-ended:
			return out.Bytes(), peakKB
		case <-time.After(50 * time.Millisecond):
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
			if _, rest, found := bytes.Cut(status, []byte("VmHWM:")); found {
				must(fmt.Sscan(string(rest), &peakKB))(t)
			}
		}
	}
}
