  type:
    description: The algorithm. DSA, Ed448 and X448 are refused.
    type: str
    default: RSA
    choices: [DSA, ECC, Ed25519, Ed448, RSA, X25519, X448]
  size:
    description: The bits of an RSA key.
    type: int
    default: 4096
  curve:
    description: The curve of an ECC key. All but secp224r1, secp256r1, secp384r1 and secp521r1 are refused.
    type: str
    choices: [secp224r1, secp256k1, secp256r1, secp384r1, secp521r1, secp192r1, brainpoolP256r1, brainpoolP384r1, brainpoolP512r1,
      sect163k1, sect163r2, sect233k1, sect233r1, sect283k1, sect283r1, sect409k1, sect409r1, sect571k1, sect571r1]
  passphrase:
    description: What the key is encrypted with.
    type: str
    no_log: true
  cipher:
    description: Must be auto, which is AES-256.
    type: str
    default: auto
  format:
    description: How the key is written. auto is pkcs1 for RSA and ECC, and otherwise pkcs8. auto_ignore also takes an existing key in any format.
    type: str
    default: auto_ignore
    choices: [pkcs1, pkcs8, raw, auto, auto_ignore]
  format_mismatch:
    description: What is done with a key that differs only in its format.
    type: str
    default: regenerate
    choices: [regenerate, convert]
  regenerate:
    description: What is done with a key that does not fit the options. never keeps it, fail fails, and partial_idempotence replaces it, but all three fail
      if it cannot be read with the passphrase. full_idempotence replaces it then too. always replaces any key.
    type: str
    default: full_idempotence
    choices: [never, fail, partial_idempotence, full_idempotence, always]
