module: openssl_csr
short_description: Make a certificate signing request
mutually_exclusive: [[privatekey_path, privatekey_content], [subject, subject_ordered]]
required_together: [[authority_cert_issuer, authority_cert_serial_number]]
required_if: [[state, present, [privatekey_path, privatekey_content], true]]
extends_documentation_fragment: [files]
options:
