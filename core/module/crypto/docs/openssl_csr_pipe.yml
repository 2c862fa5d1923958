module: openssl_csr_pipe
short_description: Make a certificate signing request, and return it
mutually_exclusive: [[privatekey_path, privatekey_content], [subject, subject_ordered]]
required_together: [[authority_cert_issuer, authority_cert_serial_number]]
required_one_of: [[privatekey_path, privatekey_content]]
options:
  content:
    description: The present request, which is kept if it fits.
    type: str
