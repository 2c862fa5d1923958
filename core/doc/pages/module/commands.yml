command:
  examples: |
    - name: Create the database once
      ansible.builtin.command:
        cmd: /opt/app/bin/initdb --encoding utf8
        creates: /var/lib/app/db

    - name: Read a version, which changes nothing
      ansible.builtin.command:
        argv: [/opt/app/bin/app, --version]
      register: version
      changed_when: false
  return:
    cmd:
      description: The words of the command.
      type: list
      returned: always
    msg:
      description: Why the command failed or did not run, or else empty.
      type: str
      returned: always
    rc: &rc
      description: The command's exit status.
      type: int
      returned: when the command ran
    stdout: &stdout
      description: What the command wrote to standard output.
      type: str
      returned: when the command ran
    stderr: &stderr
      description: What the command wrote to standard error.
      type: str
      returned: when the command ran
    stdout_lines: &stdout_lines
      description: The lines of stdout.
      type: list
      returned: when the command ran
    stderr_lines: &stderr_lines
      description: The lines of stderr.
      type: list
      returned: when the command ran
    start: &start
      description: The host's time when the command started.
      type: str
      returned: when the command ran
    end: &end
      description: The host's time when the command ended.
      type: str
      returned: when the command ran
    delta: &delta
      description: How long the command took, as hours, minutes and seconds.
      type: str
      returned: when the command ran

shell:
  examples: |
    - name: Count the failed logins
      ansible.builtin.shell:
        cmd: journalctl -u ssh | grep 'Failed password' | wc -l
      register: failures
      changed_when: false

    - name: Build with bash, unless that has been done
      ansible.builtin.shell:
        cmd: ./configure && make
        chdir: /usr/src/app
        executable: /bin/bash
        creates: /usr/src/app/app
  return:
    cmd:
      description: The command line.
      type: str
      returned: always
    msg:
      description: Why the command failed or did not run, or else empty.
      type: str
      returned: always
    rc: *rc
    stdout: *stdout
    stderr: *stderr
    stdout_lines: *stdout_lines
    stderr_lines: *stderr_lines
    start: *start
    end: *end
    delta: *delta

raw:
  examples: |
    - name: Run a command with nothing but the host's shell
      ansible.builtin.raw: uptime
      changed_when: false
  return:
    rc: *rc
    stdout: *stdout
    stderr: *stderr
    stdout_lines: *stdout_lines
    stderr_lines: *stderr_lines

script:
  examples: |
    - name: Run a script from the controller on the host, once
      ansible.builtin.script:
        cmd: bootstrap.sh --quiet
        creates: /etc/app/bootstrapped
  return:
    rc: *rc
    stdout: *stdout
    stderr: *stderr
    stdout_lines: *stdout_lines
    stderr_lines: *stderr_lines

expect:
  examples: |
    - name: Answer the questions of an installer
      ansible.builtin.expect:
        command: /opt/app/install
        responses:
          Accept the licence: "yes"
          Directory: /srv/app
        creates: /srv/app
  return:
    cmd:
      description: The command.
      type: str
      returned: success
    rc:
      description: The command's exit status, or None if it ran out of time.
      type: int
      returned: when the command ran
    stdout:
      description: All that the command wrote to its terminal.
      type: str
      returned: when the command ran
    stdout_lines: *stdout_lines
    start: *start
    end: *end
    delta: *delta

ping:
  examples: |
    - name: Check that tasks can run on the host
      ansible.builtin.ping:
  return:
    ping:
      description: The value of data, which is pong unless it is given.
      type: str
      returned: success
