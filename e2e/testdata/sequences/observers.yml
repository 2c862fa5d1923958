# Each entry is a task that tells something of what it has inherited. "shows" is an expression
# over its result, r; by default that is its standard output.
id: {task: {shell: "id -u; id -gn; id -Gn | tr ' ' '\\n' | sort"}}
guarded: {task: {slurp: {src: /srv/guarded}}, shows: r.content}
account: {task: {setup: {gather_subset: ["!all", "!min", user]}}, shows: "[r.ansible_facts.ansible_user_uid, r.ansible_facts.ansible_user_dir, r.ansible_facts.ansible_user_shell]"}
home: {task: {shell: "echo $HOME; ls >/dev/null && pwd -P | grep -xE '/(srv|root|home/[a-z]*|srv/app)' || echo elsewhere"}}
processes: {task: {shell: "ps -eo uid= | grep -c 1400 || true", become_user: root}}
owner: {task: {stat: {path: /srv/owned, get_mime: false, get_attributes: false}}, shows: "[r.stat.pw_name | d(''), r.stat.gr_name | d('')]"}
chown: {task: {file: {path: /srv/owned, owner: late}}, shows: r.changed}
umask: {task: {shell: umask}}
new-file: {task: {lineinfile: {path: "/srv/to/{{ step }}", line: x, create: true}}, then: {stat: {path: "/srv/to/{{ step }}", get_mime: false, get_attributes: false}}, shows: "[r.stat.mode, r.stat.gid]"}
temp: {task: {tempfile: {}}, shows: r.path | dirname}
mark: {task: {command: printenv MARK}}
mark-fact: {task: {setup: {gather_subset: ["!all", "!min", env]}}, shows: r.ansible_facts.ansible_env.MARK}
path: {task: {command: printenv PATH}}
tool: {task: {command: hello}}
limits: {task: {shell: "ulimit -Sn; ulimit -p | cut -c1-3 | grep -E '333|444' || true"}}
priority: {task: {command: nice}}
language: {task: {command: printenv LANGUAGE}}
zone: {task: {command: date +%z}}
zone-fact: {task: {setup: {gather_subset: ["!all", "!min", date_time]}}, shows: r.ansible_facts.ansible_date_time.tz_offset}
mounted: {task: {find: {paths: [/srv/data, /home/app], patterns: here}}, shows: r.matched}
name: {task: {getent: {database: hosts, key: late.test}}, shows: r.ansible_facts.getent_hosts | list}
web: {task: {uri: {url: "http://late.test:8080/note"}}, shows: r.status}
proxied: {task: {uri: {url: "http://web.test:8080/note"}}, shows: r.status}
tls: {task: {uri: {url: "https://web.test:8443/"}}, shows: r.status}
other-host: {task: {command: id -un, delegate_to: other}}
controller-file: {task: {debug: {msg: "{{ lookup('file', '/srv/note') }}"}}, shows: r.msg}
