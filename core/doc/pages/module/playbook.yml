add_host:
  examples: |
    - name: Add the new server to the group web for the rest of the run
      ansible.builtin.add_host:
        name: web3
        groups: [web]
        ansible_host: 192.0.2.13
  return:
    add_host:
      description: The host as it was added, with host_name, groups and host_vars.
      type: dict
      returned: success

group_by:
  examples: |
    - name: Group the hosts by their family of systems
      ansible.builtin.group_by:
        key: os_{{ ansible_facts.os_family }}
  return:
    add_group:
      description: The name of the group.
      type: str
      returned: success
    parent_groups:
      description: The groups that it is a child of.
      type: list
      returned: success

assert:
  examples: |
    - name: Stop unless the host has enough memory
      ansible.builtin.assert:
        that:
          - ansible_facts.memtotal_mb >= 2048
        fail_msg: The application needs 2 GB of memory.
  return:
    msg:
      description: The value of success_msg or of fail_msg.
      type: raw
      returned: always
    assertion:
      description: The first condition that is false.
      type: raw
      returned: when a condition is false
    evaluated_to:
      description: It is always false.
      type: bool
      returned: when a condition is false

debug:
  examples: |
    - name: Print a message
      ansible.builtin.debug:
        msg: "{{ inventory_hostname }} runs {{ ansible_facts.distribution }}"

    - name: Print a variable when -v is given
      ansible.builtin.debug:
        var: ansible_facts.mounts
        verbosity: 1
  return:
    msg:
      description: The message. With var, the value is under the text of the expression instead.
      type: raw
      returned: when var is not given
    skipped_reason:
      description: Why the task was skipped.
      type: str
      returned: when the verbosity is too low

fail:
  examples: |
    - name: Refuse to go on without a version
      ansible.builtin.fail:
        msg: Set app_version with -e.
      when: app_version is undefined
  return:
    msg:
      description: The message.
      type: raw
      returned: always

set_fact:
  examples: |
    - name: Work out the number of workers once
      ansible.builtin.set_fact:
        worker_count: "{{ ansible_facts.processor_vcpus * 2 }}"

    - name: Keep a value in the fact cache too
      ansible.builtin.set_fact:
        app_role: primary
        cacheable: true
  return:
    ansible_facts:
      description: The variables that were set.
      type: dict
      returned: success

set_stats:
  examples: |
    - name: Count the hosts that were upgraded
      ansible.builtin.set_stats:
        data:
          upgraded_hosts: 1
  return:
    ansible_stats:
      description: What was recorded, with data, per_host and aggregate.
      type: dict
      returned: success

include_vars:
  examples: |
    - name: Load the variables for this family of systems
      ansible.builtin.include_vars:
        file: "{{ ansible_facts.os_family }}.yml"

    - name: Load a directory of files under one name
      ansible.builtin.include_vars:
        dir: settings
        name: app_settings
  return:
    ansible_facts:
      description: The variables that were loaded.
      type: dict
      returned: success
    ansible_included_var_files:
      description: The files that were read.
      type: list
      returned: success
    message:
      description: What went wrong.
      type: str
      returned: when a file could not be loaded

validate_argument_spec:
  examples: |
    - name: Check the variables that the next tasks need
      ansible.builtin.validate_argument_spec:
        argument_spec:
          http_port: {type: int, required: true}
          log_level: {type: str, choices: [info, debug]}
  return:
    msg:
      description: That the check passed, or what is wrong.
      type: str
      returned: always
    argument_errors:
      description: A sentence for each mistake.
      type: list
      returned: when the check fails
    argument_spec_data:
      description: The spec that was used.
      type: dict
      returned: when the check fails
    validate_args_context:
      description: For the check of a role's arguments, which role and entry point it was.
      type: dict
      returned: always

import_playbook:
  examples: |
    - name: Set up the web servers
      ansible.builtin.import_playbook: web.yml

import_role:
  examples: |
    - name: Run a role, which is read when the playbook is loaded
      ansible.builtin.import_role:
        name: nginx

include_role:
  examples: |
    - name: Run a role for each site
      ansible.builtin.include_role:
        name: nginx
      vars:
        site_name: "{{ item }}"
      loop: [shop, blog]

import_tasks:
  examples: |
    - name: Run the tasks of a file, which is read when the playbook is loaded
      ansible.builtin.import_tasks:
        file: users.yml

include_tasks:
  examples: |
    - name: Run the tasks for this family of systems
      ansible.builtin.include_tasks:
        file: "{{ ansible_facts.os_family }}.yml"

    - name: Give a tag to the tasks that are included
      ansible.builtin.include_tasks:
        file: users.yml
        apply:
          tags: [users]
      tags: [users]

meta:
  examples: |
    - name: Run the handlers that have been notified so far
      ansible.builtin.meta: flush_handlers

    - name: Leave out a host that is in maintenance
      ansible.builtin.meta: end_host
      when: in_maintenance | default(false)

pause:
  examples: |
    - name: Give the cache time to fill
      ansible.builtin.pause:
        seconds: 30

    - name: Ask before going on
      ansible.builtin.pause:
        prompt: Type the name of the release
      register: answer
  return:
    user_input:
      description: What was typed at the prompt.
      type: str
      returned: success
    start:
      description: The controller's time when the pause began.
      type: str
      returned: success
    stop:
      description: The controller's time when the pause ended.
      type: str
      returned: success
    delta:
      description: The length of the pause in whole seconds.
      type: int
      returned: success
    rc:
      description: It is always 0.
      type: int
      returned: success
    stderr:
      description: It is always empty.
      type: str
      returned: success
    echo:
      description: Whether what was typed was shown.
      type: bool
      returned: success
    stdout:
      description: A sentence that says how long the pause was.
      type: str
      returned: success

async_status:
  examples: |
    - name: Start a long job, and do not wait for it
      ansible.builtin.command:
        cmd: /usr/local/bin/reindex
      async: 3600
      poll: 0
      register: reindex

    - name: Wait until the job has ended
      ansible.builtin.async_status:
        jid: "{{ reindex.ansible_job_id }}"
      register: job
      until: job is finished
      retries: 120
      delay: 30
  return:
    ansible_job_id:
      description: The job's id.
      type: str
      returned: always
    started:
      description: Whether the job has started.
      type: bool
      returned: always
    finished:
      description: Whether the job has ended. If so, the result also has all that its module returned.
      type: bool
      returned: always
    results_file:
      description: The file on the host that holds the job's state.
      type: str
      returned: when the mode is status
    erased:
      description: The file that was removed.
      type: str
      returned: when the mode is cleanup
