"""Ansible's objects for a run's plays, tasks and hosts, as callbacks see them. report/plugincopies.go describes them.

They are copies, so changing one does not change the run as it would under Ansible. Changes tells of that.
"""

import copy
import threading
import types
from typing import Any, Callable, Dict, List, Optional, Tuple

from ansible.inventory.group import Group
from ansible.inventory.host import Host
from ansible.playbook import Playbook
from ansible.playbook.block import Block
from ansible.playbook.handler import Handler
from ansible.playbook.handler_task_include import HandlerTaskInclude
from ansible.playbook.play import Play
from ansible.playbook.role import Role
from ansible.playbook.role_include import IncludeRole
from ansible.playbook.task import Task
from ansible.playbook.task_include import TaskInclude

from shevek import core, variables, wire

Description = Dict[str, Any]


class Changes:
    """Compares the objects that a callback has just been given with what they were."""

    def __init__(self) -> None:
        self.first: Optional[str] = None
        self._given: Dict[int, Any] = {}

    def note(self, what: str) -> None:
        self.first = self.first or what

    def watch(self, what: str, thing: Any, read: Callable[[], Dict[str, Any]]) -> None:
        thing._shevek_watch = what, read, core.untagged(read())
        self.give(thing)

    def give(self, thing: Any) -> Any:
        self._given[id(thing)] = thing
        return thing

    def compare(self, thing: Any) -> None:
        what, read, was = thing._shevek_watch
        now = read()
        if now != was:
            differing = (key for key in {**was, **now} if key not in now or key not in was or now[key] != was[key])
            self.note("'%s' of %s" % (next(differing), what))

    def compare_given(self) -> None:
        while self._given:
            self.compare(self._given.popitem()[1])


def _keywords(thing: Any) -> Dict[str, Any]:
    """A name only shows, and the lists of tasks are watched one by one."""
    passed_over = ("name", "pre_tasks", "tasks", "post_tasks", "handlers", "roles")
    stored = vars(thing)  # asking the object itself is many times slower
    return {name: stored.get("_" + name) for name in thing.fattributes if name not in passed_over}


def _finalized(thing: Any) -> Any:
    """Gives each keyword its default, so that none is left to inherit."""
    thing._finalized = thing._squashed = True
    for name in thing.fattributes:
        setattr(thing, name, getattr(thing, name))
    return thing


def _assign(thing: Any, keywords: Description) -> None:
    for name, v in keywords.items():
        if name in thing.fattributes:
            setattr(thing, name, v)


class Run:
    """All that one callback knows of the run."""

    def __init__(self, extra: Dict[str, Any]) -> None:
        self.changes = Changes()
        self.loader = core.data_loader(".")
        self.manager = Manager(self, extra)
        self.current_play: Any = None
        self.listening = False  # Shevek answers only during an event
        self.asking = threading.RLock()
        self._hosts: Dict[str, Any] = {}
        self._tasks: Dict[int, Any] = {}
        self._uuids: Dict[Tuple[str, int], str] = {}

    def ask(self, question: str, **args: Any) -> Any:
        with self.asking:
            if not self.listening:
                raise core.AnsibleError("A callback can ask about the run only while one of its methods is being called.")
            return wire.ask(question, **args)

    def playbook(self, path: str, basedir: str, plays: List[Description]) -> Any:
        book = Playbook(self.loader)
        book._file_name, book._basedir = path, basedir
        book._entries = [self._play(**play) for play in plays]
        return book

    def play(self, files: List[str], basedir: str, **description: Any) -> Any:
        variables.basedir = basedir
        self.loader.set_basedir(basedir)
        self.loader._FILE_CACHE = core.FilesRead(files)
        self.current_play = self._play(**description)
        return self.current_play

    def _play(self, id: int, path: str, keywords: Description, roles: List[Description], sections: Dict[str, List[Description]]) -> Any:
        play = _finalized(Play())
        play._uuid = self._uuids.setdefault(("play", id), play._uuid)
        play._loader, play._variable_manager = self.loader, self.manager
        play.get_path = lambda: path
        _assign(play, keywords)
        play.roles = [self._role(play, **role) for role in roles]
        for name, blocks in sections.items():
            setattr(play, name, [self._block(play, **block) for block in blocks])
        self.changes.watch("the play", play, lambda: {**_keywords(play), **{name: len(getattr(play, name)) for name in (*sections, "roles")}})
        return play

    def _block(self, play: Any, **parts: List[Description]) -> Any:
        block = Block(play=play)
        for name, steps in parts.items():
            setattr(block, name, [self._block(play, **step) if "block" in step else self._task(play, **step) for step in steps])
        return block

    def _role(self, play: Any, name: str, path: str, collection: str) -> Any:
        role = Role(play=play)
        role._role_name, role._role_path, role._role_collection = name, path, collection or None
        return role

    def task(self, id: int, **description: Any) -> Any:
        """With no more than its id, it is as it was last described."""
        if description:
            return self._task(self.current_play, id, **description)
        return self.changes.give(self._tasks[id])

    def _task(self, play: Any, id: int, kind: str, path: str, resolved: str, keywords: Description, role: Description, included_role: str) -> Any:
        kinds = {"task": Task, "handler": Handler, "include_tasks": TaskInclude, "handler include_tasks": HandlerTaskInclude, "include_role": IncludeRole}
        task = self._tasks.get(id)
        if task is None:
            task = self._tasks[id] = _finalized(kinds[kind]())
        else:
            self.changes.compare(task)
        task._parent, task._loader, task._variable_manager = Block(play=play), self.loader, self.manager
        task._role = self._role(play, **role) if role else None
        if included_role:
            task._role_name = included_role
        task.get_path = lambda: path
        core.set_resolved_action(task, resolved)
        _assign(task, keywords)
        self.changes.watch("the task '%s'" % task.get_name(), task, lambda: _keywords(task))
        return task

    def host(self, name: str, own: Optional[Description] = None, groups: Optional[List[str]] = None) -> Any:
        """With no more than its name, it is as it was last described."""
        if own is not None:
            host = self._hosts[name] = Host(name)
            host.vars, host.groups = own, [Group(group) for group in groups or []]
            self.changes.watch("the host " + name, host, lambda: host.vars)
        return self.changes.give(self._hosts[name])

    def result(self, host: Description, task: Description, evaluated: Description, **outcome: Any) -> Any:
        """Its task is a copy under Ansible too."""
        own = copy.copy(self.task(**task))
        for name in ("args", "vars", "tags"):
            setattr(own, name, core.untagged(getattr(own, name)))
        _assign(own, evaluated)
        return core.task_result(self.host(**host), own, {**_keywords(own), "name": own.name}, **outcome)

    def included(self, path: str, hosts: List[Description], task: Description, variables: Description) -> Any:
        return types.SimpleNamespace(_filename=path, _hosts=[self.host(**host) for host in hosts], _task=self.task(**task), _vars=variables, _args={})

    def find_change(self) -> Optional[str]:
        self.changes.give(self.manager)
        if self.current_play is not None:
            self.changes.give(self.current_play)
        self.changes.compare_given()
        return self.changes.first


