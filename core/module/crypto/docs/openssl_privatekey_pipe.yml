module: openssl_privatekey_pipe
short_description: Make a private key, and return it
required_if: [[type, ECC, [curve]]]
options:
  content:
    description: The present key, which is kept if it fits.
    type: str
    no_log: true
  content_base64:
    description: content is in base64.
    type: bool
    default: false
  return_current_key:
    description: Return the present key if it is kept.
    type: bool
    default: false
