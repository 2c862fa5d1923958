module: cron
short_description: Keep a job or a variable in a crontab
options:
  name:
    description: What identifies the job, in a comment above it. With env, the variable.
    type: str
    required: true
  state:
    description: Whether the entry is there.
    type: str
    default: present
    choices: [absent, present]
  job:
    description: The command, or with env the variable's value. Required with present.
    type: str
    aliases: [value]
  user:
    description: Whose crontab it is, or with cron_file who runs the job.
    type: str
  cron_file:
    description: A file to keep instead of a user's crontab, relative to /etc/cron.d. It is deleted when it becomes empty.
    type: path
  minute:
    description: The minutes at which the job runs.
    type: str
    default: "*"
  hour:
    description: The hours at which the job runs.
    type: str
    default: "*"
  day:
    description: The days of the month on which the job runs.
    type: str
    default: "*"
    aliases: [dom]
  month:
    description: The months in which the job runs.
    type: str
    default: "*"
  weekday:
    description: The days of the week on which the job runs.
    type: str
    default: "*"
    aliases: [dow]
  special_time:
    description: A named schedule, instead of the five fields.
    type: str
    choices: [reboot, yearly, annually, monthly, weekly, daily, hourly]
  disabled:
    description: Keep the job as a comment.
    type: bool
    default: false
  env:
    description: Keep a variable rather than a job. A new one goes first.
    type: bool
    default: false
  insertafter:
    description: With env, the variable that a new one follows.
    type: str
  insertbefore:
    description: With env, the variable that a new one precedes.
    type: str
  backup:
    description: Save the old crontab in a temporary file, whose name is returned.
    type: bool
    default: false
mutually_exclusive: [[insertafter, insertbefore]]
