# The run that kills_test.go interrupts. hold NAME pauses, for long if the test asks.
# What a task writes is named after it.
- hosts: n1
  gather_facts: false
  become: true
  vars_files: [secrets.yml]
  vars:
    ansible_user: dev
    ansible_become_password: "{{ password }}"
  tasks:
    - name: login
      tags: always
      ping:
    - name: small
      tags: small
      copy: {content: "{{ hidden }}\n", dest: /dev/shm/kills/small, mode: "600"}
      no_log: true
    - name: large
      tags: large
      copy: {src: large, dest: /dev/shm/kills/large, backup: true}
    - name: tree
      tags: tree
      copy: {src: tree/, dest: /dev/shm/kills/tree/, mode: "640"}
    - name: template
      tags: template
      template: {src: conf.j2, dest: /dev/shm/kills/template, owner: dev, mode: "600"}
    - name: lineinfile
      tags: lineinfile
      lineinfile: {path: /dev/shm/kills/lineinfile, line: "key={{ vaulted }}"}
    - name: validate
      tags: validate
      template: {src: conf.j2, dest: /dev/shm/kills/validate, mode: "600", validate: hold validate %s}
    - name: script
      tags: script
      script: script.sh {{ hidden }}
      environment: {TOKEN: "{{ vaulted }}"}
      no_log: true
    - name: unarchive
      tags: unarchive
      unarchive: {src: archive.tar.gz, dest: /dev/shm/kills}
    - name: command
      tags: command
      shell: hold command | cat
      args: {stdin: "{{ vaulted }}"}
