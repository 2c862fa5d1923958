module: async_status
short_description: Read the state of a job that a task with async has started
options:
  jid:
    description: The job's id, which its task returned as ansible_job_id.
    required: true
  mode:
    description: Whether to report on the job, or to remove its file.
    choices: [cleanup, status]
    default: status
  _async_dir:
    description: Where jobs are kept. It is set from ansible_async_dir.
