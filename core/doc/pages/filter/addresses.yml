ansible.utils.ipaddr:
  short_description: Check an IP address or a network, or give one of its properties
  positional: query
  options:
    _input:
      description: An address or a network, or a list of them. What is not valid gives false, or is dropped from a list.
      type: raw
      required: true
    query:
      description: What to give, such as address, network, netmask, prefix, broadcast, size, first_usable, last_usable, revdns, public or private. A number gives the address at that place, and a network keeps only what is inside it.
      type: raw
  examples: |
    {{ '192.0.2.10/24' | ansible.utils.ipaddr('netmask') }}
    # => "255.255.255.0"

ansible.utils.ipv4:
  short_description: Do as ipaddr does, but only for IPv4
  positional: query
  options:
    _input: &addresses
      description: An address or a network, or a list of them.
      type: raw
      required: true
    query: &query
      description: What to give in place of the address, as for the ipaddr filter.
      type: str
  examples: |
    {{ ['192.0.2.10', '2001:db8::1'] | ansible.utils.ipv4 }}
    # => ["192.0.2.10"]

ansible.utils.ipv6:
  short_description: Do as ipaddr does, but only for IPv6
  positional: query
  options:
    _input: *addresses
    query: *query
  examples: |
    {{ ['192.0.2.10', '2001:db8::1'] | ansible.utils.ipv6 }}
    # => ["2001:db8::1"]

ansible.utils.ipwrap:
  short_description: Put IPv6 addresses in square brackets, and leave all else alone
  positional: query
  options:
    _input: *addresses
    query:
      description: Wraps only the addresses for which ipaddr answers this query.
      type: str
  examples: |
    {{ ['192.0.2.10', '2001:db8::1'] | ansible.utils.ipwrap }}
    # => ["192.0.2.10", "[2001:db8::1]"]

ansible.utils.ipsubnet:
  short_description: Count the subnets of a network, or give one of them
  positional: query, index
  options:
    _input: &network
      description: An address with a prefix length.
      type: str
      required: true
    query:
      description: The prefix length of the subnets. If it is a larger network, the result is the input's place in that, from 1.
      type: raw
    index:
      description: Which subnet to give, from 0, or from the end if negative. Without it, they are counted.
      type: int
  examples: |
    {{ '10.0.0.0/16' | ansible.utils.ipsubnet(24, 5) }}
    # => "10.0.5.0/24"

ansible.utils.nthhost:
  short_description: Give the address at a place in a network
  positional: query
  options:
    _input: *network
    query:
      description: The place, from 0, or from the end if negative.
      type: int
      required: true
  examples: |
    {{ '10.0.0.0/24' | ansible.utils.nthhost(10) }}
    # => "10.0.0.10"

ansible.utils.next_nth_usable:
  short_description: Give a later address that a host in the same network may have
  positional: offset
  options:
    _input: *network
    offset:
      description: How many addresses to go forward.
      type: int
      required: true
  examples: |
    {{ '10.0.0.5/24' | ansible.utils.next_nth_usable(2) }}
    # => "10.0.0.7"

ansible.utils.previous_nth_usable:
  short_description: Give an earlier address that a host in the same network may have
  positional: offset
  options:
    _input: *network
    offset:
      description: How many addresses to go back.
      type: int
      required: true
  examples: |
    {{ '10.0.0.5/24' | ansible.utils.previous_nth_usable(2) }}
    # => "10.0.0.3"

ansible.utils.network_in_network:
  short_description: Say whether a network holds an address or another network
  positional: test
  options:
    _input: *network
    test:
      description: The address or the network to look for.
      type: str
      required: true
  examples: |
    {{ '10.0.0.0/16' | ansible.utils.network_in_network('10.0.3.0/24') }}
    # => true

ansible.utils.network_in_usable:
  short_description: Say whether something is within the addresses that a network's hosts may have
  positional: test
  options:
    _input: *network
    test:
      description: The address or the network to look for.
      type: str
      required: true
  examples: |
    {{ '10.0.0.0/24' | ansible.utils.network_in_usable('10.0.0.255') }}
    # => false

ansible.utils.ipmath:
  short_description: Add a number to an address
  positional: amount
  options:
    _input:
      description: The address.
      type: str
      required: true
    amount:
      description: The number, which may be negative.
      type: int
      required: true
  examples: |
    {{ '10.0.0.250' | ansible.utils.ipmath(10) }}
    # => "10.0.1.4"

ansible.utils.ip4_hex:
  short_description: Write an IPv4 address in hexadecimal
  positional: delimiter
  options:
    _input:
      description: The address.
      type: str
      required: true
    delimiter:
      description: What to put between the octets.
      type: str
      default: ""
  examples: |
    {{ '192.0.2.10' | ansible.utils.ip4_hex }}
    # => "c000020a"

ansible.utils.cidr_merge:
  short_description: Merge addresses and networks into as few networks as possible
  positional: action
  options:
    _input:
      description: The addresses and networks.
      type: list
      required: true
    action:
      description: With span, the result is the one smallest network that holds them all.
      type: str
      default: merge
      choices: [merge, span]
  examples: |
    {{ ['10.0.0.0/24', '10.0.1.0/24'] | ansible.utils.cidr_merge }}
    # => ["10.0.0.0/23"]

ansible.utils.reduce_on_network:
  short_description: Keep the addresses that are in a network
  positional: network
  options:
    _input:
      description: The addresses.
      type: list
      required: true
    network:
      description: The network.
      type: str
      required: true
  examples: |
    {{ ['10.0.0.5', '192.0.2.10'] | ansible.utils.reduce_on_network('10.0.0.0/8') }}
    # => ["10.0.0.5"]

ansible.utils.usable_range:
  short_description: List and count all the addresses of a network
  options:
    _input:
      description: A network with no host bits set.
      type: str
      required: true
  examples: |
    {{ '10.0.0.0/31' | ansible.utils.usable_range }}
    # => {"usable_ips": ["10.0.0.0", "10.0.0.1"], "number_of_ips": 2}

ansible.utils.slaac:
  short_description: Give the IPv6 address that a host forms from its MAC address
  positional: query
  options:
    _input:
      description: An IPv6 network.
      type: str
      required: true
    query:
      description: The MAC address.
      type: str
      required: true
  examples: |
    {{ '2001:db8::/64' | ansible.utils.slaac('52:54:00:12:34:56') }}
    # => "2001:db8::5054:ff:fe12:3456"

ansible.utils.hwaddr:
  aliases: [ansible.utils.macaddr]
  short_description: Check a MAC address, or write it in another notation
  positional: query
  options:
    _input:
      description: A MAC address in any usual notation.
      type: str
      required: true
    query:
      description: The notation. Without it, a valid address is given back as it is.
      type: str
      choices: [bool, int, bare, cisco, linux, unix, eui48, win, pgsql, postgresql, psql]
  examples: |
    {{ '52:54:00:12:34:56' | ansible.utils.hwaddr('cisco') }}
    # => "5254.0012.3456"

community.general.random_mac:
  aliases: [random_mac]
  short_description: Complete a MAC address with random octets
  positional: seed
  options:
    _input:
      description: The first octets, at most five, with colons between them.
      type: str
      required: true
    seed:
      description: Gives the same result every time for the same seed, such as the host's name.
      type: raw
  examples: |
    {{ '52:54:00' | community.general.random_mac(seed='web1') }}
    # => "52:54:00:63:d2:09"
