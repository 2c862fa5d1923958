get_url:
  examples: |
    - name: Download a release, and check it against the published digests
      ansible.builtin.get_url:
        url: https://example.com/app-1.4.tar.gz
        dest: /tmp/app-1.4.tar.gz
        checksum: sha256:https://example.com/SHA256SUMS
        mode: "0644"
  return:
    url:
      description: The URL.
      type: str
      returned: success
    dest:
      description: The path of the file.
      type: str
      returned: success
    status_code:
      description: The HTTP status.
      type: int
      returned: when a request was made
    msg:
      description: The server's answer, or why nothing was downloaded.
      type: str
      returned: always
    elapsed:
      description: How many seconds the request took.
      type: int
      returned: success
    checksum_src:
      description: The SHA-1 digest of the download.
      type: str
      returned: when the file was downloaded
    checksum_dest:
      description: The SHA-1 digest of the file that was there before, or None.
      type: str
      returned: when the file was downloaded
    src:
      description: The temporary path of the download.
      type: str
      returned: when the file was downloaded
    md5sum:
      description: The MD5 digest of the content.
      type: str
      returned: when the file was written
    backup_file:
      description: The path of the backup.
      type: str
      returned: when a backup was made
    owner:
      description: The name of the path's owner.
      type: str
      returned: when the path exists afterwards
    group:
      description: The name of the path's group.
      type: str
      returned: when the path exists afterwards
    uid:
      description: The number of the path's owner.
      type: int
      returned: when the path exists afterwards
    gid:
      description: The number of the path's group.
      type: int
      returned: when the path exists afterwards
    mode:
      description: The path's permissions in octal, such as 0644.
      type: str
      returned: when the path exists afterwards
    size:
      description: The path's size in bytes.
      type: int
      returned: when the path exists afterwards
    state:
      description: The kind of thing at the path, which is file, directory, link or hard.
      type: str
      returned: when the path exists afterwards
    secontext:
      description: The path's SELinux context.
      type: str
      returned: when the path has an SELinux context

uri:
  examples: |
    - name: Wait until the application is healthy
      ansible.builtin.uri:
        url: http://localhost:8080/health
      register: health
      until: health.status == 200
      retries: 10

    - name: Send JSON to an API
      ansible.builtin.uri:
        url: https://example.com/api/hosts
        method: POST
        body_format: json
        body:
          name: "{{ inventory_hostname }}"
        status_code: [201]
  return:
    status:
      description: The HTTP status, or -1 if no answer came.
      type: int
      returned: when a request was made
    msg:
      description: The text of the status, or what went wrong.
      type: str
      returned: when a request was made
    url:
      description: The URL that answered, after any redirects.
      type: str
      returned: when a request was made
    redirected:
      description: Whether that URL differs from the task's.
      type: bool
      returned: when a request was made
    elapsed:
      description: How many seconds the request took.
      type: int
      returned: when a request was made
    content:
      description: The body of the answer.
      type: str
      returned: when return_content is on
    json:
      description: The body as data.
      type: raw
      returned: when the answer is JSON
    content_type:
      description: The Content-Type header. The other headers are given likewise, in lower case and with underscores.
      type: str
      returned: when the answer has that header
    cookies:
      description: The cookies by name.
      type: dict
      returned: when the request succeeded
    cookies_string:
      description: The cookies as the value of a Cookie header.
      type: str
      returned: when the request succeeded
    path:
      description: The file that the body was saved in.
      type: str
      returned: when dest is given

wait_for:
  examples: |
    - name: Wait until the database listens
      ansible.builtin.wait_for:
        port: 5432
        timeout: 60

    - name: Wait for a line in a log
      ansible.builtin.wait_for:
        path: /var/log/app.log
        search_regex: ready on port ([0-9]+)
  return:
    elapsed:
      description: How many seconds the wait took.
      type: int
      returned: always
    match_groups:
      description: The groups that search_regex matched in a file.
      type: list
      returned: success
    match_groupdict:
      description: Those groups that have names.
      type: dict
      returned: success
    port:
      description: The port that was waited for, or None.
      type: int
      returned: success
    path:
      description: The path that was waited for, or None.
      type: str
      returned: success
    search_regex:
      description: The expression that was waited for, or None.
      type: str
      returned: success
    state:
      description: The state that was waited for. If a path is given and exists, it is the kind of thing there, and owner, group, mode and size are added.
      type: str
      returned: success

wait_for_connection:
  examples: |
    - name: Wait until a new host can run tasks
      ansible.builtin.wait_for_connection:
        delay: 10
        timeout: 300
  return:
    elapsed:
      description: How many seconds the wait took.
      type: int
      returned: when the task is not skipped

git:
  examples: |
    - name: Check out a release
      ansible.builtin.git:
        repo: https://example.com/app.git
        dest: /srv/app
        version: v1.4.2
        depth: 1
  return:
    before:
      description: The commit before the task, or None for a new clone.
      type: str
      returned: success
    after:
      description: The commit afterwards.
      type: str
      returned: success
    remote_url_changed:
      description: Whether the remote's URL was changed.
      type: bool
      returned: when an existing clone was updated
    submodules_changed:
      description: It is always true.
      type: bool
      returned: when a submodule changed
    git_dir_before:
      description: Where the repository was.
      type: str
      returned: when the repository was moved to separate_git_dir
    git_dir_now:
      description: Where the repository is now.
      type: str
      returned: when the repository was moved to separate_git_dir
    msg:
      description: A sentence that says so.
      type: str
      returned: when local changes were discarded

subversion:
  examples: |
    - name: Check out a revision
      ansible.builtin.subversion:
        repo: https://example.com/svn/app/trunk
        dest: /srv/app
        revision: "1204"
  return:
    before:
      description: The lines of svn info for the revision and the URL before the task, or None for a new copy. In check mode it is only the first.
      type: raw
      returned: when a working copy was made or updated
    after:
      description: The same lines afterwards.
      type: raw
      returned: when a working copy was made or updated, or only the repository was asked
