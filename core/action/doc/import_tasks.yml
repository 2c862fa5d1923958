module: import_tasks
short_description: Put a file's tasks here when the playbook is loaded
options:
  file: {description: "The file of tasks, which may also be given as free-form text.", type: str}
