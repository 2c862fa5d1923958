options:
  name:
    description: The unit. Required with state, enabled and masked.
    type: str
    aliases: [service, unit]
  state:
    description: started and stopped act only if need be. restarted and reloaded always act.
    type: str
    choices: [reloaded, restarted, started, stopped]
  enabled:
    description: Whether the unit starts at boot.
    type: bool
  force:
    description: Pass --force, to replace links that are in the way.
    type: bool
  masked:
    description: Whether the unit is barred from starting.
    type: bool
  daemon_reload:
    description: Have systemd read its unit files again first.
    type: bool
    default: false
    aliases: [daemon-reload]
  daemon_reexec:
    description: Have systemd start itself afresh first.
    type: bool
    default: false
    aliases: [daemon-reexec]
  scope:
    description: Whose units these are.
    type: str
    default: system
    choices: [system, user, global]
  no_block:
    description: Do not wait for the unit to reach its state.
    type: bool
    default: false
