module: raw
short_description: Run a command line with nothing but the node's login shell
description: The line is free-form text. Over SSH it has a terminal. The task is skipped in check mode.
options:
  executable: {description: The shell that reads the line., type: str}
