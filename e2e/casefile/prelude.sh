umask 022
# try COMMAND...: runs it and prints its exit status.
try() { "$@"; echo "status $?"; }
# statuses: keeps the headings, each host's status and the recap, without the results.
statuses() { grep -E '^(PLAY|TASK|RUNNING|NO MORE|ok:|changed:|skipping:|fatal:|failed:|included:|\.\.\.ignoring|status |\S+ +: ok=)' | sed -E -e 's/ => \{.*//' -e 's/ \*+$//'; }
# outcomes: drops the [ERROR] explanations, where Shevek says more than Ansible, and keeps the results.
outcomes() { awk '/^\[ERROR\]/ { hide = 1 } /^(fatal:|failed:|TASK|PLAY|status |[^ ]+ \| )/ { hide = 0 } !hide'; }
# play FILE [FLAG...]: runs a playbook on this machine with -v and --diff, and keeps the results and diffs.
play() { ansible-playbook -i localhost, -c local -v --diff "$@" | outcomes | grep -vE '^(TASK|PLAY|No config|\.\.\.ignoring|$)'; }
