"""Filters, tests and lookups."""

import os

import ansible
from ansible.plugins import loader as plugins

from shevek import core, undefined, variables, wire

_found = {}


def _load(kind, name):
    key = kind, name, len(core._dirs)
    if key not in _found:
        try:
            _found[key] = getattr(plugins, kind + "_loader").get(name)
        except KeyError:
            _found[key] = None
    return _found[key]


def exists(kind, name, own):
    """With own, one that comes with ansible-core does not count."""
    plugin = _load(kind, name)
    return plugin is not None and not (own and plugin._original_path.startswith(os.path.dirname(ansible.__file__) + "/"))


def run(kind, name, **call):
    if kind == "lookup" and _load(kind, name) is not None:  # lookups often keep what they have found for a host
        wire.in_child(lambda: _run(kind, name, **call))
    _load(kind, name)  # so that the next task finds it imported
    return _run(kind, name, **call) if wire.enter_child() else None


def _run(kind, name, args, keywords, basedir, search):
    plugin = _load(kind, name)
    if plugin is None:
        raise core.AnsibleError("No %s named '%s'." % (kind, name))
    missing = [arg for arg in args if isinstance(arg, core.Missing)]
    if missing and not getattr(plugin, "accept_args_markers", False):
        return missing[0]
    if not getattr(plugin, "accept_args_markers", False):
        args = [undefined.guarded(arg) for arg in args]
        keywords = {key: undefined.guarded(arg) for key, arg in keywords.items()}
    if kind != "lookup" and not hasattr(plugin.j2_function, "jinja_pass_arg"):
        return plugin.j2_function(*args, **keywords)
    if kind == "lookup" and missing:
        return plugin.run(args, wire.ask("variables"), **keywords)
    # The plugin wants Jinja's context or Ansible's templar, so it is called from a template.
    variables.basedir = basedir
    known = {"shevek_name": name, "shevek_args": args, "shevek_keywords": keywords, "ansible_search_path": search}
    templar = core.templar(core.data_loader(basedir), dict(wire.ask("variables"), **known))
    call = {
        "lookup": "query(shevek_name, *shevek_args, **shevek_keywords)",
        "filter": "shevek_args[0] | %s(*shevek_args[1:], **shevek_keywords)" % name,
        "test": "shevek_args[0] is %s(*shevek_args[1:], **shevek_keywords)" % name,
    }[kind]
    return core.evaluate_expression(templar, call)
