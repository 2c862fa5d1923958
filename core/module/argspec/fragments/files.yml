options:
  mode:
    description:
      - The permissions, in octal (quote it, as in '0644') or in the symbolic form of chmod (u=rw,go=r).
      - Without it, an existing file keeps its mode and a new one gets what the umask leaves.
    type: raw
  owner:
    description: The user to own the path, by name or id.
    type: str
  group:
    description: The group to own the path, by name or id.
    type: str
  seuser:
    description: The user part of the SELinux context, or _default for the policy's. No effect without SELinux.
    type: str
  serole:
    description: The role part of the SELinux context, or _default for the policy's. No effect without SELinux.
    type: str
  selevel:
    description: The level part of the SELinux context, or _default for the policy's. No effect without SELinux.
    type: str
  setype:
    description: The type part of the SELinux context, or _default for the policy's. No effect without SELinux.
    type: str
  attributes:
    description: Flags for chattr, in the order that lsattr prints them. A leading + adds them and a - removes them.
    type: str
    aliases: [attr]
  unsafe_writes:
    description: Rewrite the file in place if it cannot be replaced atomically, as with a file mounted into a container.
    type: bool
    default: false
