- name: Set up the shop
  hosts: web
  become: true
  gather_subset: ["!all", "!min", distribution]
  vars: {port: 80, group: shop}
  tasks:
    - name: Ask who runs the tasks
      raw: id -u
    - name: Read the limits
      command: cat /etc/shop/limits
      register: limits
    - name: Show what was found
      debug:
        msg: "{{ ansible_distribution }} {{ limits.stdout }} {{ 1000000 | random }} {{ lookup('pipe', 'echo piped') }} {{ now(utc=true).timestamp() | int }}"
    - name: Write the settings
      template: {src: shop.conf.j2, dest: /etc/shop/shop.conf, group: "{{ group }}", mode: "0644"}
    - name: Raise the limit
      lineinfile: {path: /etc/shop/limits, regexp: ^workers=, line: workers=4}
