module: ping
short_description: Check that a node can be reached and can run modules
options:
  data:
    description: What to return as ping. The word crash makes the module fail.
    type: str
    default: pong
