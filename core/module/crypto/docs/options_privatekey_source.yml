  privatekey_path:
    description: The file of the private key.
    type: path
  privatekey_content:
    description: The private key itself.
    type: str
    no_log: true
  privatekey_passphrase:
    description: The passphrase of the private key.
    type: str
    no_log: true
