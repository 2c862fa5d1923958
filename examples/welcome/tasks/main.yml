- name: Write the welcome page
  ansible.builtin.template:
    src: welcome.j2
    dest: /srv/welcome.txt
    mode: "0644"

- name: Remove the old welcome page
  ansible.builtin.file:
    path: /srv/index.txt
    state: absent
  when: welcome_migrate
