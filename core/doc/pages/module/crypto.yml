community.crypto.openssh_keypair:
  examples: |
    - name: Make a key pair for deployments
      community.crypto.openssh_keypair:
        path: /home/deploy/.ssh/id_ed25519
        type: ed25519
        comment: deploy
        owner: deploy
  return:
    filename:
      description: The path of the private key.
      type: str
      returned: success
    type:
      description: The kind of key.
      type: str
      returned: success
    size:
      description: The key's size in bits.
      type: int
      returned: success
    fingerprint:
      description: The key's fingerprint.
      type: str
      returned: success
    public_key:
      description: The public key, without its comment.
      type: str
      returned: success
    comment:
      description: The key's comment.
      type: str
      returned: success

community.crypto.openssl_dhparam:
  examples: |
    - name: Make Diffie-Hellman parameters
      community.crypto.openssl_dhparam:
        path: /etc/ssl/dhparam.pem
        size: 2048
  return:
    size:
      description: The size of the prime in bits.
      type: int
      returned: success
    dhparams:
      description: The parameters in PEM.
      type: str
      returned: when return_content is on and the state is present
    filename: &filename
      description: The path of the file.
      type: str
      returned: success
    backup_file: &backup_file
      description: The path of the backup.
      type: str
      returned: when a backup was made

community.crypto.openssl_privatekey:
  examples: |
    - name: Make a private key
      community.crypto.openssl_privatekey:
        path: /etc/ssl/private/app.key
        type: ECC
        curve: secp256r1
  return:
    size:
      description: The value of that option.
      type: int
      returned: success
    privatekey:
      description: The private key, which is masked in output.
      type: str
      returned: when return_content is on
    type: &type
      description: The kind of key, such as RSA or ECC.
      type: str
      returned: success
    curve: &curve
      description: The name of the curve.
      type: str
      returned: when the type is ECC
    fingerprint: &fingerprint
      description: The digests of the public key by algorithm, or None if there is no key.
      type: dict
      returned: success
    filename: *filename
    backup_file: *backup_file

community.crypto.openssl_privatekey_pipe:
  examples: |
    - name: Make a private key without writing a file
      community.crypto.openssl_privatekey_pipe:
        type: Ed25519
      register: new_key
      no_log: true
  return:
    size:
      description: The value of that option.
      type: int
      returned: success
    privatekey:
      description: The private key, which is masked in output.
      type: str
      returned: when the key is new, or return_current_key is on
    type: *type
    curve: *curve
    fingerprint: *fingerprint

community.crypto.openssl_privatekey_info:
  examples: |
    - name: Describe a private key
      community.crypto.openssl_privatekey_info:
        path: /etc/ssl/private/app.key
      register: key_info
  return:
    can_load_key:
      description: Whether the content could be read.
      type: bool
      returned: always
    can_parse_key:
      description: Whether the content is a key that could be opened.
      type: bool
      returned: always
    key_is_consistent:
      description: Whether the key's numbers agree, or None unless check_consistency is on.
      type: bool
      returned: always
    private_data:
      description: The secret numbers of the key, which are masked in output.
      type: dict
      returned: when return_private_key_data is on
    type: *type
    public_key: &public_key
      description: The public key in PEM.
      type: str
      returned: success
    public_data: &public_data
      description: The size and the numbers of an RSA key, or the curve and the point of an ECC key.
      type: dict
      returned: success
    public_key_fingerprints: &public_key_fingerprints
      description: The digests of the public key, by algorithm.
      type: dict
      returned: success

community.crypto.openssl_publickey:
  examples: |
    - name: Write the public half of a key
      community.crypto.openssl_publickey:
        path: /etc/ssl/app.pub
        privatekey_path: /etc/ssl/private/app.key
  return:
    format:
      description: The format of the file, which is PEM or OpenSSH.
      type: str
      returned: success
    publickey:
      description: The public key.
      type: str
      returned: when return_content is on
    privatekey: &privatekey
      description: The path of the private key, or None if its content was given.
      type: str
      returned: success
    fingerprint: *fingerprint
    filename: *filename
    backup_file: *backup_file

community.crypto.openssl_publickey_info:
  examples: |
    - name: Describe a public key
      community.crypto.openssl_publickey_info:
        path: /etc/ssl/app.pub
      register: key_info
  return:
    fingerprints:
      description: The digests of the key, by algorithm.
      type: dict
      returned: success
    can_load_key:
      description: It is false for any key, as in Ansible.
      type: bool
      returned: success
    can_parse_key:
      description: It is false for any key, as in Ansible.
      type: bool
      returned: success
    key_is_consistent:
      description: It is always None.
      type: bool
      returned: success
    type: *type
    public_data: *public_data

