# 60 tasks, each of which goes to the node, after gathering facts.
- hosts: nodes
  become: true
  vars:
    root: /opt/bench
    version: 1.4.2
    options: {timeout: 30, retries: 3, verbose: false, region: north}

  handlers:
    - name: Reload nginx
      service: {name: nginx, state: reloaded}

  tasks:
    - name: Install nginx
      apt: {name: nginx, state: present}
    - name: Install hello
      package: {name: hello, state: present}
    - name: Make the root
      file: {path: "{{ root }}", state: directory, mode: "0755"}
    - name: Make the folder of api
      file: {path: "{{ root }}/api", state: directory, owner: root, group: www-data, mode: "0750"}
    - name: Render the settings of api
      template: {src: app.conf.j2, dest: "{{ root }}/api/app.conf", mode: "0640"}
      vars: {app: api}
      notify: Reload nginx
    - name: Render the environment of api
      template: {src: env.j2, dest: "{{ root }}/api/env", owner: www-data, mode: "0600"}
      vars: {app: api}
    - name: Copy the start script of api
      copy: {src: start.sh, dest: "{{ root }}/api/start.sh", mode: "0755"}
    - name: Write the version of api
      copy: {content: "{{ version }}\n", dest: "{{ root }}/api/VERSION", mode: "0644"}
    - name: Link api
      file: {src: "{{ root }}/api", dest: "{{ root }}/api.current", state: link}
    - name: List api
      lineinfile: {path: "{{ root }}/apps", regexp: "^api=", line: "api={{ version }}", create: true, mode: "0644"}
    - name: Limit api
      lineinfile: {path: "{{ root }}/limits", line: "api 1024", create: true, mode: "0644"}
    - name: Look at the settings of api
      stat: {path: "{{ root }}/api/app.conf"}
      register: settings
    - name: Initialise api
      command: {cmd: "touch {{ root }}/api/ready", creates: "{{ root }}/api/ready"}
      when: settings.stat.exists
    - name: Check api
      shell: grep -c = {{ root }}/api/app.conf
      changed_when: false
    - name: Make the folder of queue
      file: {path: "{{ root }}/queue", state: directory, owner: root, group: www-data, mode: "0750"}
    - name: Render the settings of queue
      template: {src: app.conf.j2, dest: "{{ root }}/queue/app.conf", mode: "0640"}
      vars: {app: queue}
      notify: Reload nginx
    - name: Render the environment of queue
      template: {src: env.j2, dest: "{{ root }}/queue/env", owner: www-data, mode: "0600"}
      vars: {app: queue}
    - name: Copy the start script of queue
      copy: {src: start.sh, dest: "{{ root }}/queue/start.sh", mode: "0755"}
    - name: Write the version of queue
      copy: {content: "{{ version }}\n", dest: "{{ root }}/queue/VERSION", mode: "0644"}
    - name: Link queue
      file: {src: "{{ root }}/queue", dest: "{{ root }}/queue.current", state: link}
    - name: List queue
      lineinfile: {path: "{{ root }}/apps", regexp: "^queue=", line: "queue={{ version }}", create: true, mode: "0644"}
    - name: Limit queue
      lineinfile: {path: "{{ root }}/limits", line: "queue 1024", create: true, mode: "0644"}
    - name: Look at the settings of queue
      stat: {path: "{{ root }}/queue/app.conf"}
      register: settings
    - name: Initialise queue
      command: {cmd: "touch {{ root }}/queue/ready", creates: "{{ root }}/queue/ready"}
      when: settings.stat.exists
    - name: Check queue
      shell: grep -c = {{ root }}/queue/app.conf
      changed_when: false
    - name: Make the folder of search
      file: {path: "{{ root }}/search", state: directory, owner: root, group: www-data, mode: "0750"}
    - name: Render the settings of search
      template: {src: app.conf.j2, dest: "{{ root }}/search/app.conf", mode: "0640"}
      vars: {app: search}
      notify: Reload nginx
    - name: Render the environment of search
      template: {src: env.j2, dest: "{{ root }}/search/env", owner: www-data, mode: "0600"}
      vars: {app: search}
    - name: Copy the start script of search
      copy: {src: start.sh, dest: "{{ root }}/search/start.sh", mode: "0755"}
    - name: Write the version of search
      copy: {content: "{{ version }}\n", dest: "{{ root }}/search/VERSION", mode: "0644"}
    - name: Link search
      file: {src: "{{ root }}/search", dest: "{{ root }}/search.current", state: link}
    - name: List search
      lineinfile: {path: "{{ root }}/apps", regexp: "^search=", line: "search={{ version }}", create: true, mode: "0644"}
    - name: Limit search
      lineinfile: {path: "{{ root }}/limits", line: "search 1024", create: true, mode: "0644"}
    - name: Look at the settings of search
      stat: {path: "{{ root }}/search/app.conf"}
      register: settings
    - name: Initialise search
      command: {cmd: "touch {{ root }}/search/ready", creates: "{{ root }}/search/ready"}
      when: settings.stat.exists
    - name: Check search
      shell: grep -c = {{ root }}/search/app.conf
      changed_when: false
    - name: Make the folder of mail
      file: {path: "{{ root }}/mail", state: directory, owner: root, group: www-data, mode: "0750"}
    - name: Render the settings of mail
      template: {src: app.conf.j2, dest: "{{ root }}/mail/app.conf", mode: "0640"}
      vars: {app: mail}
      notify: Reload nginx
    - name: Render the environment of mail
      template: {src: env.j2, dest: "{{ root }}/mail/env", owner: www-data, mode: "0600"}
      vars: {app: mail}
    - name: Copy the start script of mail
      copy: {src: start.sh, dest: "{{ root }}/mail/start.sh", mode: "0755"}
    - name: Write the version of mail
      copy: {content: "{{ version }}\n", dest: "{{ root }}/mail/VERSION", mode: "0644"}
    - name: Link mail
      file: {src: "{{ root }}/mail", dest: "{{ root }}/mail.current", state: link}
    - name: List mail
      lineinfile: {path: "{{ root }}/apps", regexp: "^mail=", line: "mail={{ version }}", create: true, mode: "0644"}
    - name: Limit mail
      lineinfile: {path: "{{ root }}/limits", line: "mail 1024", create: true, mode: "0644"}
    - name: Look at the settings of mail
      stat: {path: "{{ root }}/mail/app.conf"}
      register: settings
    - name: Initialise mail
      command: {cmd: "touch {{ root }}/mail/ready", creates: "{{ root }}/mail/ready"}
      when: settings.stat.exists
    - name: Check mail
      shell: grep -c = {{ root }}/mail/app.conf
      changed_when: false
    - name: Make the folder of report
      file: {path: "{{ root }}/report", state: directory, owner: root, group: www-data, mode: "0750"}
    - name: Render the settings of report
      template: {src: app.conf.j2, dest: "{{ root }}/report/app.conf", mode: "0640"}
      vars: {app: report}
      notify: Reload nginx
    - name: Render the environment of report
      template: {src: env.j2, dest: "{{ root }}/report/env", owner: www-data, mode: "0600"}
      vars: {app: report}
    - name: Copy the start script of report
      copy: {src: start.sh, dest: "{{ root }}/report/start.sh", mode: "0755"}
    - name: Write the version of report
      copy: {content: "{{ version }}\n", dest: "{{ root }}/report/VERSION", mode: "0644"}
    - name: Link report
      file: {src: "{{ root }}/report", dest: "{{ root }}/report.current", state: link}
    - name: List report
      lineinfile: {path: "{{ root }}/apps", regexp: "^report=", line: "report={{ version }}", create: true, mode: "0644"}
    - name: Limit report
      lineinfile: {path: "{{ root }}/limits", line: "report 1024", create: true, mode: "0644"}
    - name: Look at the settings of report
      stat: {path: "{{ root }}/report/app.conf"}
      register: settings
    - name: Initialise report
      command: {cmd: "touch {{ root }}/report/ready", creates: "{{ root }}/report/ready"}
      when: settings.stat.exists
    - name: Check report
      shell: grep -c = {{ root }}/report/app.conf
      changed_when: false
    - name: Remove the old root
      file: {path: "{{ root }}.old", state: absent}
    - name: Start nginx
      service: {name: nginx, state: started, enabled: true}
