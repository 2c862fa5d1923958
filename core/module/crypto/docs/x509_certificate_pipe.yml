module: x509_certificate_pipe
short_description: Make a certificate, and return it
mutually_exclusive: [[csr_path, csr_content], [privatekey_path, privatekey_content], [ownca_path, ownca_content], [ownca_privatekey_path, ownca_privatekey_content]]
options:
  provider:
    description: Who signs it.
    type: str
    required: true
    choices: [ownca, selfsigned]
  content:
    description: The present certificate, which is kept if it fits.
    type: str
  force:
    description: Replace it in any case.
    type: bool
    default: false
