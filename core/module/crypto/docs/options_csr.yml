  digest:
    description: The hash of the signature, which is sha256, sha384 or sha512.
    type: str
    default: sha256
  version:
    description: The version of the request.
    type: int
    default: 1
    choices: [1]
  subject:
    description: Parts of the subject, each with a text or a list of them.
    type: dict
  subject_ordered:
    description: The same as a list of single entries, whose order counts.
    type: list
    elements: dict
  country_name:
    description: The C of the subject.
    type: str
    aliases: [C, countryName]
  state_or_province_name:
    description: The ST of the subject.
    type: str
    aliases: [ST, stateOrProvinceName]
  locality_name:
    description: The L of the subject.
    type: str
    aliases: [L, localityName]
  organization_name:
    description: The O of the subject.
    type: str
    aliases: [O, organizationName]
  organizational_unit_name:
    description: The OU of the subject.
    type: str
    aliases: [OU, organizationalUnitName]
  common_name:
    description: The CN of the subject.
    type: str
    aliases: [CN, commonName]
  email_address:
    description: The E of the subject.
    type: str
    aliases: [E, emailAddress]
  subject_alt_name:
    description: Other names of the subject. Each starts with DNS, IP, email, URI, RID, dirName or otherName, and a colon.
    type: list
    elements: str
    aliases: [subjectAltName]
  subject_alt_name_critical:
    description: Mark subject_alt_name as critical.
    type: bool
    default: false
    aliases: [subjectAltName_critical]
  use_common_name_for_san:
    description: Without subject_alt_name, take the CN as a DNS name.
    type: bool
    default: true
    aliases: [useCommonNameForSAN]
  key_usage:
    description: What the key may do, such as digitalSignature.
    type: list
    elements: str
    aliases: [keyUsage]
  key_usage_critical:
    description: Mark key_usage as critical.
    type: bool
    default: false
    aliases: [keyUsage_critical]
  extended_key_usage:
    description: Its purposes, such as serverAuth, or their OIDs.
    type: list
    elements: str
    aliases: [extKeyUsage, extendedKeyUsage]
  extended_key_usage_critical:
    description: Mark extended_key_usage as critical.
    type: bool
    default: false
    aliases: [extKeyUsage_critical, extendedKeyUsage_critical]
  basic_constraints:
    description: CA:TRUE or CA:FALSE, and pathlen:N.
    type: list
    elements: str
    aliases: [basicConstraints]
  basic_constraints_critical:
    description: Mark basic_constraints as critical.
    type: bool
    default: false
    aliases: [basicConstraints_critical]
  ocsp_must_staple:
    description: Demand an OCSP answer in each handshake.
    type: bool
    default: false
    aliases: [ocspMustStaple]
  ocsp_must_staple_critical:
    description: Mark ocsp_must_staple as critical.
    type: bool
    default: false
    aliases: [ocspMustStaple_critical]
  name_constraints_permitted:
    description: The names that a CA may sign for.
    type: list
    elements: str
  name_constraints_excluded:
    description: The names that it may not sign for.
    type: list
    elements: str
  name_constraints_critical:
    description: Mark the name constraints as critical.
    type: bool
    default: false
  create_subject_key_identifier:
    description: Derive the subject's key identifier from the key.
    type: bool
    default: false
  subject_key_identifier:
    description: The subject's key identifier, in hex with colons.
    type: str
  authority_key_identifier:
    description: The issuer's key identifier, in hex with colons.
    type: str
  authority_cert_issuer:
    description: The names of whoever signed the issuer's certificate.
    type: list
    elements: str
  authority_cert_serial_number:
    description: The serial number of that certificate.
    type: int
  crl_distribution_points:
    description: Where revocations are listed.
    type: list
    elements: dict
    suboptions:
      full_name:
        description: The addresses of the list.
        type: list
        elements: str
      relative_name:
        description: Its name below that of its issuer, such as CN=crl.
        type: list
        elements: str
      crl_issuer:
        description: The names of its issuer.
        type: list
        elements: str
      reasons:
        description: The revocations that it holds.
        type: list
        elements: str
        choices: [key_compromise, ca_compromise, affiliation_changed, superseded, cessation_of_operation, certificate_hold, privilege_withdrawn, aa_compromise]
