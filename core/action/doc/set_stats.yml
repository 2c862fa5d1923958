module: set_stats
short_description: Add figures of your own to the recap
options:
  data:
    description: A mapping of names to values.
    type: raw
  per_host:
    description: Whether they belong to this host, or to the whole run.
    type: raw
    default: false
  aggregate:
    description: Whether to add each value to the one so far, or to replace it.
    type: raw
    default: true
