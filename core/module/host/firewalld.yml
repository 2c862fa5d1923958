module: firewalld
short_description: Change a zone of firewalld
description:
  - A task changes one setting, or with none adds or removes the zone itself.
options:
  state:
    description: enabled or disabled for a setting. present or absent for a zone or its target.
    type: str
    required: true
    choices: [absent, disabled, enabled, present]
  zone: {description: "The zone, if not the default one.", type: str}
  permanent: {description: Change the stored configuration., type: bool, default: false}
  immediate: {description: "Change the running firewall. Without permanent, that is always done.", type: bool, default: false}
  offline: {description: Pass over immediate if firewalld is not running., type: bool, default: false}
  timeout: {description: Seconds after which the running firewall drops the setting again., type: int, default: 0}
  service: {description: A service that firewalld knows., type: str}
  port: {description: "A port or a range, with its protocol, as in 161-162/udp.", type: str}
  protocol: {description: A protocol., type: str}
  port_forward:
    description: One dictionary with port, proto, toport and perhaps toaddr.
    type: list
    elements: dict
  rich_rule: {description: A rule in firewalld's rich language., type: str}
  source: {description: A network that belongs to the zone., type: str}
  interface: {description: "An interface that belongs to the zone, and so leaves any other.", type: str}
  icmp_block: {description: A type of ICMP message to block., type: str}
  icmp_block_inversion: {description: Block all types but those of icmp_block., type: bool}
  masquerade: {description: Masquerade what leaves through the zone., type: bool}
  forward: {description: Forward between the zone's interfaces and sources., type: bool}
  target:
    description: What happens to a packet that no rule of the zone matches.
    type: str
    choices: [default, ACCEPT, DROP, "%%REJECT%%"]
mutually_exclusive:
  - [icmp_block, icmp_block_inversion, service, protocol, port, port_forward, rich_rule, interface, forward, masquerade, source, target]
required_by:
  interface: [zone]
  target: [zone]
