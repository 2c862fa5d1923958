module: sysctl
short_description: Keep a kernel setting in a file, and apply it
options:
  name:
    description: The setting, such as net.ipv4.ip_forward.
    type: str
    required: true
    aliases: [key]
  value:
    description: Its value. A boolean is written as 1 or 0.
    type: str
    aliases: [val]
  state:
    description: Whether the file has it.
    type: str
    default: present
    choices: [present, absent]
  sysctl_file:
    description: The file.
    type: path
    default: /etc/sysctl.conf
  reload:
    description: Load the file with sysctl -p if it changed, or if the kernel has another value.
    type: bool
    default: true
  sysctl_set:
    description: Also set the value in the kernel.
    type: bool
    default: false
  ignoreerrors:
    description: Let unknown settings pass.
    type: bool
    default: false
required_if: [[state, present, [value]]]
