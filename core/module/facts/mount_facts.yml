module: mount_facts
short_description: List mounts in a fact
description:
  - The fact is mount_points, and has the first definition of each.
options:
  sources:
    description: Files to read, or mount for the output of mount_binary. dynamic means /etc/mtab and /proc/mounts, static means /etc/fstab, and all, the default, means both.
    type: list
    elements: str
  devices:
    description: Wildcard patterns, one of which the device must match.
    type: list
    elements: str
  fstypes:
    description: Wildcard patterns, one of which the type must match.
    type: list
    elements: str
  mount_binary:
    description: The program that lists mounts, if no dynamic file does. null for none.
    type: raw
    default: mount
  timeout:
    description: The most seconds to wait for each mount's size.
    type: float
  on_timeout:
    description: What to do when that runs out.
    type: str
    default: error
    choices: [error, warn, ignore]
  include_aggregate_mounts:
    description: Also give aggregate_mounts, which has every definition. If it is unset, a repeated one brings a warning.
    type: bool
