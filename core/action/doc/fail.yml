module: fail
short_description: Fail the task for this host
options:
  msg:
    description: The reason to show.
    type: raw
    default: Failed as requested from task
