"""All that differs between versions of ansible-core. A later version is taken to be like 2.19."""

import dataclasses
import importlib.util
import inspect
import sys
import types

import ansible.template
import jinja2
from ansible import constants, context
from ansible.errors import AnsibleError, AnsibleUndefinedVariable
from ansible.executor import task_result as results
from ansible.parsing import vault
from ansible.parsing.dataloader import DataLoader
from ansible.plugins import loader as plugins
from ansible.release import __version__ as version
from ansible.utils import color as colours
from ansible.utils.context_objects import CLIArgs
from ansible.utils.display import Display

# From 2.19 a string is a template only if it is marked as one. Before, it is unless it is marked.
TAGGING = hasattr(ansible.template, "trust_as_template")

_dirs = set()


def prepare():
    if hasattr(plugins, "init_plugin_loader"):
        plugins.init_plugin_loader()
    context.CLIARGS = CLIArgs({"verbosity": constants.DEFAULT_VERBOSITY, "tags": ("all",), "skip_tags": ()})
    _redirect_display()
    _redirect_vault()
    _track_secrets()


_trackers = []


def _track_secrets():
    """From 2.22 a plugin can name secrets, which Shevek must mask."""
    if importlib.util.find_spec("ansible.module_utils.secrets"):
        from ansible.module_utils import secrets

        _trackers.append(secrets._secret_masker.track_new_secrets())


def new_secrets():
    return [secret for tracker in _trackers for secret in tracker.flush()]


_own_display = {}


def _redirect_display():
    from shevek import wire

    def display(self, msg, color=None, stderr=False, screen_only=False, log_only=False, *args, **kwargs):
        if not log_only:
            wire.say(msg, "stderr" if stderr else "info")

    def verbose(self, msg, host=None, caplevel=2):
        wire.say(msg if host is None else "<%s> %s" % (host, msg), verbosity=caplevel + 1)

    def deprecated(self, msg, version=None, removed=False, *args, **kwargs):
        if removed:
            raise AnsibleError(msg)
        if constants.DEPRECATION_WARNINGS:
            wire.say(msg, "deprecation")

    _own_display.update({name: getattr(Display, name) for name in ("verbose", "deprecated", "warning")})
    Display().verbosity = constants.DEFAULT_VERBOSITY
    Display.verbose, Display.deprecated = verbose, deprecated
    Display.display = display
    Display.warning = lambda self, msg, *args, **kwargs: wire.say(msg, "warning")


def display_for_callback(colour, columns):
    """Gives Display its own wording back. All of its text then goes through display, which a callback may wrap."""
    from shevek import wire

    def display(self, msg, color=None, stderr=False, screen_only=False, log_only=False, newline=True, caplevel=None):
        text = msg[:-1] if msg.endswith("\n") else msg
        ending = "\n" if newline or text != msg else ""
        text = (colours.stringc(text, color) if color else text) + ending
        stream = sys.stderr if stderr else sys.stdout
        if log_only:
            return
        if stream in (sys.__stdout__, sys.__stderr__):
            wire.display(text, stderr)
        else:  # the callback has put its own in its place, to keep the text or to drop it
            stream.write(text)

    for name, method in _own_display.items():
        setattr(Display, name, method)
    Display.display = display
    Display._set_column_width = lambda self: None
    Display().columns, colours.ANSIBLE_COLOR = columns, colour
    wire.pass_on_printed()


def start_callback(plugin):
    if hasattr(plugin, "_init_callback_methods"):
        plugin._init_callback_methods()
    plugin.set_options()


def dispatch(plugin, method, args, keywords):
    """From 2.19 only the methods that a callback defines are called, and it is told which result is at hand."""
    defined = getattr(plugin, "_implemented_callback_methods", None)
    plugin._current_task_result = next((arg for arg in args if isinstance(arg, _Result)), None)
    for name in (method, "v2_on_any"):
        if not getattr(plugin, "disabled", False) and (defined is None or name in defined):
            getattr(plugin, name)(*args, **keywords)


