module: dnf
short_description: Install, upgrade or remove packages with dnf
description:
  - Also known as yum.
options:
  use_backend:
    description: Whether dnf or dnf5 does the work. auto and yum take the node's dnf.
    type: str
    default: auto
    choices: [auto, dnf, yum, yum4, dnf4, dnf5]
extends_documentation_fragment: [dnf]
mutually_exclusive: [[name, list], [best, nobest]]
