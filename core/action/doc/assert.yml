module: assert
short_description: Fail unless some conditions hold
options:
  that:
    description: A condition as in when, or a list of them.
    type: raw
    required: true
  fail_msg:
    description: Text, or a list of lines, to show when a condition is false.
    type: raw
    default: Assertion failed
    aliases: [msg]
  success_msg:
    description: Text, or a list of lines, to show when all conditions hold.
    type: raw
    default: All assertions passed
  quiet:
    description: Show the result only as any other task's is shown.
    type: bool
    default: false
