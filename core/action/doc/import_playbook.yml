module: import_playbook
short_description: Put another playbook's plays here when the playbook is loaded
options:
  free_form: {description: The playbook's file., required: true}
