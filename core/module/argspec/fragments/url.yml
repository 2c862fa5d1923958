options:
  url: {description: "An http, https or file URL. It is fetched from the node, with the node's proxy variables and trusted certificates.", type: str, required: true}
  force: {description: Ask for a fresh copy even if the node has one., type: bool, default: false}
  http_agent: {description: The User-Agent header., type: str, default: ansible-httpget}
  unredirected_headers: {description: "Headers that are not sent again after a redirect, even to the same host. Another host gets no credentials in any case.", type: list, elements: str, default: []}
  decompress: {description: Unpack an answer whose Content-Encoding is gzip., type: bool, default: true}
  use_proxy: {description: "Obey http_proxy, https_proxy and no_proxy.", type: bool, default: true}
  url_password: {description: The password for Basic or Digest authentication., type: str, no_log: true, aliases: [password]}
  force_basic_auth: {description: "Send the credentials at once, rather than when the server asks.", type: bool, default: false}
  use_netrc: {description: "Without a user, take the credentials from $NETRC or ~/.netrc.", type: bool, default: true}
  use_gssapi: {description: Refused if true., type: bool, default: false}
  validate_certs: {description: Check the server's certificate., type: bool, default: true}
  client_cert: {description: "A PEM file with the client's certificate, and perhaps its key.", type: path}
  client_key: {description: A PEM file with the client's key., type: path}
  ciphers: {description: "The cipher suites to offer below TLS 1.3, each by OpenSSL's name for it.", type: list, elements: str}
