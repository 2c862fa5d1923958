env:
  short_description: Read environment variables of the controller
  options:
    _terms:
      description: The names of the variables.
      type: list
      required: true
    default:
      description: The result for a variable that is not set.
      type: raw
      default: ""
  examples: |
    # HOME is /home/deploy on the controller.
    {{ lookup('env', 'HOME') }}
    # => "/home/deploy"

vars:
  short_description: Give the values of variables by their names
  options:
    _terms:
      description: The names of the variables.
      type: list
      required: true
    default:
      description: The result for a variable that is not defined. Without it, the result is undefined.
      type: raw
  examples: |
    # The variable web_ports is [80, 443].
    {{ lookup('vars', 'web' ~ '_ports') }}
    # => [80, 443]

varnames:
  short_description: List the names of the variables that match regular expressions
  options:
    _terms:
      description: Python regular expressions, which may match anywhere in a name.
      type: list
      required: true
  examples: |
    # The variable web_ports is [80, 443].
    {{ query('varnames', '^web_') }}
    # => ["web_ports"]

community.general.merge_variables:
  short_description: Merge the lists or mappings of all variables whose names match, in the order of the names
  options:
    _terms:
      description: The patterns. Each gives one result.
      type: list
      required: true
    pattern_type:
      description: How a name is compared with a pattern.
      type: str
      default: regex
      choices: [regex, prefix, suffix]
    initial_value:
      description: The list or the mapping that the variables are merged into.
      type: raw
    override:
      description: What to do if two mappings set the same key to something that cannot be merged.
      type: str
      default: error
      choices: [error, warn, ignore]
  examples: |
    # The variable web_ports is [80, 443].
    {{ lookup('community.general.merge_variables', '_ports$', initial_value=[22]) }}
    # => [22, 80, 443]

inventory_hostnames:
  short_description: List the hosts of the inventory that match patterns
  options:
    _terms:
      description: Host patterns, as in the hosts keyword of a play.
      type: list
      required: true
  examples: |
    # The group web has the hosts web1 and web2.
    {{ query('inventory_hostnames', 'web:!web2') }}
    # => ["web1"]

config:
  short_description: Give the values of settings
  options:
    _terms:
      description: The names of the settings, as shevek config shows them.
      type: list
      required: true
    on_missing:
      description: What to do with a name that is not a setting.
      type: str
      default: error
      choices: [error, warn, skip]
    plugin_type:
      description: The type of the plugin whose options are named, such as connection. It needs plugin_name.
      type: str
    plugin_name:
      description: The name of that plugin.
      type: str
    show_origin:
      description: Gives pairs of a value and where it was set.
      type: bool
      default: false
  examples: |
    {{ lookup('config', 'DEFAULT_BECOME_METHOD') }}
    # => "sudo"

community.general.collection_version:
  short_description: Give the versions of installed collections
  options:
    _terms:
      description: The names of the collections, as namespace.name.
      type: list
      required: true
    result_not_found:
      description: The result for a collection that is not installed.
      type: raw
    result_no_version:
      description: The result for a collection that states no version.
      type: str
      default: "*"
  examples: |
    {{ lookup('community.general.collection_version', 'acme.tools', result_not_found='missing') }}
    # => "missing"

pipe:
  short_description: Run commands on the controller, and give the output of each without white space at its end
  options:
    _terms: &commands
      description: The commands. Each is run by /bin/sh in the playbook's directory, and must exit with 0.
      type: list
      required: true
  examples: |
    {{ lookup('pipe', 'echo ready') }}
    # => "ready"

lines:
  short_description: Run commands on the controller, and list the lines of their output
  options:
    _terms: *commands
  examples: |
    {{ query('lines', 'echo one; echo two') }}
    # => ["one", "two"]

url:
  short_description: Download text to the controller
  options:
    _terms:
      description: The URLs.
      type: list
      required: true
    split_lines:
      description: Gives each line as an item, in place of the whole text.
      type: bool
      default: true
    validate_certs:
      description: Checks the server's certificate.
      type: bool
      default: true
    ca_path:
      description: A file or a directory of the authorities to trust.
      type: str
    use_proxy:
      description: Uses the proxy that the environment names.
      type: bool
      default: true
    username:
      description: The user to log in as.
      type: str
    password:
      description: The password of that user.
      type: str
    force_basic_auth:
      description: Sends the login with the first request, without waiting to be asked.
      type: bool
      default: false
    use_netrc:
      description: Looks for a login in the .netrc file.
      type: bool
      default: true
    headers:
      description: Further headers of the request.
      type: dict
    unredirected_headers:
      description: The names of headers that are not sent on after a redirect.
      type: list
    follow_redirects:
      description: Redirects are followed unless this is none or no.
      type: str
      default: urllib2
    http_agent:
      description: The User-Agent header.
      type: str
      default: ansible-httpget
    force:
      description: Asks caches for a fresh copy.
      type: bool
      default: false
    timeout:
      description: How many seconds to wait for the server.
      type: float
      default: 10
    unix_socket:
      description: A Unix socket to connect to, in place of the URL's host.
      type: str
  examples: |
    # The server answers with the line: 1.4.2
    {{ lookup('url', 'https://example.com/latest.txt') }}
    # => "1.4.2"
