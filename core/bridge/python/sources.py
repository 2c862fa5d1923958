"""Inventory plugins and vars plugins."""

import os

from ansible.inventory.data import InventoryData
from ansible.inventory.group import Group
from ansible.inventory.host import Host
from ansible.plugins import loader as plugins
from ansible.plugins.inventory import Cacheable
from ansible.utils import vars as ansible_vars

from shevek import core, wire

ORIGIN = ("inventory_file", "inventory_dir")


def _fill(data, known):
    hostvars = known.pop("_meta")["hostvars"]
    for name in known:
        data.add_group(name)
    for name, group in known.items():
        for host in group["hosts"]:
            data.add_host(host, name)
        for child in group["children"]:
            data.add_child(name, child)
        data.groups[name].vars.update(group["vars"])
    for name, written in hostvars.items():
        data.hosts[data.add_host(name)].vars.update(written)


def _listing(data):
    listing = {
        name: {"hosts": [host.name for host in group.hosts], "children": [child.name for child in group.child_groups], "vars": dict(group.vars)}
        for name, group in data.groups.items()
    }
    listing["ungrouped"]["hosts"] += [name for name, host in data.hosts.items() if not host.groups]
    return listing, {name: {key: v for key, v in host.vars.items() if key not in ORIGIN} for name, host in data.hosts.items()}


def _new(after, before):
    return {key: v for key, v in after.items() if key not in before or before[key] is not v}


def inventory(**args):
    wire.in_child(lambda: _inventory(**args))


def _inventory(plugin, source, known, cache, extra):
    ansible_vars.load_extra_vars.extra_vars = extra  # where it keeps what it has read
    data, loader, reader = InventoryData(), core.data_loader(os.getcwd()), plugins.inventory_loader.get(plugin)
    if not reader.verify_file(source):
        return None
    _fill(data, known)
    groups_before, hostvars_before = _listing(data)
    data.current_source = source
    reader.parse(data, loader, source, cache=cache)
    if getattr(reader, "_cache", None) is not None and hasattr(reader._cache, "update_cache_if_changed") and isinstance(reader, Cacheable):
        reader.update_cache_if_changed()
    listing, hostvars = _listing(data)
    for name, group in listing.items():
        group["vars"] = _new(group["vars"], groups_before.get(name, {}).get("vars", {}))
        if data.groups[name].priority != 1:
            group["vars"]["ansible_group_priority"] = data.groups[name].priority
    listing["_meta"] = {"hostvars": {name: _new(written, hostvars_before.get(name, {})) for name, written in hostvars.items()}}
    return wire.Trusting(listing)


def vars_plugins(enabled):
    """Those outside collections run unless they ask to be enabled, and before those that are."""
    names = []
    for plugin in plugins.vars_loader.all(class_only=True):
        name = os.path.splitext(os.path.basename(plugin._original_path))[0]
        if name in enabled or not core.needs_enabling(plugin):
            names.append(name)
    for name in enabled:
        if name not in names and plugins.vars_loader.get(name, class_only=True) is not None:
            names.append(name)
    return names


def variables(plugin, path, groups, host, own):
    entities = [Group(name) for name in groups]
    if host:
        members, entities = entities, [Host(host)]
        entities[0].groups, entities[0].vars = members, dict(own)
    found = plugins.vars_loader.get(plugin).get_vars(core.data_loader(path), path, entities)
    written = {}
    for entity in entities:  # some plugins set them, and return nothing
        written.update(_new(entity.vars, own))
    return wire.Trusting({**written, **(found or {})})
