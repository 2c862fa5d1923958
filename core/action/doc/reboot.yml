module: reboot
short_description: Restart the node, and wait for it to come back
options:
  msg:
    description: What logged-in users are told.
    type: str
    default: Reboot initiated by Ansible
  pre_reboot_delay:
    description: The seconds before it goes down, rounded down to whole minutes.
    type: int
    default: 0
  post_reboot_delay:
    description: The seconds to wait before looking for it again.
    type: int
    default: 0
  reboot_timeout:
    description: The most seconds to wait for a new boot, and then for test_command.
    type: int
    default: 600
    aliases: [reboot_timeout_sec]
  connect_timeout:
    description: The most seconds for each try.
    type: int
    aliases: [connect_timeout_sec]
  test_command:
    description: What must succeed before the node counts as ready.
    type: str
    default: whoami
  boot_time_command:
    description: What prints a different text after each boot.
    type: str
    default: cat /proc/sys/kernel/random/boot_id
  reboot_command:
    description: The command to use instead of shutdown, with its arguments.
    type: str
  search_paths:
    description: The only folders in which the command is looked for.
    type: list
    elements: str
    default: [/sbin, /bin, /usr/sbin, /usr/bin, /usr/local/sbin]
