module: include_tasks
short_description: Load a file's tasks when the task is reached, and run them
options:
  file: {description: "The file of tasks, which may also be given as free-form text.", type: str}
  apply: {description: Keywords for the included tasks., type: dict}
