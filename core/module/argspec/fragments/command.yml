options:
  _raw_params:
    description: The command, written straight after the module's name.
    type: str
  cmd:
    description: The command, as an option.
    type: str
  argv:
    description: The command as a list of words, which need no quoting.
    type: list
    elements: str
  _uses_shell:
    description: Internal. Gives the command to a shell.
    type: bool
    default: false
  chdir:
    description: The folder to run in. creates and removes are relative to it.
    type: path
  creates:
    description: A path or pattern. The command is skipped if something matches.
    type: path
  removes:
    description: A path or pattern. The command is skipped unless something matches.
    type: path
  stdin:
    description: Text for the command's standard input.
    type: str
  stdin_add_newline:
    description: End stdin with a newline.
    type: bool
    default: true
  strip_empty_ends:
    description: Drop the newlines at the end of stdout and stderr.
    type: bool
    default: true
