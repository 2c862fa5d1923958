# Sets $_sum to a digest of all that this shell has inherited, and $_machine to the name of its kernel and
# process namespace. Both are empty without /proc. $_dir says whether its working folder can be read.
# Lines that start with # are not sent, and the rest are joined into one.
_sum=; _machine=; _dir=;
[ -r "$PWD" ] || _dir=unreadable;
if [ -r /proc/self/status ]; then
	_ids=$(stat -L -c %d.%i . / /proc/self/ns/mnt /proc/self/ns/pid);
	read -r _machine </proc/sys/kernel/random/boot_id && _machine=$_machine.${_ids##*.};
	_sum=$({
		# These differ from one command to the next.
		unset SUDO_COMMAND SUDO_TTY SSH_TTY _;
		export -p; umask; ulimit -Sa; ulimit -Ha; pwd -P; echo "$_ids $_dir";
		while read -r _a _b; do
			case $_a in [UG]id: | Groups: | Cap* | NoNewPrivs: | Seccomp: | Cpus_allowed: | SigIgn:) echo "$_a$_b";; esac;
		done </proc/self/status;
		# Niceness, real-time priority and scheduling policy.
		read -r _a </proc/self/stat; set -- ${_a##*") "}; echo "${17} ${38} ${39}";
		for _a in cgroup attr/current oom_score_adj loginuid; do
			while read -r _b; do echo "$_b"; done </proc/self/$_a; echo "$_b";
		done;
	} | sha256sum);
	_sum=${_sum%% *};
fi 2>/dev/null;
