module: set_fact
short_description: Give a host variables for the rest of the run
description: Every other option is a variable to set.
options:
  cacheable: {description: "Also make each a fact, which a fact cache keeps.", type: bool, default: false}
