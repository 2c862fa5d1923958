service:
  examples: |
    - name: Start a service now and at every boot
      ansible.builtin.service:
        name: nginx
        state: started
        enabled: true

    - name: Have it read its configuration again
      ansible.builtin.service:
        name: nginx
        state: reloaded
  return:
    name: &name
      description: The name that the task gave.
      type: str
      returned: success
    state:
      description: The state that the service is left in, which is started or stopped.
      type: str
      returned: when state is given
    enabled:
      description: Whether the service starts at boot.
      type: bool
      returned: when enabled is given
    status:
      description: The status as that module gives it.
      type: dict
      returned: when the module systemd_service or sysvinit did the work

systemd_service:
  aliases: [systemd]
  examples: |
    - name: Start a unit whose file is new
      ansible.builtin.systemd_service:
        name: app.service
        state: started
        enabled: true
        daemon_reload: true

    - name: Keep a unit from being started at all
      ansible.builtin.systemd_service:
        name: apt-daily.timer
        masked: true
  return:
    name:
      description: The name of the unit, or None.
      type: str
      returned: success
    state:
      description: The state that the unit is left in, which is started or stopped.
      type: str
      returned: when state is given
    enabled:
      description: Whether the unit starts at boot.
      type: bool
      returned: when enabled is given
    status:
      description: The unit's properties from systemctl show, such as ActiveState, as they were before the change.
      type: dict
      returned: success

sysvinit:
  examples: |
    - name: Start a service, and enable it in some runlevels
      ansible.builtin.sysvinit:
        name: app
        state: started
        enabled: true
        runlevels: ["3", "5"]
  return:
    name: *name
    status:
      description: What was done, under enabled and under the name of the state, each with changed, rc, stdout and stderr.
      type: dict
      returned: success

service_facts:
  examples: |
    - name: List the services
      ansible.builtin.service_facts:

    - name: Show the state of one
      ansible.builtin.debug:
        var: ansible_facts.services['ssh.service'].state
  return:
    ansible_facts:
      description: The facts that were gathered, which also become variables of the host.
      type: dict
      returned: success
      contains:
        services:
          description: A mapping under each service's name, with name, state and source, and status or runlevels where the manager has them.
          type: dict
          returned: when a service was found

cron:
  examples: |
    - name: Run a backup every night
      ansible.builtin.cron:
        name: nightly backup
        user: backup
        hour: "2"
        minute: "30"
        job: /usr/local/bin/backup

    - name: Set a variable in the crontab
      ansible.builtin.cron:
        name: MAILTO
        env: true
        job: ops@example.com
  return:
    jobs:
      description: The names of the managed jobs in the crontab.
      type: list
      returned: when the crontab remains
    envs:
      description: The names of the variables in the crontab.
      type: list
      returned: when the crontab remains
    cron_file:
      description: The file that the task gave.
      type: str
      returned: when cron_file is given
    backup_file:
      description: The path of the backup.
      type: str
      returned: when a backup was made
