module: package
short_description: Manage packages with the node's own package manager
description:
  - Every option but use goes to the manager's module. apt, apk, dnf, dnf5, yum, pacman and zypper are built in.
options:
  name:
    description: The package, or a list of them.
    type: raw
  state:
    description: present, absent, or whatever else the manager's module takes.
    type: str
  use:
    description: The module to use, or auto to go by the node.
    type: str
    default: auto
passes_other_options: true
