- name: Greet those who log in
  hosts: all
  become: true
  gather_facts: false
  tasks:
    - name: Set the message of the day
      ansible.builtin.copy:
        dest: /etc/motd
        content: "This is {{ inventory_hostname_short }}.\n"
        mode: "0644"
