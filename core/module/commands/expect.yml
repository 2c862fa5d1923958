module: expect
short_description: Run a command on a terminal, and answer its prompts
options:
  command: {description: The command. No shell reads it., type: str, required: true}
  responses: {description: "Regular expressions of prompts, each with its answer or a list of answers to give in turn.", type: dict, required: true}
  chdir: {description: The folder to run in., type: path}
  creates: {description: Do nothing if this path exists., type: path}
  removes: {description: Do nothing unless this path exists., type: path}
  timeout: {description: "Seconds to wait for each prompt and for the end, or null for no limit.", type: raw, default: 30}
  echo: {description: Let the terminal show the answers., type: bool, default: false}