_Result = results.CallbackTaskResult if TAGGING else results.TaskResult
_UNIFIED = "utr" in inspect.signature(_Result).parameters  # the newest keep a result as an object, and not as a dict


def task_result(host, task, fields, data, status, notices):
    """Returns a result as a callback gets it. data is as 2.19 has it, and is censored already."""
    data = untagged(data)
    if not TAGGING:
        data.pop("exception", None)  # it would be taken for a traceback
        return _Result(host, task, data, fields)
    from ansible.module_utils._internal import _messages as messages

    def deprecation(msg, version, module, collection):
        owner = messages.PluginInfo(resolved_name=collection + "." + module if module else collection, type=messages.PluginType.MODULE if module else None)
        return messages.DeprecationSummary(event=messages.Event(msg=msg), version=version or None, deprecator=owner)

    summaries = {
        "exception": messages.ErrorSummary(event=messages.Event(msg=notices["error"])) if notices["error"] else None,
        "warnings": [messages.WarningSummary(event=messages.Event(msg=text)) for text in notices["warnings"]],
        "deprecations": [deprecation(**notice) for notice in notices["deprecations"]],
    }
    if _UNIFIED:
        result = _Result(host, task, types.SimpleNamespace(**summaries, **status))
    else:
        result = _Result(host, task, {**data, **summaries}, fields)
    result.__dict__["result"] = data
    return result


def run_in_task(run, task, task_vars):
    """Calls an action. From 2.19 it may ask which task is running, and from 2.21 it may define variables."""
    if not TAGGING:
        return run(), {}
    from ansible._internal import _task

    if not hasattr(_task, "PendingChanges"):
        with _task.TaskContext(task):
            return run(), {}
    with _task.TaskContext.create(task=task, task_vars=dict(task_vars), host_name=task_vars.get("inventory_hostname")) as running:
        running.pending_changes = _task.PendingChanges()
        result = run()
        return result, {layer.name: defined for layer, defined in sorted(running.pending_changes.register_host_variables.items())}


def set_resolved_action(task, name):
    setattr(task, "_resolved_action" if TAGGING else "resolved_action", name)


def _redirect_vault():
    """Shevek keeps the passwords, and opens what a plugin reads."""
    from shevek import wire

    def decrypt(self, text, *args, **kwargs):
        return wire.ask("decrypt", envelope=text.decode() if isinstance(text, bytes) else str(text)), None, None

    vault.VaultLib.decrypt_and_get_vault_id = decrypt
    if hasattr(vault, "VaultSecretsContext"):
        vault.VaultSecretsContext.initialize(vault.VaultSecretsContext(_SECRETS))


_SECRETS = [("default", vault.VaultSecret(b"kept by shevek"))]


def add_dirs(dirs):
    for folder in dirs:
        if folder not in _dirs:
            _dirs.add(folder)
            plugins.add_all_plugin_dirs(folder)
            _forget_missing()


def _forget_missing():
    """A folder that comes late may hold filters that were not there to find before."""
    for loader in (plugins.filter_loader, plugins.test_loader):
        for cache in ("_loaded_j2_file_maps", "_cached_non_collection_wrappers"):
            getattr(loader, cache, {}).clear()


def data_loader(basedir):
    loader = DataLoader()
    loader.set_basedir(basedir)
    loader.set_vault_secrets(_SECRETS)
    return loader


class FilesRead(dict):
    """Stands for a DataLoader's cache. It names files, and has the loader read any that it is asked for."""

    def __init__(self, paths):
        super().__init__(dict.fromkeys(paths))

    def __contains__(self, path):
        return self.get(path) is not None


def templar(loader, variables):
    return ansible.template.Templar(loader=loader, variables=variables)


def evaluate_leniently(evaluator, data):
    """Leaves data as it is if it uses an undefined variable."""
    try:
        return evaluator.template(data)
    except AnsibleUndefinedVariable:
        return data


