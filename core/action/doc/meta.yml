module: meta
short_description: Steer the run itself
options:
  free_form:
    description: What to do.
    required: true
    choices: [clear_facts, clear_host_errors, end_batch, end_host, end_play, end_role, flush_handlers, noop, refresh_inventory, reset_connection]
