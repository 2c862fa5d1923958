module: wait_for
short_description: Wait for a port, a path or some time
options:
  host: {description: "The address that has the port, as the node sees it.", type: str, default: 127.0.0.1}
  port: {description: The TCP port to wait for., type: int}
  path: {description: The path to wait for., type: path}
  state:
    description: present and started wait for it to be there, absent and stopped for it to be gone, and drained for the port to have no active connection.
    type: str
    default: started
    choices: [absent, drained, present, started, stopped]
  search_regex: {description: "A regular expression that the file, or what the port sends, must match.", type: str}
  timeout: {description: "Seconds after which to fail. With neither port nor path, seconds to sleep.", type: int, default: 300}
  connect_timeout: {description: Seconds that one connection may take., type: int, default: 5}
  delay: {description: Seconds before the first try., type: int, default: 0}
  sleep: {description: Seconds between tries., type: int, default: 1}
  active_connection_states:
    description: The TCP states that count as active.
    type: list
    elements: str
    default: [ESTABLISHED, FIN_WAIT1, FIN_WAIT2, SYN_RECV, SYN_SENT, TIME_WAIT]
  exclude_hosts: {description: Hosts whose connections do not count as active., type: list, elements: str}
  msg: {description: The message to fail with., type: str}
