module: pause
short_description: Wait for some time, or for the operator
options:
  minutes:
    description: How long to wait. A fraction is dropped.
    type: float
  seconds:
    description: How long to wait. A fraction is dropped, and the least is 1.
    type: float
  prompt:
    description: The text to show. With no time given, what is typed is returned as user_input.
  echo:
    description: Whether to show what is typed.
    type: bool
    default: true
mutually_exclusive: [[minutes, seconds]]
