"""A connection plugin. It runs one command at a time, so Ansible's own actions and modules use it."""

from ansible import constants, errors
from ansible.plugins import loader as plugins

from shevek import core


def _options(kind, plugin, templar, task_vars):
    names = constants.config.get_plugin_vars(kind, plugin._load_name)
    return {name: templar.template(task_vars[name]) for name in names if name in task_vars}


_kept = {}  # the connection of a loop's latest item, by where it leads


def _open(call, play):
    place = call.connection, call.address, call.user, call.port
    connection = _kept.get(place)
    if connection is None or not connection.connected:
        close_kept()
        connection = plugins.connection_loader.get(call.connection, play, None)
    connection._play_context = play
    connection.set_become_plugin(None)
    if call.keep:
        _kept[place] = connection
    return connection


def close_kept():
    while _kept:
        _kept.popitem()[1].close()


def connect(call, play, templar, task_vars):
    play.shell = templar.template(task_vars["ansible_shell_type"]) if "ansible_shell_type" in task_vars else None
    connection = _open(call, play)
    if getattr(connection, "force_persistence", False):
        raise errors.AnsibleError("The connection '%s' is a persistent one, for network devices, which are not supported." % call.connection)
    keys = {name: v for name, v in (("remote_user", play.remote_user), ("port", play.port), ("timeout", play.timeout)) if v}
    options = _options("connection", connection, templar, task_vars)
    options["_extras"] = {name: templar.template(v) for name, v in task_vars.items() if name.startswith("ansible_%s_" % call.connection.split(".")[-1])}
    connection.set_options(task_keys=keys, var_options=options)
    connection._shell.set_options(var_options=_options("shell", connection._shell, templar, task_vars))
    if call.become_user:
        become = plugins.become_loader.get(call.become_method)
        become.set_options(direct={"become_user": call.become_user, "become_pass": call.become_password or None,
                                   "become_exe": call.become_exe, "become_flags": call.become_flags})
        connection.set_become_plugin(become)
    return connection


def run(action, task_vars):
    try:
        return action.run(task_vars=task_vars)
    except errors.AnsibleConnectionFailure as error:
        return {"unreachable": True, "msg": "Task failed: " + core.describe(error)}