class _Changing:
    """Has the methods with which Ansible's class of the same job changes the run."""

    changing: Tuple[str, ...] = ()
    _run: Run

    def __getattr__(self, name: str) -> Any:
        if name not in self.changing:
            raise AttributeError("Shevek gives a callback no '%s'." % name)
        return lambda *args, **kwargs: self._run.changes.note("the run with %s()" % name)

    def __deepcopy__(self, memo: Any) -> Any:
        return self


class Manager(_Changing):
    """Stands for Ansible's VariableManager."""

    changing = ("set_host_variable", "set_host_facts", "set_nonpersistent_facts", "clear_facts", "set_inventory")

    def __init__(self, run: Run, extra: Dict[str, Any]) -> None:
        self._run, self._loader, self._inventory = run, run.loader, Inventory(run)
        self.extra_vars = self._extra_vars = extra
        run.changes.watch("the extra variables", self, lambda: {**self.extra_vars, **self._extra_vars})

    def get_vars(self, play: Any = None, host: Any = None, task: Any = None, *args: Any, **kwargs: Any) -> Dict[str, Any]:
        found = self._run.ask("visible", host=str(host.name) if host else "", task=task is not None)
        found["vars"] = dict(found)
        return found


class Inventory(_Changing):
    """Stands for Ansible's InventoryManager."""

    changing = ("add_host", "add_group", "add_dynamic_host", "add_dynamic_group", "subset", "restrict_to_hosts", "refresh_inventory")

    def __init__(self, run: Run) -> None:
        self._run = run

    def get_hosts(self, pattern: Any = "all", ignore_limits: bool = False, *args: Any, **kwargs: Any) -> List[Any]:
        return [self._run.host(**host) for host in self._run.ask("match", pattern=pattern, unlimited=ignore_limits)]

    list_hosts = get_hosts

    def get_host(self, name: str) -> Any:
        return next((host for host in self.get_hosts(name, True) if host.name == name), None)

    def get_groups_dict(self) -> Dict[str, List[str]]:
        return self._run.ask("groups")

    @property
    def hosts(self) -> Dict[str, Any]:
        return {host.name: host for host in self.get_hosts("all", True)}

    @property
    def groups(self) -> Dict[str, Any]:
        return {name: self._group(name, members) for name, members in self.get_groups_dict().items()}

    def _group(self, name: str, members: List[str]) -> Any:
        """It has its name and its hosts' names, but no variables."""
        group = Group(name)
        group.hosts = [Host(member) for member in members]
        self._run.changes.watch("the group " + name, group, lambda: {**group.vars, "ansible_group_priority": group.priority, "hosts": len(group.hosts)})
        return group

    @property
    def _sources(self) -> List[str]:
        return list(core.context.CLIARGS["inventory"])
