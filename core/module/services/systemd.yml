module: systemd
short_description: Control a systemd unit
description:
  - The older name of systemd_service.
extends_documentation_fragment: [systemd]
required_one_of: [[state, enabled, masked, daemon_reload, daemon_reexec]]
