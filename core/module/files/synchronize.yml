module: synchronize
short_description: Copy a tree with rsync
description: rsync runs on the controller, or on the task's delegate, and reaches the host with OpenSSH's ssh. Both ends need rsync.
options:
  src: {description: What to copy. A folder's content alone is copied if the path ends in a slash., type: path, required: true}
  dest: {description: Where it goes., type: path, required: true}
  mode: {description: "push copies to the host, and pull from it.", type: str, default: push, choices: [pull, push]}
  archive: {description: "Turn on recursive, links, perms, times, owner and group, and copy devices.", type: bool, default: true}
  recursive: {description: Copy the folders within folders., type: bool}
  links: {description: Copy symbolic links as links., type: bool}
  perms: {description: Keep modes., type: bool}
  times: {description: Keep times of modification., type: bool}
  owner: {description: Keep owners., type: bool}
  group: {description: Keep groups., type: bool}
  checksum: {description: "Compare by content, rather than by time and size.", type: bool, default: false}
  compress: {description: Compress in transit., type: bool, default: true}
  copy_links: {description: Copy what symbolic links lead to., type: bool, default: false}
  delay_updates: {description: Put all the files in place at the end., type: bool, default: true}
  delete: {description: Remove from dest what src lacks., type: bool, default: false}
  dirs: {description: Copy folders without their content., type: bool, default: false}
  existing_only: {description: Make no new files., type: bool, default: false}
  partial: {description: Keep a file that was cut short., type: bool, default: false}
  link_dest: {description: Folders whose equal files are linked to instead of copied., type: list, elements: path}
  rsync_opts: {description: More arguments for rsync., type: list, elements: str, default: []}
  rsync_path: {description: "The command that runs rsync on the host. With become, it defaults to one with sudo.", type: str}
  rsync_timeout: {description: "Seconds of silence after which rsync gives up, or 0.", type: int, default: 0}
  dest_port: {description: "The host's SSH port, if not that of its connection.", type: int}
  private_key: {description: "The private key, if not that of the host's connection.", type: path}
  set_remote_user: {description: Log in as the user of the host's connection., type: bool, default: true}
  use_ssh_args: {description: "Pass on ssh_args, ssh_common_args and ssh_extra_args.", type: bool, default: false}
  ssh_connection_multiplexing: {description: Let ssh use a control socket., type: bool, default: false}
  verify_host: {description: Have ssh check the host's key., type: bool, default: false}
  _local_rsync_path: {description: "Internal: the variable ansible_rsync_path.", type: path, default: rsync}
  _local_rsync_password: {description: "Internal: the connection's password, for sshpass.", type: str, no_log: true}
  _ssh_args: {description: "Internal: what use_ssh_args passes on.", type: str}
