module: unarchive
short_description: Unpack a tar or zip archive on a node
description:
  - The node needs GNU tar, or unzip. A tar archive is skipped in check mode.
  - An archive is refused if a member has .. in its name, or lies under a link that leads outside dest.
options:
  src: {description: "The archive. With remote_src, it may be a URL.", type: path, required: true}
  dest: {description: "The folder to unpack in, which must exist.", type: path, required: true}
  remote_src: {description: "src is on the node, not on the controller.", type: bool, default: false}
  copy: {description: The opposite of remote_src., type: bool, default: true}
  creates: {description: Skip the task if this path exists., type: path}
  list_files: {description: Put the names of the members in the result., type: bool, default: false}
  keep_newer: {description: Leave files that are newer than the archive's., type: bool, default: false}
  exclude: {description: Patterns of the members to leave out., type: list, elements: str, default: []}
  include: {description: The only members to unpack., type: list, elements: str, default: []}
  extra_opts: {description: More arguments for tar or unzip., type: list, elements: str, default: []}
  validate_certs: {description: Check the certificate of an https URL., type: bool, default: true}
  io_buffer_size: {description: "Tunes Ansible's reading, and changes no outcome. Shevek has its own sizes.", type: int, default: 65536}
  decrypt: {description: Open an archive on the controller that is vaulted., type: bool, default: true}
extends_documentation_fragment: [files]
mutually_exclusive:
  - [include, exclude]