community.crypto.openssl_csr:
  examples: |
    - name: Write a request for a certificate with two names
      community.crypto.openssl_csr:
        path: /etc/ssl/app.csr
        privatekey_path: /etc/ssl/private/app.key
        common_name: example.com
        subject_alt_name: ["DNS:example.com", "DNS:www.example.com"]
  return:
    subject:
      description: The parts of the subject, as pairs of a name and a value.
      type: list
      returned: success
    csr:
      description: The request in PEM.
      type: str
      returned: when return_content is on
    privatekey: *privatekey
    subjectAltName: &subjectAltName
      description: The alternative names, or None.
      type: list
      returned: success
    keyUsage: &keyUsage
      description: What the key may be used for, or None.
      type: list
      returned: success
    extendedKeyUsage: &extendedKeyUsage
      description: The purposes that the key serves, or None.
      type: list
      returned: success
    basicConstraints: &basicConstraints
      description: The basic constraints, or None.
      type: list
      returned: success
    ocspMustStaple: &ocspMustStaple
      description: Whether a stapled OCSP answer is demanded.
      type: bool
      returned: success
    name_constraints_permitted: &name_constraints_permitted
      description: The names for which certificates may be signed.
      type: list
      returned: success
    name_constraints_excluded: &name_constraints_excluded
      description: The names for which no certificate may be signed.
      type: list
      returned: success
    filename: *filename
    backup_file: *backup_file

community.crypto.openssl_csr_pipe:
  examples: |
    - name: Make a request without writing a file
      community.crypto.openssl_csr_pipe:
        privatekey_path: /etc/ssl/private/app.key
        common_name: example.com
      register: request
  return:
    subject:
      description: The parts of the subject, as pairs of a name and a value.
      type: list
      returned: success
    csr:
      description: The request in PEM.
      type: str
      returned: success
    privatekey: *privatekey
    subjectAltName: *subjectAltName
    keyUsage: *keyUsage
    extendedKeyUsage: *extendedKeyUsage
    basicConstraints: *basicConstraints
    ocspMustStaple: *ocspMustStaple
    name_constraints_permitted: *name_constraints_permitted
    name_constraints_excluded: *name_constraints_excluded

community.crypto.openssl_csr_info:
  examples: |
    - name: Describe a request
      community.crypto.openssl_csr_info:
        path: /etc/ssl/app.csr
      register: request_info
  return:
    signature_valid:
      description: Whether the request is signed by its own key.
      type: bool
      returned: success
    name_constraints_permitted:
      description: The names for which certificates may be signed, or None.
      type: list
      returned: success
    name_constraints_excluded:
      description: The names for which no certificate may be signed, or None.
      type: list
      returned: success
    name_constraints_critical:
      description: Whether those constraints are marked as critical.
      type: bool
      returned: success
    subject: &subject
      description: The parts of the subject by name. Of a repeated part, the last counts.
      type: dict
      returned: success
    subject_ordered: &subject_ordered
      description: The parts of the subject in order, as pairs of a name and a value.
      type: list
      returned: success
    subject_alt_name: &subject_alt_name
      description: The alternative names, such as DNS:example.com, or None.
      type: list
      returned: success
    subject_alt_name_critical: &subject_alt_name_critical
      description: Whether the alternative names are marked as critical.
      type: bool
      returned: success
    key_usage: &key_usage
      description: What the key may be used for, or None.
      type: list
      returned: success
    key_usage_critical: &key_usage_critical
      description: Whether the key usage is marked as critical.
      type: bool
      returned: success
    extended_key_usage: &extended_key_usage
      description: The purposes that the key serves, or None.
      type: list
      returned: success
    extended_key_usage_critical: &extended_key_usage_critical
      description: Whether the purposes are marked as critical.
      type: bool
      returned: success
    basic_constraints: &basic_constraints
      description: The basic constraints, such as CA:TRUE, or None.
      type: list
      returned: success
    basic_constraints_critical: &basic_constraints_critical
      description: Whether the basic constraints are marked as critical.
      type: bool
      returned: success
    ocsp_must_staple: &ocsp_must_staple
      description: Whether a stapled OCSP answer is demanded, or None.
      type: bool
      returned: success
    ocsp_must_staple_critical: &ocsp_must_staple_critical
      description: Whether that demand is marked as critical.
      type: bool
      returned: success
    extensions_by_oid: &extensions_by_oid
      description: Each extension under its OID, with critical and its value in Base64.
      type: dict
      returned: success
    public_key: *public_key
    public_key_type: &public_key_type
      description: The kind of key, such as RSA or ECC, or unknown.
      type: str
      returned: success
    public_key_data: &public_key_data
      description: The size and the numbers of an RSA key, or the curve and the point of an ECC key.
      type: dict
      returned: success
    public_key_fingerprints: *public_key_fingerprints
    subject_key_identifier: &subject_key_identifier
      description: The identifier of the subject's key in hexadecimal, or None.
      type: str
      returned: success
    authority_key_identifier: &authority_key_identifier
      description: The identifier of the authority's key in hexadecimal, or None.
      type: str
      returned: success
    authority_cert_issuer: &authority_cert_issuer
      description: The names of the issuer of the authority's certificate, or None.
      type: list
      returned: success
    authority_cert_serial_number: &authority_cert_serial_number
      description: The serial number of the authority's certificate, or None.
      type: int
      returned: success

