module: dpkg_divert
short_description: Have dpkg install a file under another name
options:
  path:
    description: The file.
    type: path
    required: true
  state:
    description: Whether it is diverted.
    type: str
    default: present
    choices: [absent, present]
  holder:
    description: The package whose own copy is not diverted. By default none is spared.
    type: str
  divert:
    description: The other name. By default the path with .distrib after it.
    type: path
  rename:
    description: Move the file when the diversion is added or removed.
    type: bool
    default: false
  force:
    description: With rename, replace a file that is in the way.
    type: bool
    default: false
