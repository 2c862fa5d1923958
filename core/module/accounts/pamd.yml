module: pamd
short_description: Change a rule of a PAM service
options:
  name:
    description: The service.
    type: str
    required: true
  path:
    description: The folder of its file.
    type: path
    default: /etc/pam.d
  type:
    description: The type of the rule to find.
    type: str
    required: true
    choices: [account, "-account", auth, "-auth", password, "-password", session, "-session"]
  control:
    description: The control of the rule to find.
    type: str
    required: true
  module_path:
    description: The module of the rule to find.
    type: str
    required: true
  state:
    description: Change the rule, remove it, add a new one before or after it, or add or remove arguments.
    type: str
    default: updated
    choices: [absent, after, args_absent, args_present, before, updated]
  new_type:
    description: The type that the rule, or the new rule, gets.
    type: str
    choices: [account, "-account", auth, "-auth", password, "-password", session, "-session"]
  new_control:
    description: The control that the rule, or the new rule, gets.
    type: str
  new_module_path:
    description: The module that the rule, or the new rule, gets.
    type: str
  module_arguments:
    description: The arguments to set, add or remove.
    type: list
    elements: str
  backup:
    description: Keep a copy of the old file.
    type: bool
    default: false
required_if:
  - [state, args_present, [module_arguments]]
  - [state, args_absent, [module_arguments]]
  - [state, before, [new_control, new_type, new_module_path]]
  - [state, after, [new_control, new_type, new_module_path]]
