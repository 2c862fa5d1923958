module: dnf
short_description: Install, upgrade or remove packages with dnf
description:
  - Also known as yum. On a node that has no dnf, it drives yum 3.
options:
  use_backend:
    description: Whether dnf or dnf5 does the work. auto and yum take the node's dnf, or else its yum.
    type: str
    default: auto
    choices: [auto, dnf, yum, yum4, dnf4, dnf5]
extends_documentation_fragment: [dnf]
mutually_exclusive: [[name, list], [best, nobest]]
