module: openssl_privatekey
short_description: Make a private key
required_if: [[type, ECC, [curve]]]
extends_documentation_fragment: [files]
options:
