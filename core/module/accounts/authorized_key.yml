module: authorized_key
short_description: Keep keys in a user's authorized_keys
options:
  user:
    description: The user.
    type: str
    required: true
  key:
    description: The public keys, one a line, or a URL that has them. file:// names a file on the node.
    type: str
    required: true
  state:
    description: Whether they are there.
    type: str
    default: present
    choices: [absent, present]
  key_options:
    description: Options for every key, in place of any that they have.
    type: str
  comment:
    description: A comment for every key, in place of any that they have.
    type: str
  exclusive:
    description: Remove all other keys and lines.
    type: bool
    default: false
  path:
    description: The file, if not .ssh/authorized_keys in the user's home.
    type: path
  manage_dir:
    description: Make the file's folder, and give it to the user with mode 0700.
    type: bool
    default: true
  follow:
    description: If the file is a link, change what it leads to instead of replacing it.
    type: bool
    default: false
  validate_certs:
    description: Check the certificate of an https URL.
    type: bool
    default: true