community.crypto.x509_certificate:
  examples: |
    - name: Make a self-signed certificate for a year
      community.crypto.x509_certificate:
        path: /etc/ssl/app.crt
        provider: selfsigned
        privatekey_path: /etc/ssl/private/app.key
        csr_path: /etc/ssl/app.csr
        selfsigned_not_after: +365d

    - name: Sign a request with your own authority
      community.crypto.x509_certificate:
        path: /etc/ssl/app.crt
        provider: ownca
        csr_path: /etc/ssl/app.csr
        ownca_path: /etc/ssl/ca.crt
        ownca_privatekey_path: /etc/ssl/private/ca.key
  return:
    certificate:
      description: The certificate in PEM.
      type: str
      returned: when return_content is on
    privatekey: *privatekey
    csr: &csr
      description: The path of the request, or None if it was not read from a file.
      type: str
      returned: success
    ca_cert: &ca_cert
      description: The path of the authority's certificate.
      type: str
      returned: when the provider is ownca
    ca_privatekey: &ca_privatekey
      description: The path of the authority's private key.
      type: str
      returned: when the provider is ownca
    notBefore: &notBefore
      description: When the certificate becomes valid, as YYYYMMDDHHMMSSZ.
      type: str
      returned: when the certificate is wanted
    notAfter: &notAfter
      description: When the certificate expires, as YYYYMMDDHHMMSSZ.
      type: str
      returned: when the certificate is wanted
    serial_number: &serial_number
      description: The certificate's serial number.
      type: int
      returned: when the certificate is wanted
    filename: *filename
    backup_file: *backup_file

community.crypto.x509_certificate_pipe:
  examples: |
    - name: Sign a host's request on the controller
      community.crypto.x509_certificate_pipe:
        provider: ownca
        csr_content: "{{ request.csr }}"
        ownca_path: ca/ca.crt
        ownca_privatekey_path: ca/ca.key
      delegate_to: localhost
      register: signed
  return:
    certificate:
      description: The certificate in PEM.
      type: str
      returned: success
    privatekey: *privatekey
    csr: *csr
    ca_cert: *ca_cert
    ca_privatekey: *ca_privatekey
    notBefore: *notBefore
    notAfter: *notAfter
    serial_number: *serial_number

community.crypto.x509_certificate_info:
  examples: |
    - name: Ask whether a certificate is still valid in 30 days
      community.crypto.x509_certificate_info:
        path: /etc/ssl/app.crt
        valid_at:
          next_month: +30d
      register: certificate
      failed_when: not certificate.valid_at.next_month
  return:
    expired:
      description: Whether the certificate has expired.
      type: bool
      returned: success
    valid_at:
      description: Whether the certificate is valid at each time that the task named.
      type: dict
      returned: success
    not_before:
      description: When the certificate becomes valid, as YYYYMMDDHHMMSSZ.
      type: str
      returned: success
    not_after:
      description: When the certificate expires, as YYYYMMDDHHMMSSZ.
      type: str
      returned: success
    issuer:
      description: The parts of the issuer by name.
      type: dict
      returned: success
    issuer_ordered:
      description: The parts of the issuer in order, as pairs of a name and a value.
      type: list
      returned: success
    serial_number:
      description: The serial number.
      type: int
      returned: success
    version:
      description: The version of X.509.
      type: int
      returned: success
    signature_algorithm:
      description: The algorithm of the signature.
      type: str
      returned: success
    fingerprints:
      description: The digests of the certificate, by algorithm.
      type: dict
      returned: success
    ocsp_uri:
      description: The address of the OCSP responder, or None.
      type: str
      returned: success
    issuer_uri:
      description: The address of the issuer's certificate, or None.
      type: str
      returned: success
    subject: *subject
    subject_ordered: *subject_ordered
    subject_alt_name: *subject_alt_name
    subject_alt_name_critical: *subject_alt_name_critical
    key_usage: *key_usage
    key_usage_critical: *key_usage_critical
    extended_key_usage: *extended_key_usage
    extended_key_usage_critical: *extended_key_usage_critical
    basic_constraints: *basic_constraints
    basic_constraints_critical: *basic_constraints_critical
    ocsp_must_staple: *ocsp_must_staple
    ocsp_must_staple_critical: *ocsp_must_staple_critical
    extensions_by_oid: *extensions_by_oid
    public_key: *public_key
    public_key_type: *public_key_type
    public_key_data: *public_key_data
    public_key_fingerprints: *public_key_fingerprints
    subject_key_identifier: *subject_key_identifier
    authority_key_identifier: *authority_key_identifier
    authority_cert_issuer: *authority_cert_issuer
    authority_cert_serial_number: *authority_cert_serial_number
