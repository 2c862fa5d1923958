file:
  short_description: Read files on the controller, decrypting those that are vaults
  options:
    _terms: &files
      description: The files. A relative path is searched for in the files directory of the role and of the playbook, and beside them.
      type: list
      required: true
    lstrip:
      description: Removes white space from the start.
      type: bool
      default: false
    rstrip:
      description: Removes white space from the end.
      type: bool
      default: true
  examples: |
    # The file files/motd has the line: Welcome
    {{ lookup('file', 'motd') }}
    # => "Welcome"

unvault:
  short_description: Read files on the controller whole, decrypting those that are vaults
  options:
    _terms: *files
  examples: |
    # The file files/motd has the line: Welcome
    {{ lookup('unvault', 'motd') }}
    # => "Welcome\n"

template:
  short_description: Render template files on the controller
  options:
    _terms:
      description: The templates. A relative path is searched for in the templates directory of the role and of the playbook, and beside them.
      type: list
      required: true
    template_vars:
      description: Further variables for the template.
      type: dict
    trim_blocks:
      description: Drops the line feed that follows a statement.
      type: bool
      default: true
    variable_start_string:
      description: What opens an expression.
      type: str
      default: "{{"
    variable_end_string:
      description: What closes an expression.
      type: str
      default: "}}"
    comment_start_string:
      description: What opens a comment.
      type: str
      default: "{#"
    comment_end_string:
      description: What closes a comment.
      type: str
      default: "#}"
  examples: |
    # The file templates/listen.j2 has the line: listen {{ port }};
    {{ lookup('template', 'listen.j2', template_vars={'port': 80}) }}
    # => "listen 80;\n"

fileglob:
  short_description: List the files on the controller that match patterns
  options:
    _terms:
      description: Shell patterns, of which only the last part may have wildcards. They are searched for as the file lookup's paths are.
      type: list
      required: true
  examples: |
    # The file files/motd has the line: Welcome
    {{ query('fileglob', 'mo*') | map('basename') }}
    # => ["motd"]

first_found:
  short_description: Give the path of the first of some files that exists on the controller
  options:
    _terms:
      description: The files to try, or mappings with the keys files, paths and skip.
      type: list
    files:
      description: The files to try, if there are no terms.
      type: list
    paths:
      description: The directories in which each file is tried.
      type: list
    skip:
      description: Gives nothing if no file is found, in place of failing.
      type: bool
      default: false
  examples: |
    # The file files/motd has the line: Welcome
    {{ lookup('first_found', ['motd.debian', 'motd'], paths=['files']) | basename }}
    # => "motd"

csvfile:
  short_description: Find a row of a CSV file by its key, and give one of its fields
  options:
    _terms:
      description: The keys. Each may be followed by options, as words such as col=2.
      type: list
      required: true
    file:
      description: The file.
      type: str
      default: ansible.csv
    delimiter:
      description: The character that parts the fields, or TAB.
      type: str
      default: TAB
    col:
      description: The column to give, from 0.
      type: int
      default: 1
    keycol:
      description: The column that has the keys, from 0.
      type: int
      default: 0
    default:
      description: The result if no row has the key.
      type: raw
    encoding: &encoding
      description: The encoding of the file.
      type: str
      default: utf-8
  examples: |
    # The file files/ports.csv has the line: https,443
    {{ lookup('csvfile', 'https', file='ports.csv', delimiter=',') }}
    # => "443"

ini:
  short_description: Read a setting from an INI file or a Java properties file
  options:
    _terms:
      description: The keys. Each may be followed by options, as words such as section=db.
      type: list
      required: true
    file:
      description: The file.
      type: str
      default: ansible.ini
    type:
      description: The kind of file. A properties file has no sections.
      type: str
      default: ini
      choices: [ini, properties]
    section:
      description: The section that has the key.
      type: str
      default: global
    re:
      description: Takes the key as a regular expression, and gives the value of every key whose start matches.
      type: bool
      default: false
    default:
      description: The result if the key is missing.
      type: raw
      default: ""
    case_sensitive:
      description: Treats upper and lower case in keys as different.
      type: bool
      default: false
    allow_no_value:
      description: Accepts lines that have a key and no value.
      type: bool
      default: false
    interpolation:
      description: Replaces %(name)s in a value with the value of that key.
      type: bool
      default: true
    encoding: *encoding
  examples: |
    # The file files/app.properties has the line: port=5432
    {{ lookup('ini', 'port', file='app.properties', type='properties') }}
    # => "5432"

community.general.filetree:
  short_description: List all that is under directories, each with its path, state, owner, group, mode, size and times
  options:
    _terms:
      description: The directories. Of the same relative path in two of them, the first counts.
      type: list
      required: true
  examples: |
    # The file files/site/index.html has the line: Hello
    {{ query('community.general.filetree', 'site') | map(attribute='path') }}
    # => ["index.html"]

password:
  short_description: Give the password that a file on the controller holds, and make both if the file is missing
  options:
    _terms:
      description: The files, relative to the playbook's directory. With /dev/null nothing is kept. Each may be followed by options, as words such as length=12.
      type: list
      required: true
    length:
      description: The length of a new password.
      type: int
      default: 20
    chars:
      description: The characters of a new password, or the names of sets such as ascii_lowercase, hexdigits and punctuation.
      type: list
      default: [ascii_letters, digits, ".,:-_"]
    encrypt:
      description: Gives a hash in this scheme, such as sha512_crypt or bcrypt, in place of the password. The salt is kept in the file.
      type: str
    ident:
      description: The variant of bcrypt, such as 2b.
      type: str
    seed:
      description: Makes the same password every time for the same seed, so it is only as secret as the seed.
      type: str
  examples: |
    {{ lookup('password', 'credentials/db', length=24) | length }}
    # => 24
