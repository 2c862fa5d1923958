module: pacman
short_description: Install, upgrade or remove packages with pacman
options:
  name:
    description: The packages. Each is a name, a group, something that a package provides, or the path or URL of a package file.
    type: list
    elements: str
    aliases: [pkg, package]
  state:
    description: What to do with them. installed means present, and removed means absent.
    type: str
    default: present
    choices: [present, installed, latest, absent, removed]
  update_cache: {description: Refresh the lists of packages first., type: bool}
  upgrade: {description: Upgrade every package., type: bool}
  force: {description: "Remove a package that others need, and refresh lists that seem up to date.", type: bool, default: false}
  remove_nosave: {description: Keep no copy of the changed configuration files of a removed package., type: bool, default: false}
  reason:
    description: What to note as the reason that the packages are installed.
    type: str
    choices: [explicit, dependency]
  reason_for:
    description: Whether reason is only for the packages that the task adds.
    type: str
    default: new
    choices: [new, all]
  executable: {description: "pacman, or a program that takes its options.", type: str, default: pacman}
  config: {description: pacman's configuration file., type: path}
  root: {description: The root folder to install under., type: path}
  cachedir: {description: "With root, the folder for downloaded packages.", type: path}
  extra_args: {description: More options for installing or removing., type: str, default: ""}
  update_cache_extra_args: {description: More options for update_cache., type: str, default: ""}
  upgrade_extra_args: {description: More options for upgrade., type: str, default: ""}
required_one_of: [[name, update_cache, upgrade]]
mutually_exclusive: [[name, upgrade]]
