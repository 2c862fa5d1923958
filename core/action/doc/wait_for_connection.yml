module: wait_for_connection
short_description: Wait until a host can run a module
options:
  connect_timeout: {description: "Seconds that a try may take. It is doubled after each try that runs out, for the sake of slow hosts.", type: int, default: 5}
  delay: {description: Seconds before the first try., type: int, default: 0}
  sleep: {description: Seconds between tries., type: int, default: 1}
  timeout: {description: Seconds after which to fail., type: int, default: 600}
