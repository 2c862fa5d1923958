module: apk
short_description: Install or remove Alpine packages
options:
  name:
    description: The packages.
    type: list
    elements: str
  state:
    description: What to do with them. installed means present, and removed means absent.
    type: str
    default: present
    choices: [present, installed, absent, removed, latest]
  update_cache:
    description: Update the indexes first.
    type: bool
    default: false
  upgrade:
    description: Upgrade every package.
    type: bool
    default: false
  available:
    description: With upgrade, also replace packages that no repository has any more.
    type: bool
    default: false
  repository:
    description: Repositories to use instead of the node's.
    type: list
    elements: str
  no_cache:
    description: Use no local cache.
    type: bool
    default: false
  world:
    description: The file that lists the packages that were asked for.
    type: str
    default: /etc/apk/world
required_one_of: [[name, update_cache, upgrade]]
mutually_exclusive: [[name, upgrade]]
