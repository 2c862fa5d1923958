module: iptables
short_description: Keep a rule, chain or policy in the running firewall
description:
  - Nothing is saved for the next boot. A value that starts with ! is negated.
options:
  table:
    description: The table.
    type: str
    default: filter
    choices: [filter, nat, mangle, raw, security]
  chain:
    description: The chain.
    type: str
  state:
    description: Whether the rule is there.
    type: str
    default: present
    choices: [absent, present]
  action:
    description: Whether a new rule goes last or first.
    type: str
    default: append
    choices: [append, insert]
  rule_num:
    description: With insert, the rule's place.
    type: str
  ip_version:
    description: Whether iptables, ip6tables or both are used.
    type: str
    default: ipv4
    choices: [ipv4, ipv6, both]
  flush:
    description: Remove every rule of the chain, or of the table.
    type: bool
    default: false
  policy:
    description: Set the chain's policy, instead of keeping a rule.
    type: str
    choices: [ACCEPT, DROP, QUEUE, RETURN]
  chain_management:
    description: If the task has no rule, make or delete the chain.
    type: bool
    default: false
  numeric:
    description: List chains without looking up names.
    type: bool
    default: false
  wait:
    description: The seconds to wait for the xtables lock.
    type: str
  protocol:
    description: The protocol.
    type: str
  source:
    description: The source address.
    type: str
  destination:
    description: The destination address.
    type: str
  source_port:
    description: The source port, or a range.
    type: str
  destination_port:
    description: The destination port, or a range.
    type: str
  destination_ports:
    description: Several destination ports or ranges.
    type: list
    elements: str
    default: []
  src_range:
    description: A range of source addresses.
    type: str
  dst_range:
    description: A range of destination addresses.
    type: str
  in_interface:
    description: The interface that packets come in on.
    type: str
  out_interface:
    description: The interface that packets go out on.
    type: str
  match:
    description: Extensions to match with.
    type: list
    elements: str
    default: []
  match_set:
    description: An ipset to match.
    type: str
  match_set_flags:
    description: Which parts of a packet are looked for in the set.
    type: str
    choices: [src, dst, "src,dst", "dst,src", "src,src", "dst,dst"]
  ctstate:
    description: The connection states to match.
    type: list
    elements: str
    default: []
  tcp_flags:
    description: TCP flags to match.
    type: dict
    suboptions:
      flags:
        description: Those to look at.
        type: list
        elements: str
      flags_set:
        description: Those that must be set.
        type: list
        elements: str
  syn:
    description: Match packets that open a connection, or all others.
    type: str
    default: ignore
    choices: [ignore, match, negate]
  fragment:
    description: Match only later fragments.
    type: str
  icmp_type:
    description: The ICMP type.
    type: str
  uid_owner:
    description: The user who sent the packet.
    type: str
  gid_owner:
    description: The group that sent the packet.
    type: str
  limit:
    description: The highest rate of matches, such as 5/second.
    type: str
  limit_burst:
    description: The matches allowed before limit applies.
    type: str
  comment:
    description: The rule's comment.
    type: str
  set_counters:
    description: The rule's first packet and byte counts.
    type: str
  jump:
    description: The target.
    type: str
  goto:
    description: A chain to go on in, without coming back.
    type: str
  gateway:
    description: Where TEE sends its copies.
    type: str
  to_source:
    description: The address for SNAT.
    type: str
  to_destination:
    description: The address for DNAT.
    type: str
  to_ports:
    description: The ports to redirect to.
    type: str
  reject_with:
    description: The answer to send. It implies the target REJECT.
    type: str
  log_prefix:
    description: Text for the log. It implies the target LOG.
    type: str
  log_level:
    description: The log's level. It implies the target LOG.
    type: str
    choices: ["0", "1", "2", "3", "4", "5", "6", "7", emerg, alert, crit, error, warning, notice, info, debug]
  set_dscp_mark:
    description: The DSCP value to set. Needs jump.
    type: str
  set_dscp_mark_class:
    description: The DSCP class to set. Needs jump.
    type: str
mutually_exclusive: [[set_dscp_mark, set_dscp_mark_class], [flush, policy]]
required_if: [[jump, TEE, [gateway]], [jump, tee, [gateway]], [flush, false, [chain]]]
required_by: {set_dscp_mark: [jump], set_dscp_mark_class: [jump], match_set: [match_set_flags], match_set_flags: [match_set]}
