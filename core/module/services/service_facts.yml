module: service_facts
short_description: List the services in a fact
description:
  - The fact is services. It has systemd's units and the init scripts.
