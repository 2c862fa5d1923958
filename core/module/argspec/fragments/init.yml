options:
  enabled:
    description: Whether the service starts at boot.
    type: bool
  pattern:
    description: Text in the output of ps that shows the service to be running, for a script with no status.
    type: str
