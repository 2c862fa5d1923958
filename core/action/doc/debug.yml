module: debug
short_description: Print a message or the value of an expression
options:
  msg:
    description: What to print.
    type: raw
    default: Hello world!
  var:
    description: An expression, without braces, whose value is printed.
    type: raw
  verbosity:
    description: Skip the task unless at least this many -v flags were given.
    type: int
    default: 0
mutually_exclusive:
  - [msg, var]