def evaluate_expression(evaluator, expression):
    if TAGGING:
        return evaluator.evaluate_expression(trust(expression))
    kept = []
    evaluator.environment.globals["shevek_keep"] = kept.append  # the result of a template would be text
    evaluator.template("{{ shevek_keep(%s) }}" % expression)
    return kept[0]


def needs_enabling(plugin):
    """Is given the class of a callback or a vars plugin. The names with WHITELIST are the old ones."""
    names = ("CALLBACK_NEEDS_ENABLED", "CALLBACK_NEEDS_WHITELIST", "REQUIRES_ENABLED", "REQUIRES_WHITELIST")
    return next((getattr(plugin, name) for name in names if hasattr(plugin, name)), False)


def result_of(error):
    """Returns what an AnsibleActionFail or AnsibleActionSkip adds to the result."""
    return error._result if hasattr(error, "_result") else error.result


def wrapper_of(built):
    """Returns the text of what modify_module has built, and a pattern for the line with its arguments."""
    if isinstance(built, tuple):
        return built[0].decode(), r"""(?m)^( *ANSIBALLZ_PARAMS = )(['"]).*\2"""
    return built.b_module_data.decode(), r"""(?m)^( *params=)(['"]).*\2"""


def call_with(function, **args):
    """Calls function with those of args that this version of it takes."""
    takes = inspect.signature(function).parameters
    return function(**{name: v for name, v in args.items() if name in takes})


class Missing(jinja2.StrictUndefined):
    """An argument that is undefined."""


OMITTED = type("Omit", (), {})()


class _Template(str):
    """Text that distrust leaves alone."""


def trust(text):
    return ansible.template.trust_as_template(text) if TAGGING else _Template(text)


def distrust(v):
    if TAGGING:
        return v
    if isinstance(v, _Template):
        return str(v)
    if isinstance(v, str) and ("{" in v):
        from ansible.utils.unsafe_proxy import AnsibleUnsafeText

        return AnsibleUnsafeText(v)
    if type(v) is dict:
        return {key: distrust(item) for key, item in v.items()}
    return type(v)(distrust(item) for item in v) if type(v) in (list, tuple) else v


def is_trusted(text):
    return ansible.template.is_trusted_as_template(text) if TAGGING else not hasattr(text, "__UNSAFE__")


def untagged(v):
    """Returns data of Python's own types, with none of its text a template."""
    if isinstance(v, str):
        return "".join(v) if TAGGING and type(v) is not str else v
    if isinstance(v, dict):
        return {key: untagged(item) for key, item in v.items()}
    return type(v)(untagged(item) for item in v) if type(v) in (list, tuple) else v


def sealed(envelope):
    if TAGGING:
        return vault.EncryptedString(ciphertext=envelope)
    from ansible.parsing.yaml.objects import AnsibleVaultEncryptedUnicode

    text = AnsibleVaultEncryptedUnicode(envelope.encode())
    text.vault = vault.VaultLib(_SECRETS)
    return text


def is_sealed(v):
    return type(v).__name__ in ("EncryptedString", "AnsibleVaultEncryptedUnicode")


def envelope_of(v):
    return v._ciphertext.decode() if isinstance(v._ciphertext, bytes) else str(v._ciphertext)


def is_text_like(v):
    """An undefined value is too: making text of it raises its error."""
    return is_sealed(v) or isinstance(v, jinja2.Undefined)


def plain(v):
    """Returns the text of an object that has no form in JSON."""
    if dataclasses.is_dataclass(v) and hasattr(v, "event"):  # a warning or an error in a result
        return v.event.msg
    return str(v)


def is_missing_option(error):
    return type(error).__name__ == "AnsibleRequiredOptionError" or str(error).startswith("No setting was provided")


def describe(error):
    if isinstance(error, SystemExit):
        return "The plugin exited with status %s." % error.code
    return str(error) or type(error).__name__
