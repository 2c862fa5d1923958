module: openssl_csr_info
short_description: Describe a certificate signing request
required_one_of: [[path, content]]
mutually_exclusive: [[path, content]]
options:
  content:
    description: The request itself.
    type: str
  name_encoding:
    description: How international names are returned. Only ignore can return those that idna or unicode would change.
    type: str
    default: ignore
    choices: [ignore, idna, unicode]
