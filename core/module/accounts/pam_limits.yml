module: pam_limits
short_description: Keep a line of limits.conf
options:
  domain:
    description: A user, @group, wildcard or range of ids.
    type: str
    required: true
  limit_type:
    description: Which limit it is. A dash means both.
    type: str
    required: true
    choices: [soft, hard, "-"]
  limit_item:
    description: What is limited.
    type: str
    required: true
    choices: [core, data, fsize, memlock, nofile, rss, stack, cpu, nproc, as, maxlogins, maxsyslogins, priority, locks, sigpending, msgqueue, nice, rtprio, chroot]
  value:
    description: A number, or unlimited, infinity or -1. For nice and priority, from -20 to 19.
    type: str
    required: true
  use_max:
    description: Keep the present value if it is higher.
    type: bool
    default: false
  use_min:
    description: Keep the present value if it is lower.
    type: bool
    default: false
  comment:
    description: A comment at the end of the line.
    type: str
    default: ""
  dest:
    description: The file, which is made if it is missing.
    type: str
    default: /etc/security/limits.conf
  backup:
    description: Keep a copy of the old file.
    type: bool
    default: false
