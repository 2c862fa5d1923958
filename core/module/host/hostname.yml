module: hostname
short_description: Set the host name
description:
  - It does not change /etc/hosts.
options:
  name:
    description: The name.
    type: str
    required: true
  use:
    description: Where the name is kept, if the distribution's way does not suit. Those of BSD, macOS and Solaris are refused.
    type: str
    choices: [alpine, debian, freebsd, generic, macos, macosx, darwin, openbsd, openrc, redhat, sles, solaris, systemd]
