module: uri
short_description: Make an HTTP request from a node
description: The result has the status, each header, and as json the content if its type is JSON. The task is skipped in check mode.
options:
  method: {description: The HTTP method., type: str, default: GET}
  body: {description: "What to send: text, or data that body_format can encode.", type: raw}
  body_format:
    description:
      - How to encode body, which also sets the Content-Type.
      - A field of form-multipart is text, or a mapping of filename, content, mime_type and multipart_encoding.
    type: str
    default: raw
    choices: [form-urlencoded, json, raw, form-multipart]
  src: {description: A file to send as the body., type: path}
  remote_src: {description: "src and the files of a form are on the node, not on the controller.", type: bool, default: false}
  dest: {description: A file or folder to save the content to., type: path}
  return_content: {description: Put the content in the result., type: bool, default: false}
  status_code: {description: The statuses that mean success., type: list, elements: int, default: [200]}
  follow_redirects:
    description: Which redirects to follow. safe follows those of GET and HEAD, and urllib2 also turns a POST into a GET.
    type: str
    default: safe
    choices: [all, "no", none, safe, urllib2, "yes"]
  creates: {description: Do nothing if this path exists., type: path}
  removes: {description: Do nothing unless this path exists., type: path}
  timeout: {description: Seconds that the server may stay silent., type: int, default: 30}
  headers: {description: Headers to send., type: dict, default: {}}
  unix_socket: {description: A Unix socket to connect to instead of the URL's host., type: path}
  ca_path: {description: A file with the only certificates to trust., type: path}
  url_username: {description: The user for Basic or Digest authentication., type: str, aliases: [user]}
extends_documentation_fragment: [url, files]
mutually_exclusive:
  - [body, src]
