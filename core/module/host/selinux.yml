module: selinux
short_description: Set the mode and policy of SELinux
description:
  - Enabling or disabling it takes a reboot, which the result's reboot_required tells of.
options:
  state:
    description: The mode.
    type: str
    required: true
    choices: [enforcing, permissive, disabled]
  policy:
    description: The policy, such as targeted. Required unless state is disabled.
    type: str
  configfile:
    description: SELinux's configuration file.
    type: str
    default: /etc/selinux/config
    aliases: [conf, file]
  update_kernel_param:
    description: Also add selinux=0 to the kernel's arguments, or take it away, with grubby.
    type: bool
    default: false
