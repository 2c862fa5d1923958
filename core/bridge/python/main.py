"""The helper: imports Ansible once, and forks a worker for each socket that Shevek sends."""

import array
import atexit
import faulthandler
import importlib
import importlib.util
import os
import signal
import socket
import sys
import tempfile

NO_CORE = 3


def serve():
    if importlib.util.find_spec("ansible") is None or importlib.util.find_spec("ansible.release") is None:
        sys.exit(NO_CORE)
    from shevek import core

    core.prepare()
    control = socket.socket(fileno=3)
    control.set_inheritable(False)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    control.send(b".")
    while True:
        _, rights, _, _ = control.recvmsg(1, socket.CMSG_SPACE(4))
        if not rights:
            atexit._run_exitfuncs()  # Ansible's own temporary folder
            os._exit(0)
        fd = array.array("i", rights[0][2])[0]
        if os.fork() == 0:
            try:
                control.close()
                work(fd)
            finally:
                os._exit(0)
        os.close(fd)


def work(fd):
    from shevek import core, wire

    atexit._clear()
    os.setpgid(0, 0)
    os.set_inheritable(fd, False)
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    printed = tempfile.TemporaryFile(buffering=0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(printed.fileno(), 1)
    os.dup2(printed.fileno(), 2)
    faulthandler.enable()
    wire.connect(socket.socket(fileno=fd), printed)
    wire.send({"pid": os.getpid()})
    for request in iter(wire.receive, None):
        def run():
            core.add_dirs(request["dirs"])
            module, function = request["op"].split(".")
            return getattr(importlib.import_module("shevek." + module), function)(**request["args"])

        wire.reply(run)
