module: mount
short_description: Keep an entry of /etc/fstab, and mount or unmount it
options:
  path:
    description: The mount point.
    type: path
    required: true
    aliases: [name]
  src:
    description: What is mounted.
    type: path
  fstype:
    description: The type of file system.
    type: str
  opts:
    description: The mount options.
    type: str
  opts_no_log:
    description: Keep opts out of the result.
    type: bool
    default: false
  state:
    description: present and absent_from_fstab change only the file. unmounted, remounted and ephemeral change only what is mounted. mounted and absent do both.
    type: str
    required: true
    choices: [absent, absent_from_fstab, mounted, present, unmounted, remounted, ephemeral]
  boot:
    description: If false, noauto is added to the options.
    type: bool
    default: true
  dump:
    description: The fifth field of the entry.
    type: str
    default: "0"
  passno:
    description: The sixth field of the entry.
    type: str
    default: "0"
  fstab:
    description: A file to use instead of /etc/fstab.
    type: str
  backup:
    description: Keep a copy of the old file.
    type: bool
    default: false
required_if: [[state, mounted, [src, fstype]], [state, present, [src, fstype]], [state, ephemeral, [src, fstype]]]
