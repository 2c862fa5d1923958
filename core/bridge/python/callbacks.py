"""A callback plugin that reports. The plays, tasks and results that it sees are copies."""

import atexit
import gc
import types

from ansible import context
from ansible.executor import task_result
from ansible.executor.stats import AggregateStats
from ansible.inventory.host import Host
from ansible.playbook.play import Play
from ansible.playbook.task import Task
from ansible.plugins import loader as plugins
from ansible.utils.context_objects import CLIArgs

from shevek import core, wire

_plugin = _manager = _play = None
_tasks, _hosts = {}, {}


def load(name, way, extra, options):
    global _plugin, _manager
    context.CLIARGS = CLIArgs({**context.CLIARGS, **options})
    kind = plugins.callback_loader.get(name, class_only=True)
    optional = getattr(kind, "CALLBACK_NEEDS_ENABLED", getattr(kind, "CALLBACK_NEEDS_WHITELIST", False))
    if way != "stdout" and getattr(kind, "CALLBACK_TYPE", None) == "stdout" or way == "automatic" and optional:
        return False
    _plugin, _manager = plugins.callback_loader.get(name), types.SimpleNamespace(extra_vars=extra, _extra_vars=extra)
    getattr(_plugin, "_init_callback_methods", int)()
    _plugin.set_options()
    wire.show_printed()
    return True


def _host(name):
    return _hosts.setdefault(name, Host(name))


def _make_play(name, hosts, check):
    global _play
    _play = Play()
    _play.name, _play.hosts, _play.check_mode, _play._variable_manager = name, hosts, check, _manager
    return _play


def _task(id, name, action, path, check, no_log, role, loop, free):
    if id not in _tasks:
        task = _tasks[id] = Task()
        task.action, task.check_mode, task.no_log, task.loop = action, check, no_log, loop or None
        task.get_path = lambda: path
        task.get_play = lambda: _play
        if role:
            task._role = types.SimpleNamespace(_role_name=role, get_name=lambda *args, **kwargs: role)
    task = _tasks[id]
    task.name = name[len(role) + 3:] if role and name.startswith(role + " : ") else name
    if free and _play is not None:
        _play.strategy = "free"
    return task


def _result(host, task, result, delegate):
    task = _task(**task)
    task.delegate_to = delegate or None
    if hasattr(task_result, "CallbackTaskResult"):
        return task_result.CallbackTaskResult(_host(host), task, result, {})
    return task_result.TaskResult(_host(host), task, result)


def _stats(tallies, custom):
    stats = AggregateStats()
    stats.custom = custom
    for host, counts in tallies.items():
        stats.processed[host] = 1
        for what, count in counts.items():
            if count:
                getattr(stats, what)[host] = count
    return stats


def _playbook(path):
    return types.SimpleNamespace(_file_name=path, _basedir=".", get_plays=list)


def _included(path, hosts, task, variables):
    return types.SimpleNamespace(_filename=path, _hosts=[_host(name) for name in hosts], _task=_task(**task), _vars=variables, _args={})


_MAKERS = {"playbook": _playbook, "play": _make_play, "task": _task, "result": _result, "stats": _stats, "included": _included, "host": _host}


def event(method, about):
    """about has the method's arguments in order: how to make an object of Ansible's, or else a keyword."""
    args = [_MAKERS[name](**how) for name, how in about.items() if name in _MAKERS]
    keywords = {name: v for name, v in about.items() if name not in _MAKERS}
    if not getattr(_plugin, "disabled", False):
        getattr(_plugin, method)(*args, **keywords)
        _plugin.v2_on_any(*args, **keywords)


def finish():
    """Does what the end of Ansible's process would: files are closed, and exit hooks run."""
    global _plugin
    atexit._run_exitfuncs()
    _plugin = None
    gc.collect()
