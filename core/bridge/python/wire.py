"""A worker's line to Shevek. codec.go is the other side."""

import base64
import datetime
import json
import os
import sys
import tempfile
import threading
import traceback
from collections.abc import Iterable, Mapping

from shevek import core, undefined

TAG = "__shevek__"
_REPLIED = 86  # the exit status of a child that has
_socket = _lines = _printed = None
_printed_errors = None  # has standard error, if what the plugin prints is passed on
_turn = threading.RLock()  # a plugin may have threads


class Trusting:
    """Wraps a result whose templates Shevek may evaluate, as it does those of an inventory."""

    def __init__(self, data):
        self.data = data


class Answered(BaseException):
    """Raised where a child process has sent the reply."""


def connect(sock, printed):
    global _socket, _lines, _printed
    _socket, _lines, _printed = sock, sock.makefile("rb"), printed


def send(message):
    line = json.dumps(encode(message, False)).encode() + b"\n"
    with _turn:
        secrets = core.new_secrets()
        if secrets:
            _socket.sendall(json.dumps({"secrets": secrets}).encode() + b"\n")
        _socket.sendall(line)


def receive():
    line = _lines.readline()
    return core.distrust(json.loads(line, object_hook=_decode)) if line else None


def say(text, level="info", verbosity=0):
    if _socket is not None:
        send({"say": str(text), "level": level, "verbosity": verbosity})


def ask(question, **args):
    """Returns Shevek's answer, or raises its error."""
    with _turn:
        send({"ask": question, "args": args})
        answer = receive()
    if answer is None:
        os._exit(0)
    if "error" in answer:
        raise core.AnsibleError(answer["error"])
    return answer.get("result")


def take_printed():
    """Returns what has been written to standard output and standard error since the last call."""
    sys.stdout.flush()
    sys.stderr.flush()
    return _take(_printed)


def _take(file):
    if file.tell() == 0:
        return ""
    file.seek(0)
    text = file.read().decode(errors="replace")
    file.seek(0)
    file.truncate()
    return text


def pass_on_printed():
    """For a plugin whose job is to print."""
    global _printed_errors
    _printed_errors = tempfile.TemporaryFile(buffering=0)
    os.dup2(_printed_errors.fileno(), 2)


def _send_printed():
    printed = take_printed()
    if _printed_errors is None:
        if printed:
            say(printed[:-1] if printed.endswith("\n") else printed, verbosity=3)
        return
    for text, stderr in ((printed, False), (_take(_printed_errors), True)):
        if text:
            send({"say": text, "level": "written", "stderr": stderr})


def display(text, stderr):
    """Shows a callback's text after all that it has printed so far."""
    with _turn:
        _send_printed()
        send({"say": text, "level": "displayed", "stderr": bool(stderr)})


def reply(run):
    """Sends the result of run, or what it raised."""
    try:
        message = {"result": Encoded(encode(run(), False))}
    except Answered:
        return
    except undefined.Read as read:
        message = {"result": read.missing}
    except BaseException as error:  # sys.exit too
        message = {"error": {"message": core.describe(error), "traceback": traceback.format_exc()}}
    with _turn:
        _send_printed()
        send(message)


def in_child(run):
    """Replies from a process of its own, so that nothing that run changes outlives the call."""
    child = os.fork()
    if child == 0:
        reply(run)
        os._exit(_REPLIED)
    _wait(child)
    raise Answered


_in_child = False


def enter_child():
    """Leaves this call and the next ones to a child, until leave_child. Only the child gets true."""
    global _in_child
    if _in_child:
        return True
    child = os.fork()
    _in_child = child == 0
    if not _in_child:
        _wait(child)
    return _in_child


def leave_child():
    """The parent's reply to the call that it left to the child is taken as the reply to this one."""
    if _in_child:
        os._exit(_REPLIED)


def _wait(child):
    _, status = os.waitpid(child, 0)
    if status != _REPLIED << 8:
        say(take_printed().rstrip("\n") or "The plugin's process ended with wait status %d." % status, verbosity=3)
        os._exit(1)


class Encoded:
    def __init__(self, data):
        self.data = data


def _tagged(kind, v):
    return {TAG: kind, "v": v}


def encode(v, trusting):
    if v is None or isinstance(v, (bool, int, float)):
        return v
    if isinstance(v, str):
        return _tagged("template" if core.is_trusted(v) else "unsafe", v) if trusting else v
    if isinstance(v, core.Missing) or v is core.OMITTED:
        return _tagged("undefined", v is core.OMITTED)
    if isinstance(v, Encoded):
        return v.data
    if isinstance(v, Trusting):
        return encode(v.data, True)
    if isinstance(v, bytes):
        return _tagged("bytes", base64.b64encode(v).decode())
    if isinstance(v, datetime.date):
        return _tagged("date", v.isoformat())
    if trusting and core.is_sealed(v):
        return _tagged("sealed", core.envelope_of(v))
    if core.is_text_like(v):
        return str(v)
    v = undefined.unguarded(v)
    if isinstance(v, Mapping):
        if all(isinstance(key, str) and key != TAG for key in v):
            return {key: encode(v[key], trusting) for key in v}
        return _tagged("pairs", [[encode(key, False), encode(v[key], trusting)] for key in v])
    if isinstance(v, tuple):
        return _tagged("tuple", [encode(item, trusting) for item in v])
    if isinstance(v, Iterable):
        return [encode(item, trusting) for item in v]
    return core.plain(v)


def _decode(m):
    if TAG not in m:
        return m
    kind, v = m[TAG], m["v"]
    if kind == "hostvars":
        from shevek import variables

        return variables.HostVars()
    if kind == "undefined":
        return core.OMITTED if v else core.Missing("an argument is undefined")
    if kind == "date":
        return datetime.datetime.fromisoformat(v) if "T" in v else datetime.date.fromisoformat(v)
    return {"template": core.trust, "sealed": core.sealed, "bytes": base64.b64decode, "tuple": tuple, "pairs": dict}[kind](v)
