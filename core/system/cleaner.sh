# The cleaner's functions. Its input is a pipe from a session, which ends however
# the session does. Lines that start with # are not sent.
trap '' HUP INT TERM PIPE
_top=0 _s0= _ended=

# _keep SLOT SCRIPT: an empty script frees the slot.
_keep() { eval "_s$1=\$2"; [ "$1" -le "$_top" ] || _top=$1; }
_do() { eval "_a=\$_s$1 _s$1="; eval "$_a"; }
_cancel() { _top=0; }

# The subshells around a shell's command hold the pipe until the command is over.
# So it has slot 0, which is run as soon as _end says that the shell has gone.
_command() { _s0=${1:+"kill -HUP -$1 || kill -HUP $1"}; [ -z "$_ended" ] || _do 0; }
_end() { _ended=1; _do 0; }

trap '_do 0; while [ "$_top" -gt 0 ]; do _do "$_top"; _top=$((_top - 1)); done' EXIT
