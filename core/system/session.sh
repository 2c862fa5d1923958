# The functions of a Shell that answer nothing. Lines that start with # are not sent.

# _log FACILITY.SEVERITY TAG TEXT SOCKET keeps the text off the command line. BusyBox's logger
# knows no socket and no size.
_log() {
	[ -S "$4" ] || return 0
	printf '%s\n' "$3" | logger -u "$4" --size 8192 -p "$1" -t "$2" ||
		{ [ "$4" = /dev/log ] && printf '%s\n' "$3" | logger -p "$1" -t "$2"; }
} >/dev/null 2>&1

# $_me is this shell as a note's owner: see notes.go.
_owner() { [ $# -ge 20 ] && _me=$$-${20}; }
_me=
[ -z "$_proc" ] || { read -r _a </proc/self/stat; _owner ${_a##*) }; }

# _note NOTES PREFIX, _unnote NOTES NAME, _lend NOTES OWNER
_note() {
	case $2 in /*) _a=$2 ;; *) _a=$PWD/$2 ;; esac
	[ -z "$_me" ] || ln -sn "$_a" "$1$_me-${2##*/}" 2>/dev/null
}
_unnote() { [ -z "$_me" ] || rm -f "$1$_me-$2" 2>/dev/null; }
_lend() {
	for _a in "$1$_me"-*; do
		[ -h "$_a" ] && mv "$_a" "$1$2${_a#"$1$_me"}" 2>/dev/null
	done
}
