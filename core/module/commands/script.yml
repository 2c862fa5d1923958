module: script
short_description: Send a script from the controller to a node, and run it
description: Over SSH it runs on a terminal, as raw does, so its errors are in stdout and its lines end in CR LF.
options:
  _raw_params: {description: "The script and its arguments, given as free-form text.", type: str}
  cmd: {description: "The script's path on the controller, and arguments for the node's shell to read.", type: str}
  creates: {description: Skip the task if this path exists., type: str}
  removes: {description: Skip the task unless this path exists., type: str}
  chdir: {description: The absolute path of the folder to run in., type: str}
  executable: {description: A command to run the script with., type: str}
required_one_of:
  - [_raw_params, cmd]
mutually_exclusive:
  - [_raw_params, cmd]
