module: openssl_privatekey_info
short_description: Describe a private key
required_one_of: [[path, content]]
mutually_exclusive: [[path, content]]
options:
  content:
    description: The key itself.
    type: str
    no_log: true
  passphrase:
    description: Its passphrase.
    type: str
    no_log: true
  return_private_key_data:
    description: Return its secret numbers too.
    type: bool
    default: false
  check_consistency:
    description: Say whether its parts fit each other.
    type: bool
    default: false
