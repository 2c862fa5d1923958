"""A cache plugin that keeps facts between runs. It has a worker to itself."""

from typing import Any, Dict, Optional

from ansible.plugins import loader as plugins

from shevek import core

_plugin: Any = None


def load(name: str) -> None:
    global _plugin
    _plugin = plugins.cache_loader.get(name)
    if _plugin is None:
        raise core.AnsibleError("It is not a cache plugin.")


def read(host: str) -> Optional[Dict[str, Any]]:
    try:
        return _plugin.get(host)
    except KeyError:
        return None


def write(host: str, facts: Dict[str, Any]) -> None:
    _plugin.set(host, core.untagged(facts))


def remove(host: str) -> None:
    try:
        _plugin.delete(host)
    except KeyError:
        pass
