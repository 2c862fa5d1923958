module: known_hosts
short_description: Add or remove a host's key in an SSH known_hosts file
options:
  name: {description: "The host, as [HOST]:PORT if the port is not 22.", type: str, required: true, aliases: [host]}
  key: {description: "The whole line, host first. It replaces the host's key of the same kind. Without it, state absent removes all the host's keys.", type: str}
  path: {description: The file to edit. Its folder must exist., type: path, default: ~/.ssh/known_hosts}
  hash_host: {description: Write a hash instead of the host's name., type: bool, default: false}
  state: {description: Whether the key is to be there., type: str, default: present, choices: [absent, present]}
