"""Action plugins. What one wants done on its host, Shevek does."""

import contextlib
import shlex
import types

from ansible import errors
from ansible.playbook.block import Block
from ansible.playbook.play import Play
from ansible.playbook.play_context import PlayContext
from ansible.playbook.task import Task
from ansible.plugins import loader as plugins
from ansible.plugins.action import ActionBase
from ansible.plugins.connection import ConnectionBase

from shevek import connections, core, variables, wire

_native = set()


class Connection(ConnectionBase):
    transport = "ssh"
    has_pipelining = True

    def _connect(self):
        self._connected = True
        return self

    def get_option(self, option, hostvars=None):
        return self._options[option]

    def has_option(self, option):
        return option in self._options

    def exec_command(self, cmd, in_data=None, sudoable=True):
        return tuple(wire.ask("execute", line=_text(cmd), stdin=_bytes(in_data or b""), become=False))

    def put_file(self, in_path, out_path):
        with open(in_path, "rb") as source:
            self._must("cat >" + shlex.quote(_text(out_path)), source.read())

    def fetch_file(self, in_path, out_path):
        content = self._must("cat " + shlex.quote(_text(in_path)), b"")
        with open(out_path, "wb") as target:
            target.write(content)

    def _must(self, line, stdin):
        status, out, err = self.exec_command(line, stdin)
        if status != 0:
            raise errors.AnsibleError("failed to transfer file: " + _text(err))
        return out

    def close(self):
        self._connected = False

    def reset(self):
        wire.ask("reset")


def _text(v):
    return v.decode(errors="surrogateescape") if isinstance(v, bytes) else str(v)


def _bytes(v):
    return v if isinstance(v, bytes) else v.encode(errors="surrogateescape")


def _execute_module(self, module_name=None, module_args=None, *args, **kwargs):
    given = self._task.args if module_args is None else module_args
    environment = {}
    self._compute_environment_string(environment)
    return wire.ask("module", name=module_name or self._task.action, args=given, check=bool(self._task.check_mode),
                    lenient=bool(kwargs.get("ignore_unknown_opts")), job=bool(kwargs.get("wrap_async")), environment=environment)


def _execute_command(self, cmd, sudoable=True, in_data=None, executable=None, encoding_errors=None, chdir=None):
    line = _text(cmd) if not chdir else "cd %s && %s" % (shlex.quote(chdir), _text(cmd))
    line = "%s -c %s" % (executable or "/bin/sh", shlex.quote(line))
    status, out, err = wire.ask("execute", line=line, stdin=_bytes(in_data or b""), become=bool(sudoable))
    out, err = _text(out), _text(err)
    return {"rc": status, "stdout": out, "stdout_lines": out.splitlines(), "stderr": err, "stderr_lines": err.splitlines()}


class NativeAction(ActionBase):
    """Stands for one of Shevek's own actions, when a plugin hands its work to it."""

    shevek_name = None

    def run(self, tmp=None, task_vars=None):
        task = self._task
        return wire.ask("action", name=self.shevek_name, args=task.args, check=bool(task.check_mode), diff=bool(task.diff))


class ActionLoader:
    def __getattr__(self, name):
        return getattr(plugins.action_loader, name)

    def get(self, name, *args, **kwargs):
        short = name.replace("ansible.legacy.", "").replace("ansible.builtin.", "")
        # template would not see the variables that the plugin passes to it.
        if short not in _native or short == "template" or kwargs.get("class_only"):
            return plugins.action_loader.get(name, *args, **kwargs)
        kwargs.pop("collection_list", None)
        action = NativeAction(*args, **kwargs)
        action.shevek_name = short
        return action


class Loaders:
    action_loader = ActionLoader()

    def __getattr__(self, name):
        return getattr(plugins, name)


def _task(call, loader):
    Task.get_search_path = lambda self: list(call.search)
    task = Task()
    task._loader = loader
    task.name, task.action, task.args = call.title, call.written, call.args
    task.check_mode, task.diff, task.no_log, task.async_val = call.check, call.diff, call.no_log, call.limit
    task.delegate_to, task.collections = call.delegate or None, call.collections or None
    task.register, task.tags = call.register or None, call.tags
    task.become, task.become_user = bool(call.become_user), call.become_user or None
    task.environment = [dict(entry.split("=", 1) for entry in call.environment)]
    task._parent = Block(play=Play())
    task._finalized = True
    task._squashed = True
    if call.role_path:
        task._role = types.SimpleNamespace(
            _role_path=call.role_path, _role_name=call.role_name, _role_collection=None, get_name=lambda *args, **kwargs: call.role_name
        )
    return task


def _play_context(call):
    play = PlayContext()
    play.remote_addr, play.remote_user, play.port = call.address, call.user or None, call.port or None
    play.check_mode, play.diff, play.no_log, play.connection = call.check, call.diff, call.no_log, call.connection
    play.become, play.become_user, play.become_method = bool(call.become_user), call.become_user or None, call.become_method or None
    return play


def _connection(call, play, task_vars):
    ActionBase._execute_module, ActionBase._low_level_execute_command = _execute_module, _execute_command
    connection = Connection(play, None)
    connection.transport = connection._load_name = connection.ansible_name = call.connection
    connection._options = {"host": call.address, "remote_addr": call.address, "remote_user": play.remote_user, "port": play.port, "pipelining": True}
    connection._shell.set_options(var_options={name: v for name, v in task_vars.items() if name.startswith("ansible_") and "{" not in str(v)})
    if call.become_user:
        connection.become = plugins.become_loader.get("sudo")
        connection.become.set_options(direct={"become_user": call.become_user})
    return connection


def run(call):
    call = types.SimpleNamespace(**call)
    plugins.action_loader.get(call.plugin, class_only=True)  # so that the next call finds it imported
    plugins.shell_loader.get("sh")
    if call.keep:
        return _run(call) if wire.enter_child() else None
    wire.in_child(lambda: _run(call))


def _run(call):
    _native.update(call.native)
    variables.basedir = call.basedir
    task_vars, loader = wire.ask("variables"), core.data_loader(call.basedir)
    task_vars["vars"] = dict(task_vars)
    play, templar = _play_context(call), core.templar(loader, task_vars)
    connection = connections.connect(call, play, templar, task_vars) if call.alone else _connection(call, play, task_vars)
    action = plugins.action_loader.get(
        call.plugin, task=_task(call, loader), connection=connection, play_context=play, loader=loader,
        templar=templar, shared_loader_obj=Loaders(),
    )
    action._shared_loader_obj = Loaders()
    try:
        return core.run_in_task(lambda: connections.run(action, task_vars) if call.alone else action.run(task_vars=task_vars), action._task, task_vars)
    except (errors.AnsibleActionFail, errors.AnsibleActionSkip) as error:
        outcome = "failed" if isinstance(error, errors.AnsibleActionFail) else "skipped"
        return {**core.result_of(error), outcome: True, "msg": str(error)}, {}
    finally:
        with contextlib.suppress(errors.AnsibleConnectionFailure):
            action.cleanup()
        if not call.keep:
            connection.close()
        loader.cleanup_all_tmp_files()
