module: validate_argument_spec
short_description: Check variables against an argument spec
options:
  argument_spec:
    description: A mapping of names to options, as in a role's meta/argument_specs.yml.
    type: dict
    required: true
  provided_arguments:
    description: Values to check beside the host's variables of those names.
    type: dict
