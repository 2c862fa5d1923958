module: seboolean
short_description: Set a boolean of the SELinux policy
options:
  name:
    description: The boolean.
    type: str
    required: true
  state:
    description: Its value.
    type: bool
    required: true
  persistent:
    description: Keep the value after a reboot.
    type: bool
    default: false
  ignore_selinux_state:
    description: Do not fail where SELinux is disabled, as in a chroot. Only the stored policy can change there.
    type: bool
    default: false
