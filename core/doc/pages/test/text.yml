lower:
  short_description: Say whether text has letters, and all are in lower case
  options:
    _input: &text
      description: The text.
      type: str
      required: true
  examples: |
    {{ 'web1' is lower }}
    # => true

upper:
  short_description: Say whether text has letters, and all are in upper case
  options:
    _input: *text
  examples: |
    {{ 'Web1' is upper }}
    # => false

match:
  short_description: Say whether a regular expression matches at the start of text
  positional: pattern, ignorecase, multiline
  options:
    _input: *text
    pattern: &pattern
      description: A Python regular expression.
      type: str
      default: ""
    ignorecase: &ignorecase
      description: Matches letters in either case.
      type: bool
      default: false
    multiline: &multiline
      description: Lets ^ and $ match at the start and end of each line.
      type: bool
      default: false
  examples: |
    {{ 'web12' is match('web[0-9]+') }}
    # => true

search:
  short_description: Say whether a regular expression matches anywhere in text
  positional: pattern, ignorecase, multiline
  options:
    _input: *text
    pattern: *pattern
    ignorecase: *ignorecase
    multiline: *multiline
  examples: |
    {{ 'eu-web12' is search('web') }}
    # => true

regex:
  short_description: Say whether a regular expression matches text in a chosen way
  positional: pattern, ignorecase, multiline, match_type
  options:
    _input: *text
    pattern: *pattern
    ignorecase: *ignorecase
    multiline: *multiline
    match_type:
      description: Whether the match may be anywhere, must be at the start, or must be the whole text.
      type: str
      default: search
      choices: [search, match, fullmatch]
  examples: |
    {{ 'web12.old' is regex('web[0-9]+', match_type='fullmatch') }}
    # => false

version:
  aliases: [version_compare]
  short_description: Compare two versions
  positional: version, operator, strict, version_type
  options:
    _input:
      description: The version on the left.
      type: str
      required: true
    version:
      description: The version on the right.
      type: str
      required: true
    operator:
      description: The comparison.
      type: str
      default: eq
      choices: ["==", "=", eq, "<", lt, "<=", le, ">", gt, ">=", ge, "!=", "<>", ne]
    strict:
      description: Does as the version_type strict does. The two cannot be given together.
      type: bool
    version_type:
      description: The rules by which versions are read. Without it, they are loose.
      type: str
      choices: [loose, strict, semver, semantic, pep440]
  examples: |
    {{ '1.10.2' is version('1.9.4', '>=') }}
    # => true

uri:
  short_description: Say whether text can be read as a URI
  positional: schemes
  options:
    _input: *text
    schemes: &schemes
      description: The schemes that are allowed. Without it, any is.
      type: list
  examples: |
    {{ 'mailto:ops@example.com' is uri(['mailto']) }}
    # => true

url:
  short_description: Say whether text is a URL that names a host, or has the scheme file
  positional: schemes
  options:
    _input: *text
    schemes: *schemes
  examples: |
    {{ 'http://example.com' is url(['https']) }}
    # => false

urn:
  short_description: Say whether text is a URI with the scheme urn
  options:
    _input: *text
  examples: |
    {{ 'urn:ietf:rfc:3986' is urn }}
    # => true
