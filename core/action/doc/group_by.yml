module: group_by
short_description: Put this host in a group for the rest of the run
options:
  key:
    description: The group's name. Spaces become dashes.
    required: true
  parents:
    description: The groups that it goes in.
    type: list
    default: [all]
