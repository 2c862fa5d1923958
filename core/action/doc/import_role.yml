module: import_role
short_description: Put a role's tasks here when the playbook is loaded
options:
  name: {description: The role., type: str, required: true}
  tasks_from: {description: The file in its tasks folder., type: str, default: main}
  vars_from: {description: The file in its vars folder., type: str, default: main}
  defaults_from: {description: The file in its defaults folder., type: str, default: main}
  handlers_from: {description: The file in its handlers folder., type: str, default: main}
  allow_duplicates: {description: Run it even if it has run with the same parameters., type: bool, default: true}
  public: {description: Let the rest of the play see its variables and defaults., type: bool, default: true}
  rolespec_validate: {description: Check its variables against its argument spec., type: bool, default: true}
