to_json:
  short_description: Write a value as JSON
  options:
    _input: &data
      description: The value to write.
      type: raw
      required: true
    indent:
      description: The number of spaces, or the text, for each level. Without it, all is on one line.
      type: raw
    sort_keys:
      description: Writes the keys of each mapping in order.
      type: bool
      default: false
    ensure_ascii: &ensure_ascii
      description: Writes characters outside ASCII as escapes.
      type: bool
      default: true
    separators:
      description: "Two texts: what follows an item, and what follows a key."
      type: list
    allow_nan: &allow_nan
      description: Writes NaN and Infinity, in place of failing on them.
      type: bool
      default: true
  examples: |
    {{ {'port': 80, 'tls': false} | to_json }}
    # => "{\"port\": 80, \"tls\": false}"

to_nice_json:
  short_description: Write a value as indented JSON
  positional: indent, sort_keys
  options:
    _input: *data
    indent:
      description: The number of spaces, or the text, for each level.
      type: raw
      default: 4
    sort_keys: &sort_keys
      description: Writes the keys of each mapping in order.
      type: bool
      default: true
    ensure_ascii: *ensure_ascii
    allow_nan: *allow_nan
  examples: |
    {{ {'port': 80} | to_nice_json }}
    # => "{\n    \"port\": 80\n}"

tojson:
  short_description: Write a value as JSON with sorted keys that is safe within HTML
  positional: indent
  options:
    _input: *data
    indent:
      description: The number of spaces, or the text, for each level. Without it, all is on one line.
      type: raw
  examples: |
    {{ {'tag': '<b>'} | tojson }}
    # => "{\"tag\": \"\\u003cb\\u003e\"}"

to_yaml:
  short_description: Write a value as YAML, with the innermost lists and mappings on one line
  options:
    _input: *data
    indent:
      description: The number of spaces for each level.
      type: int
      default: 2
    default_flow_style:
      description: Writes all lists and mappings with brackets if true, and none if false.
      type: bool
    sort_keys: *sort_keys
    width: &width
      description: The column at which long lines are folded.
      type: int
    default_style: &default_style
      description: "One character that sets how all scalars are written: a single quote, a double quote, a vertical bar or >."
      type: str
    canonical: &canonical
      description: Writes every value with its tag.
      type: bool
      default: false
    explicit_start: &explicit_start
      description: Starts the text with a line of three hyphens.
      type: bool
      default: false
    explicit_end: &explicit_end
      description: Ends the text with a line of three dots.
      type: bool
      default: false
    line_break: &line_break
      description: What ends each line, in place of a line feed.
      type: str
    vault_behavior: &vault_behavior
      description: What to do with a value that comes from a vault.
      type: str
      default: keep_encrypted
      choices: [decrypt, keep_encrypted, redact, fail]
    encoding:
      description: Gives bytes in this encoding, in place of text.
      type: str
  examples: |
    {{ {'ports': [80, 443]} | to_yaml }}
    # => "ports: [80, 443]\n"

to_nice_yaml:
  short_description: Write a value as YAML, with a line for each item
  positional: indent
  options:
    _input: *data
    indent:
      description: The number of spaces for each level.
      type: int
      default: 4
    default_flow_style:
      description: Writes lists and mappings with brackets.
      type: bool
      default: false
    sort_keys: *sort_keys
    width: *width
    default_style: *default_style
    canonical: *canonical
    explicit_start: *explicit_start
    explicit_end: *explicit_end
    line_break: *line_break
    vault_behavior: *vault_behavior
    encoding:
      description: Gives bytes in this encoding, in place of text.
      type: str
  examples: |
    {{ {'ports': [80, 443]} | to_nice_yaml }}
    # => "ports:\n- 80\n- 443\n"

from_json:
  short_description: Read JSON
  positional: profile
  options:
    _input: &text
      description: The text.
      type: str
      required: true
    profile:
      description: The name of one of Ansible's ways to read JSON. These three read it alike.
      type: str
      default: tagless
      choices: [tagless, legacy, inventory_legacy]
  examples: |
    {{ '{"port": 80}' | from_json }}
    # => {"port": 80}

from_yaml:
  short_description: Read one YAML document
  options:
    _input: *text
  examples: |
    {{ 'ports: [80, 443]' | from_yaml }}
    # => {"ports": [80, 443]}

from_yaml_all:
  short_description: Read YAML as a list of its documents
  options:
    _input: *text
  examples: |
    {{ 'kind: Service' | from_yaml_all }}
    # => [{"kind": "Service"}]

b64encode:
  short_description: Encode text in Base64
  positional: encoding, urlsafe
  options:
    _input: *text
    encoding: &encoding
      description: The encoding of the text as bytes.
      type: str
      default: utf-8
    urlsafe: &urlsafe
      description: Uses - and _ in place of + and /.
      type: bool
      default: false
  examples: |
    {{ 'hello' | b64encode }}
    # => "aGVsbG8="

b64decode:
  short_description: Decode text from Base64
  positional: encoding, urlsafe
  options:
    _input: *text
    encoding: *encoding
    urlsafe: *urlsafe
  examples: |
    {{ 'aGVsbG8=' | b64decode }}
    # => "hello"

community.general.from_ini:
  short_description: Read an INI file as a mapping of its sections
  options:
    _input: *text
  examples: |
    {{ {'db': {'port': 5432}} | community.general.to_ini | community.general.from_ini }}
    # => {"db": {"port": "5432"}}

