# What kills_test.go does on its node, as root. The managed folder is in memory, so that
# no run waits for a busy disk.

cat >/usr/local/bin/hold <<'END'
#!/bin/sh
if [ -e "/run/kills/hold-$1" ]; then : >/run/kills/held; sleep 600; else sleep 0.03; fi
END
chmod 755 /usr/local/bin/hold

# reset TASK...: the files as they were before those tasks.
reset() {
	rm -rf /run/kills /etc/sudoers.d/tty
	mkdir -p /dev/shm/kills /run/kills
	for task; do
		path=/dev/shm/kills/$task
		rm -rf "$path" "$path".*
		case $task in
		tree) mkdir "$path"; echo old >"$path/0"; echo old >"$path/1" ;;
		small | large | template | lineinfile | validate) (umask 077; echo old >"$path") ;;
		esac
	done
}
require_tty() { echo 'Defaults requiretty' >/etc/sudoers.d/tty; }
forget_agent() { rm -rf /var/cache/shevek; }

# manifest: a line for each managed file. All backups go by one name.
manifest() {
	(cd /dev/shm/kills && find . -type f -printf '%p %m %u\n' -o -type l -print && find . -type f -exec sha1sum {} +) |
		sed -E 's/\.[0-9]+\.[-0-9@:]+~/.backup/' | sort -u
}

# Each of these prints process ids.
servers() { pgrep '^sshd'; }
connections() { pgrep '^sshd-(session|auth)'; }
sudos() { pgrep -x sudo; }
# Agents, and the shells that serve requests but not their subshells.
sessions() {
	pgrep -f '^/var/cache/shevek/agent-'
	for pid in $(pgrep -xf '/bin/sh -s with-cleaner'); do
		grep -qas '^/bin/sh.-s.with-cleaner' "/proc/$(ps -o ppid:1= "$pid")/cmdline" || echo "$pid"
	done
}
uploads() { pgrep -u root -f '^/bin/sh -c .*upload\.'; }

# strays: every process but the container's own, this shell's, and sshd's for a connection that is kept.
strays() {
	ps -eo pid=,ppid=,args= | while read -r pid parent args; do
		case $pid:$parent:$args in
		1:* | $$:* | *:$$:* | *'/usr/sbin/sshd -D'* | *:'sshd-session: '*) ;;
		*) echo "$pid $args" ;;
		esac
	done
	[ -n "$(ss -Hltn 'sport = 22')" ] || echo 'sshd does not listen'
}

# litter AGENT_SIZE: what has appeared outside the managed folder, but for whole agents
# and the part that an upload resumes from.
litter() {
	find /tmp /var/tmp /var/cache /root /home -mindepth 1 -newer /usr/local/bin/hold \
		! \( -type d ! -name '*shevek-*' \) ! \( -path '/var/cache/shevek/agent-*' -size "$1c" \) ! -path '/var/cache/shevek/part-*'
}

# leaks -e SECRET...: files outside the managed folder that hold one.
leaks() { grep -rlsF -D skip --exclude='agent-*' --exclude-dir=kills "$@" /tmp /var/tmp /root /home /run /var/log /dev/shm; }
