module: gather_facts
short_description: Gather a host's facts, as a play does before its tasks
borrows:
  setup: [gather_subset, gather_timeout, filter, fact_path]
