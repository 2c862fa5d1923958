module: x509_certificate_info
short_description: Describe a certificate
required_one_of: [[path, content]]
mutually_exclusive: [[path, content]]
options:
  content:
    description: The certificate itself.
    type: str
  name_encoding:
    description: How international names are returned. Only ignore can return those that idna or unicode would change.
    type: str
    default: ignore
    choices: [ignore, idna, unicode]
  valid_at:
    description: Names with times, as YYYYMMDDHHMMSSZ or from now, as in +2w. The result says for each whether the certificate holds then.
    type: dict
