module: setup
short_description: Gather facts about a node
options:
  gather_subset:
    description: The groups of facts to gather, such as all, min, network or hardware. A leading ! leaves one out; min stays unless it is left out too.
    type: list
    elements: str
    default: [all]
  gather_timeout:
    description: How many seconds to wait for the size of a network file system.
    type: int
    default: 10
  filter:
    description: Shell patterns for the names of the facts to return.
    type: list
    elements: str
    default: []
  fact_path:
    description: A folder of *.fact files, which hold or print JSON or INI, for ansible_local.
    type: path
    default: /etc/ansible/facts.d
