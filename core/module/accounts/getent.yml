module: getent
short_description: Read a name service database into a fact
description:
  - The fact is getent_DATABASE, and maps the first field of each entry to the others.
options:
  database:
    description: Such as passwd, group or hosts.
    type: str
    required: true
  key:
    description: The one entry to read. Without it, all are read.
    type: str
  service:
    description: The source to ask, such as files, instead of those in nsswitch.conf.
    type: str
  split:
    description: What parts the fields. By default a colon for the account databases, and white space for the rest.
    type: str
  fail_key:
    description: Fail if there is no such key.
    type: bool
    default: true
