package programs

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"shevek/core/system"
	"shevek/simnode/internal/machine"
)

// answer is what a command line must do as root on a new node.
type answer struct {
	command, want string
	status        int
	doubt         string // a part of the doubt that it raises, or "" for none
}

func checkAnswers(t *testing.T, answers []answer) {
	t.Helper()
	for _, a := range answers {
		world := machine.NewWorld(machine.DefaultLimits(), All())
		p := logInTo(t, world, "root")
		var out, heard machine.Capture
		p.Stdin, p.Stdout, p.Stderr = strings.NewReader(""), &out, &out
		world.OnDoubt(func(_, text string) { fmt.Fprintln(&heard, text) })
		status := p.Shell(t.Context(), a.command)
		doubts := string(heard.Bytes())
		if status != a.status || !strings.Contains(string(out.Bytes()), a.want) {
			t.Errorf("%s: status %d and %q, want %d and %q", a.command, status, out.Bytes(), a.status, a.want)
		}
		if status != machine.StatusNotFound && (!strings.Contains(doubts, a.doubt) || a.doubt == "" && doubts != "") {
			t.Errorf("%s: the doubts are %q, want %q", a.command, doubts, a.doubt)
		}
	}
}

const refused = "does not model this use"

func TestFlags(t *testing.T) {
	const denied = "Operation not permitted"
	checkAnswers(t, []answer{
		{"touch f; chattr +i f; lsattr f; chattr =a f; lsattr -d f", "----i---------e------- f\n-----a--------e------- f\n", 0, ""},
		{"touch f; chattr +i f; echo a >>f || rm f || mv f g || ln f g || chmod 600 f || chown ops f || touch f", denied, 1, ""},
		{"touch f g; chattr +i f; mv g f", denied, 1, ""},
		{"touch f; chattr +i f; chattr -i f; echo a >f && rm f", "", 0, ""},
		{"echo a >f; chattr +a f; echo b >>f; touch f && cat f; echo c >f || rm f", "a\nb\n", 1, ""},
		{"mkdir d; touch d/f; chattr +i d; echo a >d/f && cat d/f; touch d/g || rm d/f", "a\n", 1, ""},
		{"mkdir d; chattr +a d; touch d/f && rm d/f", "rm: d/f: " + denied, 1, ""},
		{"su - ops -c 'touch f; chattr +d f && chattr +i f'", denied + " while setting flags on f", 1, ""},
		{"chattr +i missing", "No such file", 1, ""},
		{"touch f; chattr +C f", refused, 127, ""},
	})
}

