module: rpm_key
short_description: Add or remove a key in rpm's database
options:
  key:
    description: A URL, a file on the node, or the id of a key that rpm has.
    type: str
    required: true
  state:
    description: Whether rpm trusts the key.
    type: str
    default: present
    choices: [absent, present]
  fingerprint:
    description: Fingerprints that must all be in the file.
    type: list
    elements: str
  validate_certs:
    description: Check the certificate of an https URL.
    type: bool
    default: true
