module: group
short_description: Add, change or remove a group
options:
  name:
    description: The group.
    type: str
    required: true
  state:
    description: Whether the group exists.
    type: str
    default: present
    choices: [absent, present]
  gid:
    description: Its id.
    type: int
  force:
    description: Remove it even if it is a user's primary group.
    type: bool
    default: false
  system:
    description: Create it as a system group.
    type: bool
    default: false
  local:
    description: Look only in /etc/group, and use libuser's lgroupadd and its like.
    type: bool
    default: false
  non_unique:
    description: Allow an id that another group has.
    type: bool
    default: false
  gid_min:
    description: The lowest id to choose for a new group. Not with local.
    type: int
  gid_max:
    description: The highest id to choose for a new group. Not with local.
    type: int
required_if: [[non_unique, true, [gid]]]
