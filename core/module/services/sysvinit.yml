module: sysvinit
short_description: Control a service that has an init script
options:
  name:
    description: The script in /etc/init.d.
    type: str
    required: true
    aliases: [service]
  state:
    description: started and stopped act only if need be. restarted and reloaded always act.
    type: str
    choices: [started, stopped, restarted, reloaded]
  arguments:
    description: More words for the script.
    type: str
    aliases: [args]
  sleep:
    description: Seconds between the stop and the start of a restart.
    type: int
    default: 1
  runlevels:
    description: The run levels that enabled is about, instead of the script's own.
    type: list
    elements: str
  daemonize:
    description: Makes no difference, because every script runs in a session of its own and is not held up by its daemon.
    type: bool
    default: false
extends_documentation_fragment: [init]
required_one_of: [[state, enabled]]
