module: x509_certificate
short_description: Make a certificate
mutually_exclusive: [[csr_path, csr_content], [privatekey_path, privatekey_content], [ownca_path, ownca_content], [ownca_privatekey_path, ownca_privatekey_content]]
required_if: [[state, present, [provider]]]
extends_documentation_fragment: [files]
options:
  provider:
    description: Who signs it. acme is refused.
    type: str
    choices: [acme, ownca, selfsigned]
  acme_accountkey_path:
    description: Only for the provider acme.
    type: path
  acme_challenge_path:
    description: Only for the provider acme.
    type: path
  acme_chain:
    description: Only for the provider acme.
    type: bool
    default: false
  acme_directory:
    description: Only for the provider acme.
    type: str
