"""Has ansible-core pack a module."""

import re

from ansible.executor import module_common
from ansible.module_utils.common import parameters

from shevek import core


def pack(name, path, placeholder):
    """Returns the wrapper with placeholder where the literal of its arguments was."""
    task_vars = {"ansible_python_interpreter": "/usr/bin/python3"}  # the node's own runs it, whatever this says
    built = core.call_with(
        module_common.modify_module,
        module_name=name,
        module_path=path,
        module_args={},
        templar=core.templar(core.data_loader("."), task_vars),
        task_vars=task_vars,
        module_compression="ZIP_DEFLATED",
    )
    wrapper, arguments = core.wrapper_of(built)
    blank, found = re.subn(arguments, r"\1" + placeholder, wrapper)
    if found != 1:
        raise core.AnsibleError("ansible-core %s packs modules in a way that Shevek does not know." % core.version)
    return {"wrapper": blank, "version": core.version, "takes": list(parameters.PASS_VARS)}
