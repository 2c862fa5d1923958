module: systemd_service
short_description: Control a systemd unit
extends_documentation_fragment: [systemd]
required_one_of: [[state, enabled, masked, daemon_reload, daemon_reexec]]
