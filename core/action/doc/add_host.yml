module: add_host
short_description: Add a host to the inventory for the rest of the run
description: It runs on one host of the batch. Every other option becomes a variable of the new host.
passes_other_options: true
options:
  name:
    description: The host's name, with an optional :PORT.
    aliases: [host, hostname]
    required: true
  groups:
    description: The groups to put it in.
    type: list
    aliases: [group, groupname]
