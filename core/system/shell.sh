# The functions that Shell defines before its first request. Lines that start
# with # are not sent. $_m is the mark: see stream.go for the form of a record.
# Every name starts with _ to keep clear of the exported ones.

# _tell LINE: give the cleaner a line to run. No program that _exec starts can.
if [ "$1" = with-cleaner ]; then
	_tell() { printf '%s\n' "$1" >&3; }
	_exec() { exec "$@" 3>&-; }
else
	_tell() { :; }
	_exec() { exec "$@"; }
fi

# _r TAG [FIELD...]: end a record.
_r() { printf '%s%s\n' "$_m" "$*"; }
# _t TAG TEXT: a record that holds TEXT.
_t() { printf '%s%s%s\n' "$2" "$_m" "$1"; }
_exists() { [ -e "$1" ] || [ -h "$1" ]; }

_stat() { LC_ALL=C TZ=UTC0 stat -c '%f %u %g %s %i %d %h %b %o %t %T|%x|%y|%z|%U|%G' "$@"; }
# _real PATH follows broken links itself: BusyBox would start from the working folder.
_real() {
	_b=$1 _c=0
	while [ -h "$_b" ] && [ ! -e "$_b" ] && [ $((_c += 1)) -le 40 ]; do
		_a=$(readlink "$_b"; echo .); _a=${_a%??}
		case $_a in /*) _b=$_a ;; *) _b=${_b%/*}/$_a ;; esac
	done
	readlink -f "$_b"; _r real $?
}
# _context TAG [-L] PATH: its SELinux context, where there are such.
_context() {
	[ -e /sys/fs/selinux/enforce ] && [ -e /etc/selinux/config ] || return 0
	_a=$1; shift
	stat -c %C "$@" 2>/dev/null; _r "$_a"
}
# _infos PATH...: one stat for many, if they are all there. _path then runs none until $_told is cleared.
_told=
_infos() { _o=$(_stat "$@" 2>/dev/null) && { _told=1; _t infos "$_o"; }; }
# _path PATH: fails if nothing is there.
_path() {
	if [ -z "$_told" ]; then
		_stat "$1" || { _r missing; return 1; }
		_r info
	fi
	_context context "$1"
	[ -h "$1" ] || return 0
	readlink "$1"; _r link $?
	_real "$1"
	[ -e "$1" ] && { _stat -L "$1"; _r target $?; _context target-context -L "$1"; }
	return 0
}
# _file TAG PATH COMMAND...: what COMMAND prints of a regular file.
_file() {
	[ -f "$2" ] || return 0
	_a=$1 _b=$2; shift 2
	LC_ALL=C "$@" "$_b"; _r "$_a" $?
}
# _within SIZE PATH
_within() { [ -f "$2" ] && [ "$(stat -L -c %s "$2")" -le "$1" ]; } 2>/dev/null
# _blocks SIZE SKIP COUNT PATH: head says why a file cannot be read; dd says too much.
_blocks() { head -c 1 "$4" >/dev/null && dd "if=$4" "bs=$1" "skip=$2" "count=$3" 2>/dev/null; }
_list() {
	[ -d "$1" ] || return 0
	[ -r "$1" ] || { printf 'Permission denied'; _r name 1; return; }
	for _a in "$1"/* "$1"/.[!.]* "$1"/..?*; do _exists "$_a" && _t name "${_a##*/}"; done
}
_access() {
	_a=
	[ -r "$1" ] && _a=r
	[ -w "$1" ] && _a=${_a}w
	[ -x "$1" ] && _a=${_a}x
	_t access "$_a"
}
_space() { stat -f -c '%s %S %b %a %c %d' "$1"; _r space $?; }

_glob() { for _a; do _exists "$_a" && _t match "$_a"; done; }
_any() {
	for _a; do
		case $_a in */. | */..) [ $# = 1 ] || continue ;; esac
		_exists "$_a" && return 0
	done
	return 1
}
_texts() {
	for _a; do
		[ -f "$_a" ] && [ -r "$_a" ] || continue
		_t match "$_a"
		_b=
		{ while IFS= read -r _b; do printf '%s\n' "$_b"; done <"$_a"; } 2>/dev/null
		_t text "$_b"
	done
}

