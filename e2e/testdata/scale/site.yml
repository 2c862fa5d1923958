# Facts, 18 tasks and a handler. Every one goes to the node.
- hosts: all
  become: true
  vars:
    app: shop
    home: "/srv/{{ app }}"
    port: "{{ 8080 if inventory_hostname in groups.web else 9090 }}"
  tasks:
    - name: Make the home
      file: {path: "{{ home }}", state: directory, mode: "0755"}
    - name: Make the log folder
      file: {path: "/var/log/{{ app }}", state: directory, owner: www-data, mode: "0750"}
    - name: Look for an old release
      stat: {path: "{{ home }}/release"}
      register: release
    - name: Mark the release
      copy: {dest: "{{ home }}/release", content: "1.4.2\n", mode: "0644"}
      when: not release.stat.exists
    - name: Write the settings
      template: {src: app.conf.j2, dest: "{{ home }}/app.conf", mode: "0640"}
      notify: Reload the application
    - name: Write the greeting
      template: {src: motd.j2, dest: /etc/motd, mode: "0644"}
    - name: Name the database
      lineinfile: {path: /etc/hosts, line: 10.0.0.5 db.example.test}
    - name: Set the limits
      blockinfile: {path: "{{ home }}/app.conf", block: "files = 4096\nprocesses = 512"}
    - name: Raise a limit
      replace: {path: "{{ home }}/app.conf", regexp: '^files = \d+', replace: files = 8192}
    - name: Link the release
      file: {path: "{{ home }}/current", src: "{{ home }}/release", state: link}
    - name: Read the release
      command: cat {{ home }}/current
      register: current
      changed_when: false
      failed_when: current.stdout != '1.4.2'
    - name: Check the settings
      shell: grep name {{ home }}/app.conf | cut -d ' ' -f 3
      register: named
      changed_when: false
      failed_when: named.stdout != inventory_hostname
    - name: Find the settings
      find: {paths: "{{ home }}", patterns: "*.conf"}
      register: found
      failed_when: found.matched != 1
    - name: Read the greeting
      slurp: {src: /etc/motd}
      register: motd
      failed_when: ansible_facts.distribution not in motd.content | b64decode
    - name: Remove the old settings
      file: {path: "/etc/{{ app }}.conf", state: absent}
    - name: Write a note as the login user
      copy: {dest: ~/deployed, content: "{{ current.stdout }} on port {{ port }}\n", mode: "0600"}
      become: false
    - name: Check who logs in
      command: id -un
      become: false
      register: login
      changed_when: false
      failed_when: login.stdout != 'ops'
    - name: Check that the node answers
      ping:
  handlers:
    - name: Reload the application
      command: touch {{ home }}/reloaded