community.general.to_ini:
  short_description: Write a mapping of sections as an INI file
  options:
    _input:
      description: A mapping of each section's name to its settings.
      type: dict
      required: true
  examples: |
    {{ {'db': {'port': 5432}} | community.general.to_ini }}
    # => "[db]\nport = 5432\n"

community.general.from_csv:
  short_description: Read CSV as a list with a mapping for each row
  positional: dialect, fieldnames, delimiter, skipinitialspace, strict
  options:
    _input: *text
    dialect:
      description: The kind of file. In excel-tab, tabs part the fields.
      type: str
      default: excel
      choices: [excel, excel-tab, unix]
    fieldnames:
      description: The names of the columns. Without them, the first row has the names.
      type: list
    delimiter:
      description: The character that parts the fields, in place of that of the dialect.
      type: str
    skipinitialspace:
      description: Drops the spaces after each delimiter.
      type: bool
      default: false
    strict:
      description: Fails if a quote is not closed, or text follows it.
      type: bool
      default: false
  examples: |
    {{ 'ada,1000' | community.general.from_csv(fieldnames=['name', 'uid']) }}
    # => [{"name": "ada", "uid": "1000"}]

md5:
  short_description: Give the MD5 digest of text in hexadecimal
  options:
    _input: *text
  examples: |
    {{ 'hello' | md5 }}
    # => "5d41402abc4b2a76b9719d911017c592"

sha1:
  aliases: [checksum]
  short_description: Give the SHA-1 digest of text in hexadecimal
  options:
    _input: *text
  examples: |
    {{ 'hello' | sha1 }}
    # => "aaf4c61ddcc5e8a2dabede0f3b482cd9aea9434d"

hash:
  short_description: Give a digest of text in hexadecimal
  positional: hashtype
  options:
    _input: *text
    hashtype:
      description: The algorithm, such as md5, sha256, sha512, sha3_256 or blake2b.
      type: str
      default: sha1
  examples: |
    {{ 'hello' | hash('sha256') }}
    # => "2cf24dba5fb0a30e26e83b2ac5b9e29e1b161e5c1fa7425e73043362938b9824"

community.general.crc32:
  short_description: Give the CRC-32 of text in hexadecimal
  options:
    _input: *text
  examples: |
    {{ 'hello' | community.general.crc32 }}
    # => "3610a686"

password_hash:
  short_description: Hash a password as /etc/shadow holds it
  positional: hashtype, salt, salt_size, rounds, ident
  options:
    _input:
      description: The password.
      type: str
      required: true
    hashtype:
      description: The scheme, such as sha512, sha256, md5 or blowfish.
      type: str
      default: sha512
    salt:
      description: The salt. Without it a random one is used, so the hash differs every time.
      type: str
    salt_size:
      description: The length of a random salt.
      type: int
    rounds:
      description: The number of rounds, in place of that of the scheme.
      type: int
    ident:
      description: The variant of blowfish, such as 2b.
      type: str
  examples: |
    {{ 'correct horse' | password_hash('sha512', 'Zk3vQ9', rounds=5000) }}
    # => "$6$Zk3vQ9$zdgN5cZkRdvLLL98gqKH8zN7jm6v4EOOXFWJXwYZ1lBAFHbsPoU6EOIKW1govZWZC9cc9kwZ7oJX6.77lGNeB."

to_uuid:
  short_description: Make a UUID of version 5, which is always the same for the same text
  positional: namespace
  options:
    _input: *text
    namespace:
      description: The UUID of the namespace.
      type: str
      default: 361E6D51-FAEC-444A-9079-341386DA8E2E
  examples: |
    {{ 'web1' | to_uuid }}
    # => "4ebc6093-8026-5090-bb95-a592e5a6aec3"

vault:
  short_description: Encrypt text as a vault
  positional: secret, salt, vault_id, wrap_object
  options:
    _input: *text
    secret:
      description: The password.
      type: str
      required: true
    salt:
      description: The salt. Without it a random one is used, so the result differs every time.
      type: str
    vault_id:
      description: The label in the vault's first line.
      type: str
      default: filter_default
    wrap_object:
      description: Gives a vault value, which to_yaml writes with its tag, in place of text.
      type: bool
      default: false
  examples: |
    {{ 'my token' | vault('vault password', salt='web1') }}
    # => "$ANSIBLE_VAULT;1.2;AES256;filter_default\n37373635363233310...

unvault:
  short_description: Decrypt the text of a vault
  positional: secret, vault_id
  options:
    _input:
      description: The vault. Text that is not one is given back as it is.
      type: str
      required: true
    secret:
      description: The password.
      type: str
      required: true
    vault_id:
      description: The label of the password.
      type: str
      default: filter_default
  examples: |
    {{ 'my token' | vault('vault password') | unvault('vault password') }}
    # => "my token"

register_secret:
  short_description: Mark text as a secret, so that it is masked in output, and give it back
  positional: validation_action
  options:
    _input:
      description: The secret, which needs at least four characters besides white space at its ends.
      type: str
      required: true
    validation_action:
      description: What to do with a value that cannot be masked.
      type: str
      default: error
      choices: [error, warn, ignore]
  examples: |
    {{ 'tok-81f3' | register_secret }}
    # => "tok-81f3"

mask_secrets:
  short_description: Replace the known secrets in text
  positional: mask_placeholder
  options:
    _input: *text
    mask_placeholder:
      description: What stands in place of a secret.
      type: str
      default: $REDACTED$
  examples: |
    {{ ('token=' ~ ('tok-81f3' | register_secret)) | mask_secrets }}
    # => "token=$REDACTED$"
