module: copy
short_description: Put a file on a node
description:
  - Content is sent only if the node's differs, and replaces the old file atomically.
  - The mode may also be preserve, for that of the source.
options:
  src:
    description: The file or folder to copy. A folder's content alone is copied if the path ends in a slash.
    type: path
  content:
    description: Text to write, instead of src.
    type: str
  dest:
    description: Where the copy goes. A folder gets it under the source's name, and is made if the path ends in a slash.
    type: path
    required: true
  backup:
    description: Keep the old file under a name with the time in it.
    type: bool
    default: false
  force:
    description: Replace a file whose content differs. If false, only a missing file is written.
    type: bool
    default: true
  validate:
    description: A command that must accept the new file, for which %s stands, before it is installed. No shell reads it.
    type: str
  directory_mode:
    description: The mode of the folders that are made.
    type: raw
  remote_src:
    description: src is on the node, not on the controller.
    type: bool
    default: false
  local_follow:
    description: Copy what the symbolic links in a source folder lead to, rather than the links.
    type: bool
  checksum:
    description: The SHA-1 that the source must have.
    type: str
  follow:
    description: Write through a symbolic link at dest, rather than replace it.
    type: bool
    default: false
  decrypt:
    description: Open a source on the controller that is vaulted.
    type: bool
    default: true
extends_documentation_fragment: [files]
