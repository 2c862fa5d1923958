  path:
    description: The file.
    type: path
    required: true
  state:
    description: Whether it exists.
    type: str
    default: present
    choices: [absent, present]
  force:
    description: Replace it in any case.
    type: bool
    default: false
  backup:
    description: Keep a copy of the old file.
    type: bool
    default: false
  return_content:
    description: Return what the file holds.
    type: bool
    default: false
