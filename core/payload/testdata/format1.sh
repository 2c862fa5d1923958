#!/bin/sh
# Shevek payload, format 1
# One module call. To repeat it, run this file with sh, as the user that the task ran as.
# Its arguments are at the end, and may be edited.
:
command -v shevek >/dev/null && exec shevek payload run "$0"
echo "$0: this user has no Shevek agent here, and shevek is not on the PATH" >&2
exit 127
: <<'SHEVEK_CALL'
{
  "module": "ansible.legacy.copy",
  "args": {
    "dest": "/tmp/out",
    "mode": "0600"
  },
  "environment": [
    "A=b"
  ],
  "check": false,
  "diff": false,
  "verbosity": 3,
  "remote_tmp": "~/.ansible/tmp",
  "python": "",
  "no_log": false,
  "vaulted": [],
  "source": {
    "size": 5,
    "sha1": "aaf4c61ddcc5e8a2dabede0f3b482cd9aea9434d",
    "name": "",
    "label": "",
    "path": "/home/ops/.ansible/tmp/ansible-tmp-1798212039.214779-12357-29262287012779/.source"
  }
}
SHEVEK_CALL
