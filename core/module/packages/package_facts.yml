module: package_facts
short_description: List the installed packages in a fact
description:
  - The fact is packages, and maps each name to a list of its installed versions.
options:
  manager:
    description: The package managers to ask, among apt, rpm, apk and pacman, or auto for any that the node has. dnf, dnf5, yum and zypper mean rpm.
    type: list
    elements: str
    default: [auto]
  strategy:
    description: Stop at the first manager that has packages, or ask all.
    type: str
    default: first
    choices: [first, all]
