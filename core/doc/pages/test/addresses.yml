ansible.utils.ip:
  short_description: Say whether text is an IP address, or a network with no host bits set
  options:
    _input: &text
      description: The text.
      type: str
      required: true
  examples: |
    {{ '192.0.2.0/24' is ansible.utils.ip }}
    # => true

ansible.utils.ipv4:
  short_description: Say whether text is an IPv4 address, or such a network with no host bits set
  options:
    _input: *text
  examples: |
    {{ '192.0.2.0/24' is ansible.utils.ipv4 }}
    # => true

ansible.utils.ipv6:
  short_description: Say whether text is an IPv6 address, or such a network with no host bits set
  options:
    _input: *text
  examples: |
    {{ '2001:db8::/32' is ansible.utils.ipv6 }}
    # => true

ansible.utils.ip_address:
  short_description: Say whether text is an IP address with no prefix length
  options:
    _input: *text
  examples: |
    {{ '192.0.2.0/24' is ansible.utils.ip_address }}
    # => false

ansible.utils.ipv4_address:
  short_description: Say whether text is an IPv4 address with no prefix length
  options:
    _input: *text
  examples: |
    {{ '192.0.2.10' is ansible.utils.ipv4_address }}
    # => true

ansible.utils.ipv6_address:
  short_description: Say whether text is an IPv6 address with no prefix length
  options:
    _input: *text
  examples: |
    {{ '2001:db8::1' is ansible.utils.ipv6_address }}
    # => true

ansible.utils.ipv4_netmask:
  short_description: Say whether text is an IPv4 netmask
  options:
    _input: *text
  examples: |
    {{ '255.255.255.0' is ansible.utils.ipv4_netmask }}
    # => true

ansible.utils.ipv4_hostmask:
  short_description: Say whether text is an IPv4 host mask, which is a netmask with its bits inverted
  options:
    _input: *text
  examples: |
    {{ '0.0.0.255' is ansible.utils.ipv4_hostmask }}
    # => true

ansible.utils.loopback:
  short_description: Say whether an address is a loopback address
  options:
    _input: &address
      description: An IP address.
      type: str
      required: true
  examples: |
    {{ '127.0.0.1' is ansible.utils.loopback }}
    # => true

ansible.utils.multicast:
  short_description: Say whether an address is a multicast address
  options:
    _input: *address
  examples: |
    {{ '224.0.0.251' is ansible.utils.multicast }}
    # => true

ansible.utils.unspecified:
  short_description: Say whether an address is all zeros
  options:
    _input: *address
  examples: |
    {{ '0.0.0.0' is ansible.utils.unspecified }}
    # => true

ansible.utils.private:
  short_description: Say whether an address is kept for private or special use
  options:
    _input: *address
  examples: |
    {{ '10.0.0.5' is ansible.utils.private }}
    # => true

ansible.utils.public:
  short_description: Say whether an address is for use on the internet
  options:
    _input: *address
  examples: |
    {{ '10.0.0.5' is ansible.utils.public }}
    # => false

ansible.utils.mac:
  short_description: Say whether text is a MAC address
  options:
    _input: *text
  examples: |
    {{ '52:54:00:12:34:56' is ansible.utils.mac }}
    # => true

ansible.utils.in_network:
  short_description: Say whether an address is in a network
  positional: network
  options:
    _input: &network
      description: An address, or a network with no host bits set.
      type: str
      required: true
    network:
      description: The network.
      type: str
      required: true
  examples: |
    {{ '10.0.0.5' is ansible.utils.in_network('10.0.0.0/24') }}
    # => true

ansible.utils.in_any_network:
  short_description: Say whether an address is in at least one of some networks
  positional: networks
  options:
    _input: *network
    networks: &networks
      description: The networks.
      type: list
      required: true
  examples: |
    {{ '10.0.0.5' is ansible.utils.in_any_network(['10.0.0.0/8', '192.168.0.0/16']) }}
    # => true

ansible.utils.in_one_network:
  short_description: Say whether an address is in exactly one of some networks
  positional: networks
  options:
    _input: *network
    networks: *networks
  examples: |
    {{ '10.0.0.5' is ansible.utils.in_one_network(['10.0.0.0/8', '10.0.0.0/24']) }}
    # => false

ansible.utils.subnet_of:
  short_description: Say whether a network is within another
  positional: network_b
  options:
    _input: *network
    network_b:
      description: The other network.
      type: str
      required: true
  examples: |
    {{ '10.0.3.0/24' is ansible.utils.subnet_of('10.0.0.0/16') }}
    # => true

ansible.utils.supernet_of:
  short_description: Say whether a network holds another
  positional: network_b
  options:
    _input: *network
    network_b:
      description: The other network.
      type: str
      required: true
  examples: |
    {{ '10.0.0.0/16' is ansible.utils.supernet_of('10.0.3.0/24') }}
    # => true