func TestNetworkPrograms(t *testing.T) {
	checkAnswers(t, []answer{
		{"hostname -I; hostname -i; hostname -f", "10.0.0.2 fd00::2 \n127.0.1.1\nnode\n", 0, ""},
		{"ip -4 -o addr show dev eth0", `2: eth0    inet 10.0.0.2/8 brd 10.255.255.255 scope global eth0\`, 0, ""},
		{"ip -br a", "eth0             UP             10.0.0.2/8 fd00::2/64 fe80::aff:fe00:2/64 \n", 0, ""},
		{"ip link show eth0", "\n    link/ether 02:00:0a:00:00:02 brd", 0, ""},
		{"ip r s default; ip route get 10.1.1.1", "default via 10.0.0.1 dev eth0 \n10.1.1.1 dev eth0 src 10.0.0.2 uid 0", 0, ""},
		{"ip a s ens3", "does not exist", 1, "without ens3"},
		{"ip link set eth0 down", refused, 127, ""},
		{"ss -ltn", "0.0.0.0:22", 0, ""},
		{"service nginx start; ss -ltn", "[::]:22", 0, "ports of nginx"},
		{"findmnt /; findmnt -no FSTYPE -T /etc/ssh", "TARGET SOURCE    FSTYPE OPTIONS\n/      /dev/vda1 ext4   rw,relatime\next4\n", 0, ""},
		{"findmnt /etc", "", 1, ""},
		{"findmnt /dev/shm", "", 1, "kernel's own"},
		{"hostname a_b", "invalid", 1, ""},
		{"lsb_release -cs", "trixie\n", 0, ""},
	})
}

func TestSSHD(t *testing.T) {
	check := func(lines string) string { return "printf '" + lines + "\\n' >c; sshd -T -f c" }
	checkAnswers(t, []answer{
		{"sshd -t && sshd -T", "\nusepam yes\n", 0, ""},
		{"ssh -V", "OpenSSH_10.0p2", 0, ""},
		{"echo 'X11Forwarding no' >/etc/ssh/sshd_config.d/a.conf; sshd -T", "\nx11forwarding no\n", 0, ""},
		{"echo Foo bar >/etc/ssh/sshd_config.d/a.conf; sshd -t", "a.conf line 1: Bad configuration option: Foo", 255, ""},
		{"su ops -c '/usr/sbin/sshd -t'", "no hostkeys available", 1, ""},
		{"sshd -tf missing", "No such file", 1, ""},
		{check(`Port=2\nport 3 # two`), "port 2\nport 3\naddressfamily any\nlistenaddress [::]:2\n", 0, ""},
		{check(`LoginGraceTime 1m30s`), "logingracetime 90\n", 0, ""},
		{check(`Match User a\n PasswordAuthentication no`), "\npasswordauthentication yes\n", 0, ""},
		{check(`ChallengeResponseAuthentication no\nProtocol 2\nUseLogin no`), "kbdinteractiveauthentication no", 0, ""},
		{check(`Ciphers aes256-ctr,aes128-ctr`), "ciphers aes256-ctr,aes128-ctr\n", 0, ""},
		{check(`Ciphers -aes128-ctr`), "", 0, "as it was written"},
		{check(`IPQoS what`), "", 0, "value of IPQoS"},
		{check(`PermitRootLogin maybe`), `unsupported option "maybe"`, 255, ""},
		{check(`PasswordAuthentication True`), `unsupported option "True"`, 255, ""},
		{check(`Port 0`), "Badly formatted port", 255, ""},
		{check(`Port`), "no argument", 255, ""},
		{check(`UsePAM yes no`), "extra arguments", 255, ""},
		{check(`MACs hmac-ripemd160`), "Bad SSH2 mac spec", 255, ""},
		{check(`MaxAuthTries x`), "integer value invalid", 255, ""},
		{check(`Match User a\nPort 2`), "not allowed within a Match block", 255, ""},
		{check(`Match Foo a`), "Bad Match condition", 255, ""},
		{check(`AuthorizedKeysCommand /bin/true`), "without AuthorizedKeysCommandUser", 255, ""},
		{check(`HostKey /missing`), "no hostkeys available", 1, ""},
		{check(`Include /root/c`), "Too many recursive", 255, ""},
		{"sshd -D", refused, 127, ""},
	})
}

func TestVisudo(t *testing.T) {
	check := func(line string) string { return "echo '" + line + "' >c; visudo --check --file c" }
	checkAnswers(t, []answer{
		{"sudo --version", "Sudo version 1.9.16p2\n", 0, ""},
		{"echo 'ops ALL=ALL' >/etc/sudoers.d/a; visudo -c", "bad permissions", 1, ""},
		{"echo 'ops ALL=ALL' >/etc/sudoers.d/a; chmod 440 /etc/sudoers.d/a; visudo -cs", "/etc/sudoers: parsed OK\n/etc/sudoers.d/a: parsed OK\n", 0, ""},
		{"echo wrong >/etc/sudoers.d/a; visudo -c", "syntax error", 1, ""},
		{check(`%adm, ops ALL = (root:ALL) NOPASSWD:SETENV: /bin/systemctl restart a.service, !/bin/su # why`), "parsed OK", 0, ""},
		{check(`Defaults:ops !requiretty, env_keep += "A B", timestamp_timeout=0`), "parsed OK", 0, ""},
		{check(`Cmnd_Alias WEB = /bin/a, /bin/b *`), "parsed OK", 0, ""},
		{check(`Cmnd_Alias web = /bin/a`), "syntax error", 1, ""},
		{check(`Defaults requirety`), "unknown defaults entry", 1, ""},
		{check(`Defaults env_reset=1`), "does not take a value", 1, ""},
		{check(`Defaults passwd_tries=x`), "is invalid", 1, ""},
		{check(`a ALL=(ALL) NOPASSWD ALL`), "syntax error", 1, ""},
		{check(`a ALL=FOO`), "not defined", 0, ""},
		{check(`a ALL=FOO`) + " -s", "not defined", 1, ""},
		{check(`a ALL=/bin/chown a:b c`), "", 0, "partly checked"},
	})
}

func TestAwkKeepsToItsNode(t *testing.T) {
	checkAnswers(t, []answer{
		{`awk 'BEGIN{system("id")}'`, refused, 127, ""},
		{`awk 'BEGIN{getline x <"/etc/passwd"}'`, refused, 127, ""},
		{`awk 'BEGIN{print 1 >"f"}'`, refused, 127, ""},
		{`awk 'BEGIN{print 1 | "cat"}'`, refused, 127, ""},
		{`awk '/\d/' /etc/passwd`, refused, 127, ""},
		{`A=b awk 'BEGIN{print ENVIRON["A"] ENVIRON["HOME"]}'`, "b/root\n", 0, ""},
		{`awk 'BEGIN{s="a"; while(1) s=s s}'`, "File too large", 2, ""},
		{`grep '\d' /etc/passwd`, refused, 127, ""},
	})
	p := logIn(t, "ops")
	var out machine.Capture
	p.Stdin, p.Stdout, p.Stderr = strings.NewReader(""), &out, &out
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	if status := p.Exec(ctx, "awk", "BEGIN{for(;;);}"); status == 0 {
		t.Error("an endless loop ended well")
	}
}

func TestAccountPrograms(t *testing.T) {
	checkAnswers(t, []answer{
		{"useradd a+b", "invalid user name", 19, ""},
		{"useradd -s sh a", "invalid shell", 3, ""},
		{"useradd -d home a", "invalid home directory", 3, ""},
		{"useradd -f z a", "invalid numeric argument", 3, ""},
		{"useradd -k /srv a", "only allowed with the -m flag", 2, ""},
		{"useradd -Z u a", "requires SELinux", 3, ""},
		{"useradd -K UID_MIN=1000 -K UID_MAX=1000 a", "no more available UIDs", 4, ""},
		{"useradd -e tomorrow a", refused, 127, ""},
		{"printf 'UID_MIN 2000\\nPASS_MAX_DAYS 60\\nHOME_MODE 0750\\n' >>/etc/login.defs; useradd -m a; id -u a; getent shadow a | cut -d: -f5; stat -c %a /home/a", "2000\n60\n750\n", 0, ""},
		{"usermod -a ops", "only allowed with the -G flag", 2, ""},
		{"su ops -c 'sudo userdel ops'", "currently used", 8, "processes of ops"},
		{"gpasswd -d ops adm", "is not a member", 3, ""},
		{"chage -M x ops", "invalid numeric argument", 2, ""},
		{"echo ops:a | chpasswd", "", 0, "no real hash"},
		{"getent hosts localhost; getent services 22/tcp", "127.0.0.1       localhost\nssh                   22/tcp\n", 0, ""},
		{"getent hosts db.example.test", "", 2, "DNS"},
	})
}

func TestPartialAnswersAreInDoubt(t *testing.T) {
	const cron = "apt-get install -y cron; "
	checkAnswers(t, []answer{
		{cron + "echo '1-5/2,9 */3 * jan mon-fri a' | crontab -", "", 0, ""},
		{cron + "echo '@sometimes a' | crontab -", "bad time specifier", 1, ""},
		{cron + "echo '*/0 * * * * a' | crontab -", "bad minute", 1, ""},
		{cron + "echo '1/5 * * * * a' | crontab -", "bad minute", 1, ""},
		{cron + "printf '* * * * * a' | crontab -", "missing newline", 1, ""},
		{"ssh-keygen -q -N '' -f k; ssh-keygen -N '' -f k", "already exists", 1, ""},
		{"ssh-keygen -q -N '' -f k; chmod 644 k; ssh-keygen -y -f k", "too open", 255, ""},
		{"ps aux", "sshd", 0, "ps listed"},
		{"pgrep sshd", "", 0, ""},
		{"pgrep java", "", 1, "pgrep looked"},
		{"lsmod", "", 0, "lsmod listed"},
		{"modprobe dummy numdummies=2", "", 0, "did not apply numdummies=2"},
		{"echo 'install dummy /bin/false' >/etc/modprobe.d/a.conf; modprobe dummy", "", 0, "modprobe.d/a.conf"},
		{"sysctl -e -n kernel.shmmax", "", 0, "kernel.shmmax"},
		{"TZ=Asia/Tokyo date", "UTC", 0, "time zone"},
		{"touch f; setfacl -m g:adm:r f", "", 0, "has no effect"},
		{"touch /etc/profile.d/a.sh; bash -lc true", "", 0, "profile"},
		{"echo 'Defaults noexec' >/etc/sudoers.d/a; sudo true", "", 0, "noexec"},
	})
}

func TestDescribedLinkReplacesABaseFile(t *testing.T) {
	world := machine.NewWorld(machine.DefaultLimits(), All())
	defer world.Close()
	debian, _ := machine.FindDistribution("")
	image, err := world.NewImage(machine.Spec{Distribution: debian, Files: []machine.File{{Path: "/etc/resolv.conf", Kind: system.KindLink, Content: "/run/names"}}})
	if err != nil {
		t.Fatal(err)
	}
	m, err := image.Boot("node")
	if err != nil {
		t.Fatal(err)
	}
	if target, err := m.Root.Readlink("/etc/resolv.conf"); target != "/run/names" {
		t.Errorf("the link holds %q: %v", target, err)
	}
}

func TestAddressesAreUnique(t *testing.T) {
	world := machine.NewWorld(machine.DefaultLimits(), All())
	defer world.Close()
	debian, _ := machine.FindDistribution("")
	image, err := world.NewImage(machine.Spec{Distribution: debian})
	if err != nil {
		t.Fatal(err)
	}
	seen := map[string]bool{machine.Gateway4: true, machine.Gateway6: true}
	for range 600 {
		m, err := image.Boot("node")
		if err != nil {
			t.Fatal(err)
		}
		own := m.Addresses()
		for _, address := range []fmt.Stringer{own.MAC, own.IPv4, own.IPv6, own.LinkLocal} {
			if seen[address.String()] {
				t.Fatalf("%s is given twice", address)
			}
			seen[address.String()] = true
		}
	}
}
