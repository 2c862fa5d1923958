module: openssl_publickey
short_description: Write the public half of a private key
mutually_exclusive: [[privatekey_path, privatekey_content]]
required_if: [[state, present, [privatekey_path, privatekey_content], true]]
extends_documentation_fragment: [files]
options:
  format:
    description: How it is written.
    type: str
    default: PEM
    choices: [OpenSSH, PEM]