# _find NAME SEARCH: sets $_p to the program, or fails with an errno in $_e.
_try() {
	[ -e "$1" ] || return 1
	_e=13 _p=$1
	[ -f "$1" ] && [ -x "$1" ]
}
_find() {
	_e=2 _b=$2:
	case $1 in */*) _try "$1"; return $? ;; esac
	while [ -n "$_b" ]; do
		_a=${_b%%:*} _b=${_b#*:}
		_try "${_a:-.}/$1" && return 0
	done
	return 1
}
# _entry DATABASE KEY
_entry() {
	if _find getent "$PATH"; then getent "$1" "$2" 2>/dev/null; _r entry $?
	else cat "/etc/$1"; _r entries "$2"; fi
}
_process() { env -0; _r env; pwd -P; _r dir; umask; _r umask; }
_host() {
	uname -snrm; uname -v; date '+%s %N %z %Z'; id -g
	_c=$(id -u); _t host "$_c"
	_entry passwd "$_c"
}

# _cd DIR: not every shell has -P, or says why it failed.
# The command gets the variables as they were, as it does from the OS.
_cd() {
	_a=$PWD _b=${OLDPWD-}
	{ cd -P "$1" || cd "$1"; } 2>/dev/null || { _stat -L "$1/."; _r chdir; return 1; }
	[ -n "$_proc" ] || return 0
	PWD=$_a OLDPWD=$_b
	[ -n "$_b" ] || unset OLDPWD
}
# _program NAME SEARCH MORE [CHECK]: sets $_p to what exec is to be given. A name found
# on the PATH stays a name, because programs put it in their messages.
_program() {
	_find "$1" "$2" && ${4:-:} && { _p=$1; return 0; }
	[ -n "$3" ] && _find "$1" "$3" && ${4:-:} && return 0
	_r exec "$_e"; return 1
}
# _loadable fails with an errno in $_e where the kernel would refuse $_p. A shell would run it as a script.
_loadable() {
	[ -r "$_p" ] || return 0
	_a= _e=8
	IFS= read -r _a <"$_p"
	case $_a in
	'#!'*) _a=${_a#??}; _a=${_a#"${_a%%[! 	]*}"}; _a=${_a%%[ 	]*} ;;
	?ELF* | ?SIM* | MZ* | PK*) return 0 ;;
	*) return 1 ;;
	esac
	[ -n "$_a" ] || return 1
	_e=2; [ -e "$_a" ] || return 1
	_e=13; [ -f "$_a" ] && [ -x "$_a" ]
}

# A command is given as a function, _job, that sets its environment and execs it.
# _probe lets standard error through, and holds standard output until the end,
# when a dot and the exit status follow it.
_probe() {
	_o=$( (_job); printf '.%s' $?)
	_r stderr; _t stdout "$_o"
}

# _relay NAME copies a pipe, having said which process to end if a daemon keeps
# the pipe open.
_relay() {
	if [ -n "$_proc" ]; then read -r _a _b </proc/self/stat
	else _a=$(exec sh -c 'echo $PPID'); fi
	_r "$1" "$_a" >&2
	exec cat
}
_proc=
{ read -r _a _b </proc/self/stat; } 2>/dev/null && [ "$_a" = $$ ] && _proc=1
# _launchers finds what can give a command a session of its own, and undo a shell's
# ignoring of SIGINT and SIGQUIT in the background, which not every trap can. $_restored
# has those two unless the login ignores them, and the two that Ansible always restores.
_launchers() {
	_setsid=
	_find setsid "$PATH" && _setsid=$_p
	[ -n "$_tried" ] && return
	_tried=1 _signals=
	_find env "$PATH" && "$_p" --default-signal=INT true >/dev/null 2>&1 && _signals=$_p
	_restored=PIPE,XFSZ
	_a=$(grep '^SigIgn:' /proc/self/status 2>/dev/null)
	case $_a in *[2367abef]) ;; *) _restored=$_restored,INT ;; esac
	case $_a in *[4567cdef]) ;; *) _restored=$_restored,QUIT ;; esac
}
_tried= _timed=
# _run LIMIT [HANGS_UP] gives the command two pipes. Standard error goes through as it
# is, and LIMIT bytes of standard output join it as records of base64, each small
# enough for one write. The rest is dropped.
_run() {
	[ -n "$2" ] || trap '' HUP 2>/dev/null
	{
		{
			if [ -n "$_proc" ]; then _foreground "$2"; else _background "$2"; fi
		} | {
			for _l in $(_relay inner | { head -c "$1"; exec cat >/dev/null; } | base64); do _r base64 "$_l"; done
			_r closed
		}
	} 2>&1 | if [ -n "$2" ]; then _relay outer; else _relay_or_drain; fi
}
_start() { trap - HUP INT QUIT 2>/dev/null; _job; }
_started() { _tell "_command ${2:+$1}"; _r pid "$1" >&2; }
_exited() { _tell _command; [ -z "$_timed" ] || _clock stopped >&2; _r exit "$@" >&2; }
_clock() { _r "$1" "$(_date 2>/dev/null)"; }
# A shell has one status for a signal and for an exit with 128 more. But of a command in the
# foreground it also remarks on the signal, unless that is SIGINT or SIGPIPE.
_foreground() {
	{
		{
			_input 2>/dev/null | { exec >&5 2>&6 5>&- 6>&-; read -r _a _b </proc/self/stat; _started "$_a" "$1"; _start; }
			echo ".$?"
		} 2>&1 | {
			_b=
			while read -r _a; do
				case $_a in .*) _exited "${_a#.}" $_b; break ;; *) _b=signal ;; esac
			done
		}
	} 5>&1 6>&2
}
_background() {
	_input 2>/dev/null | _start &
	_started $! "$1"
	wait $! 2>/dev/null
	_exited $?
}
# A command that must finish gets no SIGPIPE once the stream is lost. If a record can
# still be written, the relay was ended on purpose.
_relay_or_drain() { (_relay outer) || (_r ended) || cat >/dev/null; }

# _w INDEX STATUS: after a change. $_f stops the changes that follow a failure.
_w() { [ "$2" = 0 ] || { _f=1; _r failed "$1"; }; }
_absent() { _exists "$1" || return 0; printf 'File exists'; return 1; }
# _sync [-f] PATH: not every node or file system can.
_sync() { sync "$@" 2>/dev/null || :; }
# _like FROM TO: without the ACL, the mode's bits for its mask would go to the group.
_like() {
	{
		cp --attributes-only --preserve=all --no-preserve=timestamps,ownership,links "$1" "$2" ||
			{ _a=$(getfacl -cnp "$1") && printf '%s\n' "$_a" | setfacl --set-file=- "$2"; } ||
			! _inherits "$2.acl"
	} 2>/dev/null && return
	printf 'its folder has a default ACL, which would open it to others. Install getfacl and setfacl on the node.'
	return 1
}
# _inherits PATH: whether a file made there gets a default ACL, which shows in a mode that
# the umask forbids. A file system that makes its modes up keeps them after chmod too.
_inherits() {
	(umask 777; set -C; true >"$1") || return
	_a=$(stat -c %a "$1")
	[ "$_a" != 0 ] && chmod 0 "$1" && [ "$(stat -c %a "$1")" = 0 ]
	_b=$?; rm -f "$1"; return $_b
}
# BusyBox's mv takes a link to a folder for a folder even with -T, but not when it has
# worked out the name itself.
_rename_over_link() {
	_a=$1.d/${2##*/}
	mkdir "$1.d" || return
	mv "$1" "$_a" && mv -f "$_a" "${2%/*}/"
	_b=$?; rm -rf "$1.d"; return $_b
}
_rename() {
	if [ ! -d "$2" ]; then mv -f "$1" "$2"
	elif [ -h "$2" ]; then mv -f -T "$1" "$2" 2>/dev/null || _rename_over_link "$1" "$2"
	else printf 'Is a directory'; return 1; fi
}
