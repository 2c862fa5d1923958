module: modprobe
short_description: Load or unload a kernel module
options:
  name:
    description: The module.
    type: str
    required: true
  state:
    description: Whether it is loaded.
    type: str
    default: present
    choices: [absent, present]
  params:
    description: Its parameters.
    type: str
    default: ""
  persistent:
    description: Whether /etc/modules-load.d and /etc/modprobe.d have it. disabled leaves those alone.
    type: str
    default: disabled
    choices: [disabled, present, absent]
