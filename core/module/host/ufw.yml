module: ufw
short_description: Configure the ufw firewall
options:
  state:
    description: Turn the firewall on or off, load it again, or put back its first settings.
    type: str
    choices: [enabled, disabled, reloaded, reset]
  default:
    description: The policy for a direction.
    type: str
    choices: [allow, deny, reject]
    aliases: [policy]
  logging:
    description: How much is logged.
    type: str
    choices: [full, high, low, medium, "off", "on"]
  direction:
    description: The direction of a rule or policy.
    type: str
    choices: [in, incoming, out, outgoing, routed]
  rule:
    description: What a rule does.
    type: str
    choices: [allow, deny, limit, reject]
  delete:
    description: Remove the rule.
    type: bool
    default: false
  route:
    description: The rule is for forwarded packets.
    type: bool
    default: false
  insert:
    description: The rule's place, counted as insert_relative_to says.
    type: int
  insert_relative_to:
    description: What insert is added to. With zero, 1 is the first rule.
    type: str
    default: zero
    choices: [zero, first-ipv4, last-ipv4, first-ipv6, last-ipv6]
  interface:
    description: The rule's interface, in its direction.
    type: str
    aliases: [if]
  interface_in:
    description: The interface that packets come in on.
    type: str
    aliases: [if_in]
  interface_out:
    description: The interface that packets go out on.
    type: str
    aliases: [if_out]
  log:
    description: Log new connections that the rule matches.
    type: bool
    default: false
  from_ip:
    description: The source address.
    type: str
    default: any
    aliases: [from, src]
  from_port:
    description: The source port.
    type: str
  to_ip:
    description: The destination address.
    type: str
    default: any
    aliases: [dest, to]
  to_port:
    description: The destination port.
    type: str
    aliases: [port]
  proto:
    description: The protocol.
    type: str
    choices: [ah, any, esp, ipv6, tcp, udp, gre, igmp, vrrp]
    aliases: [protocol]
  name:
    description: An application's profile, instead of ports.
    type: str
    aliases: [app]
  comment:
    description: The rule's comment.
    type: str
mutually_exclusive: [[name, proto, logging], [direction, interface_in], [direction, interface_out]]
required_one_of: [[state, default, rule, logging]]
required_by: {interface: [direction]}
