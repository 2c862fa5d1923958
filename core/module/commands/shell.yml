module: shell
short_description: Run a script in a shell
description:
  - Check mode skips the task, unless creates or removes tells whether it would run.
options:
  executable:
    description: The shell to use instead of /bin/sh.
    type: path
  expand_argument_vars:
    description: Refused, because the shell does the expanding.
    type: bool
extends_documentation_fragment: [command]
mutually_exclusive: [[_raw_params, cmd, argv]]
required_one_of: [[_raw_params, cmd, argv]]
