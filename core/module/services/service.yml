module: service
short_description: Control a service with the node's own service manager
description:
  - Every option but use goes to systemd_service, to sysvinit, or to plain init script handling where the first process is no service manager.
options:
  name:
    description: The service.
    type: str
  state:
    description: started and stopped act only if need be. restarted and reloaded always act.
    type: str
  enabled:
    description: Whether the service starts at boot.
    type: bool
  pattern:
    description: Text in the output of ps that shows the service to be running, for a script with no status. Not for systemd.
    type: str
  arguments:
    description: More words for the init script. Not for systemd.
    type: str
    aliases: [args]
  sleep:
    description: Seconds between the stop and the start of a restart. Not for systemd.
    type: int
  runlevel:
    description: The OpenRC run level that enabled is about.
    type: str
  use:
    description: systemd, sysvinit, service, or auto to go by the node.
    type: str
    default: auto
passes_other_options: true
