  csr_path:
    description: The file of the signing request.
    type: path
  csr_content:
    description: The request itself.
    type: str
  ignore_timestamps:
    description: Keep a certificate whose start or end differs.
    type: bool
    default: true
  selfsigned_digest:
    description: With selfsigned, the hash of the signature, which is sha256, sha384 or sha512.
    type: str
    default: sha256
  selfsigned_version:
    description: With selfsigned, the version of X.509.
    type: int
    default: 3
    choices: [3]
  selfsigned_not_before:
    description: With selfsigned, the start, as YYYYMMDDHHMMSSZ or from now, as in -1w2d3h4m5s.
    type: str
    default: +0s
    aliases: [selfsigned_notBefore]
  selfsigned_not_after:
    description: With selfsigned, the end, in the same forms.
    type: str
    default: +3650d
    aliases: [selfsigned_notAfter]
  selfsigned_create_subject_key_identifier:
    description: With selfsigned, when the subject's key identifier is derived from its key.
    type: str
    default: create_if_not_provided
    choices: [create_if_not_provided, always_create, never_create]
  ownca_digest:
    description: With ownca, the hash of the signature, which is sha256, sha384 or sha512.
    type: str
    default: sha256
  ownca_version:
    description: With ownca, the version of X.509.
    type: int
    default: 3
    choices: [3]
  ownca_not_before:
    description: With ownca, the start, as YYYYMMDDHHMMSSZ or from now, as in -1w2d3h4m5s.
    type: str
    default: +0s
  ownca_not_after:
    description: With ownca, the end, in the same forms.
    type: str
    default: +3650d
  ownca_create_subject_key_identifier:
    description: With ownca, when the subject's key identifier is derived from its key.
    type: str
    default: create_if_not_provided
    choices: [create_if_not_provided, always_create, never_create]
  ownca_path:
    description: The file of the CA's certificate.
    type: path
  ownca_content:
    description: That certificate itself.
    type: str
  ownca_privatekey_path:
    description: The file of the CA's private key.
    type: path
  ownca_privatekey_content:
    description: That key itself.
    type: str
    no_log: true
  ownca_privatekey_passphrase:
    description: The passphrase of that key.
    type: str
    no_log: true
  ownca_create_authority_key_identifier:
    description: Name the CA's key in the certificate, in place of what the request says.
    type: bool
    default: true
