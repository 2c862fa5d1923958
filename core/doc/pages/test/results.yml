failed:
  aliases: [failure]
  short_description: Say whether a task failed
  options:
    _input: &result
      description: The registered result of a task.
      type: dict
      required: true
  examples: |
    {{ {'failed': true, 'rc': 1} is failed }}
    # => true

succeeded:
  aliases: [success, successful]
  short_description: Say whether a task did not fail
  options:
    _input: *result
  examples: |
    {{ {'failed': false, 'rc': 0} is succeeded }}
    # => true

changed:
  aliases: [change]
  short_description: Say whether a task changed something
  options:
    _input: *result
  examples: |
    {{ {'changed': true} is changed }}
    # => true

skipped:
  aliases: [skip]
  short_description: Say whether a task was skipped
  options:
    _input: *result
  examples: |
    {{ {'changed': false, 'skipped': true} is skipped }}
    # => true

unreachable:
  short_description: Say whether a task could not reach its host
  options:
    _input: *result
  examples: |
    {{ {'unreachable': true} is unreachable }}
    # => true

reachable:
  short_description: Say whether a task did not find its host unreachable
  options:
    _input: *result
  examples: |
    {{ {'changed': false} is reachable }}
    # => true

timedout:
  short_description: Say whether a task was ended by its timeout keyword
  options:
    _input: *result
  examples: |
    {{ {'failed': true, 'timedout': {'period': 30}} is timedout }}
    # => true

started:
  short_description: Say whether an async job has started
  options:
    _input: &job
      description: The registered result of an async task, or of async_status.
      type: dict
      required: true
  examples: |
    {{ {'started': true, 'finished': false} is started }}
    # => true

finished:
  short_description: Say whether an async job has finished
  options:
    _input: *job
  examples: |
    {{ {'started': true, 'finished': false} is finished }}
    # => false
