module: get_url
short_description: Download a file to a node
description: A file that is there is fetched again only if the server has a newer one, or checksum does not match it.
options:
  dest: {description: "The file to write, or a folder that gets it under the name that the server or the URL gives.", type: path, required: true}
  checksum:
    description: ALGORITHM:SUM, which the file must match. SUM may be the URL of a list such as sha256sum writes. The algorithm is md5, sha1, sha224, sha256, sha384 or sha512.
    type: str
    default: ""
  backup: {description: Keep the old file under a name with the time in it., type: bool, default: false}
  tmp_dest: {description: "The folder to download in. Without it, remote_tmp.", type: path}
  timeout: {description: Seconds that the server may stay silent., type: int, default: 10}
  headers: {description: Headers to send., type: dict}
  url_username: {description: The user for Basic or Digest authentication., type: str, aliases: [username]}
extends_documentation_fragment: [url, files]
