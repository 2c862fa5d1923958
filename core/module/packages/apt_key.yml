module: apt_key
short_description: Add or remove a key with apt-key
options:
  id:
    description: The key's id or fingerprint. A key that is given must have it.
    type: str
  state:
    description: Whether apt trusts the key.
    type: str
    default: present
    choices: [absent, present]
  url:
    description: Where to download the key.
    type: str
  file:
    description: A file on the node that has it.
    type: path
  data:
    description: The key's text.
    type: str
  keyserver:
    description: A key server that has it.
    type: str
  keyring:
    description: The keyring to use, instead of apt's main one.
    type: path
  validate_certs:
    description: Check the certificate of an https URL.
    type: bool
    default: true
mutually_exclusive: [[data, file, keyserver, url]]
