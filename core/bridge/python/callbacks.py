"""A callback plugin, which has a worker to itself."""

import atexit
import gc
import threading
import traceback

from ansible import context
from ansible.executor.stats import AggregateStats
from ansible.plugins import loader as plugins
from ansible.utils.context_objects import CLIArgs

from shevek import copies, core, wire

_plugin = _run = None


def load(name, way, extra, options, colour, columns):
    global _plugin, _run
    context.CLIARGS = CLIArgs({**context.CLIARGS, **options})
    core.display_for_callback(colour, columns)
    kind = plugins.callback_loader.get(name, class_only=True)
    if way != "stdout" and getattr(kind, "CALLBACK_TYPE", None) == "stdout" or way == "automatic" and core.needs_enabling(kind):
        return False
    _plugin, _run = plugins.callback_loader.get(name), copies.Run(extra)
    core.start_callback(_plugin)
    return True


def _stats(tallies, custom):
    stats = AggregateStats()
    stats.custom = custom
    for host, counts in tallies.items():
        stats.processed[host] = 1
        for what, count in counts.items():
            if count:
                getattr(stats, what)[host] = count
    return stats


def event(method, args, keywords):
    """Each of args is a kind of object and its description. Returns what the plugin has done to the run, if anything."""
    made = [how if kind == "value" else _stats(**how) if kind == "stats" else getattr(_run, kind)(**how) for kind, how in args]
    line = getattr(getattr(getattr(_plugin, method), "__code__", None), "co_firstlineno", 0)
    _run.listening = True
    try:
        core.dispatch(_plugin, method, made, keywords)
    except SystemExit as exit:
        if isinstance(exit.code, str):
            wire.say(exit.code, "stderr")
        return {"exit": 1 if isinstance(exit.code, str) else int(exit.code or 0), "line": traceback.extract_tb(exit.__traceback__)[-1].lineno}
    except Exception:
        if _run.find_change() is None:
            raise
    finally:
        with _run.asking:
            _run.listening = False
    changed = _run.find_change()
    return {"changed": changed, "line": line} if changed and method != "v2_playbook_on_stats" else None


def finish():
    """Does what the end of Ansible's process would: files are closed, and exit hooks run."""
    global _plugin
    threading._shutdown()  # waits for those that are still sending
    atexit._run_exitfuncs()
    _plugin = None
    gc.collect()
