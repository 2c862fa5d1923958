module: openssh_keypair
short_description: Make an SSH key pair
options:
  path:
    description: The private key. The public key gets .pub after the name.
    type: path
    required: true
  state:
    description: Whether the pair exists.
    type: str
    default: present
    choices: [present, absent]
  type:
    description: The algorithm.
    type: str
    default: rsa
    choices: [rsa, dsa, rsa1, ecdsa, ed25519]
  size:
    description: The bits. By default 4096 for RSA and 256 for ECDSA.
    type: int
  comment:
    description: The key's comment.
    type: str
  passphrase:
    description: What the private key is encrypted with.
    type: str
    no_log: true
  private_key_format:
    description: The private key's format. Needs the backend cryptography.
    type: str
    default: auto
    choices: [auto, pkcs1, pkcs8, ssh]
  backend:
    description: Decides which options are allowed, as in Ansible. ssh-keygen always does the work.
    type: str
    default: auto
    choices: [auto, cryptography, opensshbin]
  regenerate:
    description: When a key that exists is replaced. never keeps it, fail fails if it differs, partial_idempotence replaces it if it differs, and full_idempotence also if it cannot be read.
    type: str
    default: partial_idempotence
    choices: [never, fail, partial_idempotence, full_idempotence, always]
  force:
    description: The same as regenerate=always.
    type: bool
    default: false
extends_documentation_fragment: [files]
