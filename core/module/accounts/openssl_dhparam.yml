module: openssl_dhparam
short_description: Make Diffie-Hellman parameters
options:
  path:
    description: The file.
    type: path
    required: true
  state:
    description: Whether it exists.
    type: str
    default: present
    choices: [absent, present]
  size:
    description: The bits. Parameters of another size are replaced.
    type: int
    default: 4096
  force:
    description: Replace them in any case.
    type: bool
    default: false
  backup:
    description: Keep a copy of the old file.
    type: bool
    default: false
  return_content:
    description: Return the parameters as dhparams.
    type: bool
    default: false
  select_crypto_backend:
    description: Makes no difference, because openssl always does the work.
    type: str
    default: auto
    choices: [auto, cryptography, openssl]
extends_documentation_fragment: [files]
