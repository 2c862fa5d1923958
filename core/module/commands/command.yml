module: command
short_description: Run a program, without a shell
description:
  - Pipes, redirections and wildcards have no meaning here; the shell module has them.
  - Check mode skips the task, unless creates or removes tells whether it would run.
options:
  expand_argument_vars:
    description: Replace $NAME and a leading ~ in each word. An unknown name stays as it is.
    type: bool
    default: true
  executable:
    description: Has no effect, and draws a warning. It is an option of the shell module.
    type: str
extends_documentation_fragment: [command]
mutually_exclusive: [[_raw_params, cmd, argv]]
required_one_of: [[_raw_params, cmd, argv]]
