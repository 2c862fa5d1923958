module: openssl_publickey_info
short_description: Describe a public key
required_one_of: [[path, content]]
mutually_exclusive: [[path, content]]
options:
  content:
    description: The key itself, in PEM.
    type: str
