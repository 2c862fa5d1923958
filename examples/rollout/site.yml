- name: Roll out the shop
  hosts: web
  become: true
  vars:
    shop_group: shop
  tasks:
    - name: Make its folder
      ansible.builtin.file:
        path: /srv/shop
        state: directory
        mode: "0755"

    - name: Write its settings
      ansible.builtin.template:
        src: shop.conf.j2
        dest: /srv/shop/shop.conf
        group: "{{ shop_group }}"
        mode: "0644"

    - name: Note the release
      ansible.builtin.copy:
        content: "2.4\n"
        dest: /srv/shop/release
        mode: "0644"
