module: service
short_description: Control an init script where no service manager runs
options:
  name:
    description: The script in /etc/init.d.
    type: str
    required: true
  state:
    description: started and stopped act only if need be. restarted and reloaded always act.
    type: str
    choices: [started, stopped, reloaded, restarted]
  arguments:
    description: More words for the script.
    type: str
    default: ""
    aliases: [args]
  sleep:
    description: Seconds between the stop and the start of a restart.
    type: int
  runlevel:
    description: The OpenRC run level that enabled is about.
    type: str
    default: default
extends_documentation_fragment: [init]
required_one_of: [[state, enabled]]
