module: include_role
short_description: Load a role when the task is reached, and run it
options:
  apply: {description: Keywords for the role's tasks., type: dict}
  public: {description: Let later tasks see its variables and defaults., type: bool, default: false}
  rescuable: {description: "If the role or its file is missing, fail the hosts and not the whole run.", type: bool, default: true}
borrows:
  import_role: [name, tasks_from, vars_from, defaults_from, handlers_from, allow_duplicates, rolespec_validate]
