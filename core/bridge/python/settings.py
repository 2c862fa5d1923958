"""The documented options of plugins, as ansible-core resolves them."""

from typing import Any, Dict, List

from ansible import constants, errors
from ansible.plugins import loader as plugins

from shevek import core


def options(kind: str, name: str) -> List[Dict[str, Any]]:
    plugin = getattr(plugins, kind + "_loader").get(name, class_only=True)
    definitions = constants.config.get_configuration_definitions(kind, plugin._load_name)
    return [_option(kind, plugin._load_name, option, definition) for option, definition in definitions.items()]


def _option(kind: str, plugin: str, name: str, definition: Dict[str, Any]) -> Dict[str, Any]:
    try:
        value, origin = constants.config.get_config_value_and_origin(name, plugin_type=kind, plugin_name=plugin)
    except errors.AnsibleError as error:
        if not core.is_missing_option(error):
            raise
        value, origin = None, "REQUIRED"
    return {"name": name, "value": value, "origin": origin or "default", "definition": definition}
